"""Fits one label's linear SVM, and chooses its regularisation."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn import config_context
from sklearn.svm import LinearSVC

from nearplane.active.arrays import Floats

START_C = 0.5
_C_RANGE = (1 / 16, 8.0)
_NOISE = 1.7  # The likelihood of an example is exp(-loss / _NOISE).
_CENTRE_WEIGHT = 8.0
_FIRST_NEGATIVES = 300
_MAX_ROUNDS = 6


@dataclass(frozen=True, eq=False)
class Problem:
    rows: Floats  # (n, d)
    weights: Floats  # (n,) above 0 for a positive, below for a negative, 0 to leave out
    centre_weight: float

    @classmethod
    def weighted(cls, rows: Floats, targets: Floats, balance: float) -> Self:
        """`balance` is 1 to give both classes the same total weight, and 0 to leave them be."""
        positive, negative = targets[targets > 0].sum(), -targets[targets < 0].sum()
        total = positive + negative
        factors = (total / 2 / np.where(targets > 0, positive, negative)) ** balance
        # Most of the pool is negative when most answers are, so its centre is one more negative.
        # That keeps the first models from calling half the pool positive.
        return cls(rows, targets * factors, _CENTRE_WEIGHT * (negative / total) ** 2)


@dataclass(frozen=True, eq=False)
class Fit:
    w: Floats
    b: float
    c: float
    scores: Floats  # (n,)


def fit_svm(problem: Problem, c: float, earlier_scores: Floats | None) -> Fit:
    """Negatives far outside the margin change nothing, so they join only once they come near."""
    rows, weights = problem.rows, problem.weights
    negatives = np.flatnonzero(weights < 0)
    guess = rows @ rows[weights > 0].mean(axis=0) if earlier_scores is None else earlier_scores
    working = weights > 0
    working[negatives[np.argsort(-guess[negatives])[:_FIRST_NEGATIVES]]] = True
    if earlier_scores is not None:
        working[negatives] |= earlier_scores[negatives] > -1.1
    for _ in range(_MAX_ROUNDS):
        w, b = _solve(rows[working], weights[working], problem.centre_weight, c)
        scores = rows @ w + b
        if not (scores[negatives[~working[negatives]]] > -0.95).any():
            break
        working[negatives] |= scores[negatives] > -1.05
    return Fit(w, b, c, scores)


def tune_svm(problem: Problem, fit: Fit) -> Fit:
    """The best of `fit` and those with half and twice its C, by Bayesian evidence.

    Cross-validation misleads here: frames chosen for lying on the boundary are no fair test of it.
    The evidence does not depend on how they were chosen.
    """
    others = [c for c in (fit.c / 2, fit.c * 2) if _C_RANGE[0] <= c <= _C_RANGE[1]]
    fits = [fit, *(fit_svm(problem, c, fit.scores) for c in others)]
    return max(fits, key=lambda each: _log_evidence(problem, each))


def _solve(rows: Floats, weights: Floats, centre_weight: float, c: float) -> tuple[Floats, float]:
    rows = np.vstack([rows, np.zeros(rows.shape[1])])
    weights = np.append(weights, -centre_weight)
    svm = LinearSVC(C=c, dual=True, tol=0.02, max_iter=10_000, random_state=0)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        svm.fit(rows, weights > 0, sample_weight=np.abs(weights))
    return svm.coef_[0].astype(np.float32), float(svm.intercept_[0])


def _log_evidence(problem: Problem, fit: Fit) -> float:
    """Laplace's approximation, around the minimum of the SVM's objective."""
    sizes = np.abs(problem.weights)
    slack = np.maximum(0, 1 - np.sign(problem.weights) * fit.scores) * (sizes > 0)
    objective = sizes @ slack**2 + (fit.w @ fit.w + fit.b**2) / (2 * fit.c)
    support = np.pad(problem.rows[slack > 0], ((0, 0), (0, 1)), constant_values=1)
    support *= np.sqrt(2 * fit.c * sizes[slack > 0, None])
    gram = support @ support.T if len(support) < support.shape[1] else support.T @ support
    return float(-objective / _NOISE - np.linalg.slogdet(gram + np.eye(len(gram)))[1] / 2)
