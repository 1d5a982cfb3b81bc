"""Which frames look so alike that an answer for one is an answer for the other."""

import numpy as np

from nearplane.active.arrays import Flags, Ints, lengths, slices, squared_distances
from nearplane.active.pool import Pool

# As a share of the squared distance between two frames taken at random: a cosine of about 0.96.
_NEAR = 0.04
# Where all frames are alike, that share shrinks to rounding noise; this one is of their length.
_NOISE = 1e-4
_CHUNK = 1024


def duplicate_radius(pool: Pool) -> float:
    """The squared distance between `Pool.looks` within which frames are near-duplicates."""
    return max(
        _NEAR * 2 * float(pool.frame_spread), _NOISE * float(lengths(pool.frame_centre)) ** 2
    )


def has_duplicate(pool: Pool, positions: Ints, among: Ints) -> Flags:
    found, radius = np.zeros(len(positions), bool), duplicate_radius(pool)
    for theirs in slices(len(among), _CHUNK):
        others = pool.looks(among[theirs])
        for own in slices(len(positions), _CHUNK):
            distances = squared_distances(pool.looks(positions[own]), others)
            found[own] |= distances.min(axis=1) <= radius
    return found
