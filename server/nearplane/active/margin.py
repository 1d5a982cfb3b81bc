"""Picks near one label's boundary: the index proposes, then margin and variety choose."""

import numpy as np

from nearplane.active.arrays import Floats, Ints, best_of_runs, squared_distances, unit_length
from nearplane.active.duplicates import duplicate_radius, has_duplicate
from nearplane.active.model import Hyperplane
from nearplane.active.pool import Pool

_MIN_CANDIDATES = 32
_CANDIDATES_A_PICK = 6
_SEARCHES = 4
_VARIETY = 0.3


def pick_near_boundary(
    pool: Pool, plane: Hyperplane, count: int, excluded_rows: Ints, pending: Floats
) -> list[tuple[int, float]]:
    """Up to `count` positions, each with its margin, none a near-duplicate of another.

    `pending` holds the looks of frames whose answers the model has yet to learn from.
    """
    picks: list[tuple[int, float]] = []
    wanted = max(_MIN_CANDIDATES, _CANDIDATES_A_PICK * count)
    for _ in range(_SEARCHES):
        nearest = pool.index.nearest(plane.w, plane.b, k=wanted, exclude=excluded_rows)
        if not len(nearest):
            break
        candidates = np.unique(pool.owners(nearest))
        picks += _choose(pool, plane, candidates, count - len(picks), pending)
        if len(picks) == count:
            break
        # Near-duplicates crowd the boundary, so look past them.
        excluded_rows = np.concatenate([excluded_rows, pool.row_ids(candidates)])
        picked = np.array([position for position, _ in picks], np.int64)
        pending = np.concatenate([pending, pool.looks(picked)])
        wanted *= 3
    return picks


def _choose(
    pool: Pool, plane: Hyperplane, candidates: Ints, count: int, pending: Floats
) -> list[tuple[int, float]]:
    (scores, starts), looks = pool.row_scores(plane, candidates), pool.looks(candidates)
    distances = np.abs(scores)
    margins = -best_of_runs(-distances, starts)
    doubt = np.add.reduceat(np.maximum(0, 1 - distances), starts[:-1]) - 1e-3 * margins
    doubt /= max(float(doubt.max()), 1e-3)
    doubt[has_duplicate(pool, looks, pending)] = -np.inf
    directions = unit_length(looks)
    crowding = (directions @ unit_length(pending).T).max(axis=1, initial=0)
    picks: list[tuple[int, float]] = []
    while len(picks) < count and np.isfinite(doubt).any():
        best = np.argmax(doubt - _VARIETY * crowding**2)
        picks.append((int(candidates[best]), float(margins[best])))
        crowding = np.maximum(crowding, directions @ directions[best])
        doubt[squared_distances(looks[best, None], looks)[0] <= duplicate_radius(pool)] = -np.inf
        doubt[best] = -np.inf
    return picks
