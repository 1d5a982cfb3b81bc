"""Which frames look so alike that an answer for one is an answer for the other."""

import numpy as np

from nearplane.active.arrays import Flags, Floats, lengths, squared_distances
from nearplane.active.pool import Pool

# As a share of the squared distance between two frames taken at random: a cosine of about 0.96.
_NEAR = 0.04
# Where all frames are alike, that share shrinks to rounding noise; this one is of their length.
_NOISE = 1e-4
_CHUNK = 2048


def duplicate_radius(pool: Pool) -> float:
    """The squared distance between `Pool.looks` within which frames are near-duplicates."""
    return max(
        _NEAR * 2 * float(pool.frame_spread), _NOISE * float(lengths(pool.frame_centre)) ** 2
    )


def has_duplicate(pool: Pool, looks: Floats, among: Floats) -> Flags:
    found = np.zeros(len(looks), bool)
    for start in range(0, len(among), _CHUNK):
        distances = squared_distances(looks, among[start : start + _CHUNK])
        found |= distances.min(axis=1) <= duplicate_radius(pool)
    return found
