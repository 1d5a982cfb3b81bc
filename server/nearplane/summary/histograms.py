"""What a frame looks like as a whole, as histograms that chi-square can compare."""

import numpy as np
from PIL import Image
from skimage.color import rgb2lab

from nearplane.vision.arrays import Floats

# Either alone does worse: colour confuses alike rooms, and the vector follows the gaze.
COLOUR_SHARE = 0.7
_BINS = 23
_LAB_LOW, _LAB_SPAN = np.array([0, -60, -60]), np.array([100, 120, 120])
_SAMPLED_PX = 60


def colour_histogram(picture: Image.Image) -> Floats:
    """Each Lab channel's, side by side. It sums to 1."""
    lab = rgb2lab(np.asarray(picture.resize((_SAMPLED_PX, _SAMPLED_PX), Image.Resampling.BOX)))
    bins = ((lab - _LAB_LOW) / _LAB_SPAN * _BINS).astype(int).clip(0, _BINS - 1)
    counts = np.bincount((bins + _BINS * np.arange(3)).ravel(), minlength=3 * _BINS)
    histogram: Floats = (counts / counts.sum()).astype(np.float32)
    return histogram


def joint_histograms(
    colours: Floats, vectors: Floats, colour_share: float = COLOUR_SHARE
) -> Floats:
    """Rows that sum to 1. A vector's positive and negative parts each get bins of their own."""
    parts = np.hstack([vectors, -vectors]).clip(0)
    parts *= (1 - colour_share) / parts.sum(axis=1, keepdims=True)
    return np.hstack([colour_share * colours, parts])


def chi_square(one: Floats, other: Floats) -> Floats:
    """From 0 for equal histograms to 1 for disjoint ones, along the last axis."""
    terms = (one - other) ** 2 / (one + other + 1e-9)
    return np.asarray(terms.sum(axis=-1) / 2, np.float32)
