"""Where in the frame important objects tend to be."""

from collections.abc import Sequence

import numpy as np

from nearplane.vision.arrays import Floats
from nearplane.vision.frames import EncodedFrame

Place = tuple[float, float]  # (x, y), from 0 to 1

PAPER_PRIOR: Place = (0.6, 0.75)
_LEFT_HANDED_PRIOR: Place = (0.4, 0.75)
_SEARCH_WIDTH = 0.1
_SEARCH_STEPS = 30
_AGREEMENT = 0.15


def gaussian(positions: Floats, centre: Place, width: float) -> Floats:
    squared = ((positions - np.array(centre, np.float32)) ** 2).sum(axis=-1)
    values: Floats = np.exp(-squared / (2 * width**2))
    return values


def estimate_prior(frames: Sequence[EncodedFrame]) -> Place:
    """Climbs from the paper's prior to a peak of the footage's attention, by mean shift.

    In head-camera footage that peak lies a little above what the hands hold, so a peak near the
    paper's prior, or near its mirror image, only confirms it.
    """
    positions = np.concatenate([frame.positions() for frame in frames])
    attention = np.concatenate([frame.attention.ravel() for frame in frames])
    peak = PAPER_PRIOR
    for _ in range(_SEARCH_STEPS):
        x, y = np.average(positions, 0, attention * gaussian(positions, peak, _SEARCH_WIDTH))
        peak = (float(x), float(y))
    for known in (PAPER_PRIOR, _LEFT_HANDED_PRIOR):
        if np.hypot(*np.subtract(peak, known)) < _AGREEMENT:
            return known
    return peak
