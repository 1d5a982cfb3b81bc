"""Fits one label's linear SVM."""

import numpy as np
from sklearn.svm import LinearSVC

from nearplane.active.arrays import Floats

C = 1.0


def fit_svm(rows: Floats, targets: Floats) -> tuple[Floats, float]:
    """w and b. A target's sign is its row's class, and its size the row's weight."""
    positive, weights = targets > 0, np.abs(targets)
    for side in (positive, ~positive):
        weights[side] *= len(rows) / (2 * weights[side].sum())
    svm = LinearSVC(C=C, dual=False, tol=1e-3).fit(rows, positive, sample_weight=weights)
    return svm.coef_[0].astype(np.float32), float(svm.intercept_[0])
