"""Average precision from a weighted sample of frames, and how far off it may be."""

import numpy as np

from nearplane.active.arrays import Floats
from nearplane.active.detections import Detections


def average_precision(found: Detections, weights: Floats) -> Floats:
    """One figure for each row of `weights`, which is (samples, frames)."""
    own = weights[:, found.frames]
    ties_end = np.searchsorted(-found.scores, -found.scores[found.hits], side="right") - 1
    ranks = np.cumsum(own, axis=1)[:, ties_end]
    hit_weights = own[:, found.hits]
    right = np.cumsum(hit_weights, axis=1)[:, np.cumsum(found.hits)[ties_end] - 1]
    precision: Floats = (hit_weights * right / ranks).sum(axis=1) / (weights @ found.objects)
    return precision


def plausible_precisions(found: Detections, weights: Floats, luck: Floats) -> tuple[Floats, Floats]:
    """Samples for the interval's lower and upper ends. `luck` is (samples, frames + 2)."""
    samples = average_precision(found, weights * luck[:, 2:])
    positives = np.count_nonzero(found.objects)
    doubt = 0.5 * luck[:, 0] / (luck[:, 0] + positives)
    return samples * (1 - doubt), samples + (1 - samples) * doubt
