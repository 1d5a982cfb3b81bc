"""Picks near one label's boundary: the index proposes, then margin and variety choose.

Among the candidates, the next pick is the one that stands for the most doubt which no earlier pick
or answer stands for yet: greedy facility location, weighted by nearness to the boundary.
"""

from dataclasses import dataclass, replace

import numpy as np

from nearplane.active.arrays import Floats, Ints, best_of_runs, squared_distances
from nearplane.active.duplicates import duplicate_radius, has_duplicate
from nearplane.active.model import Hyperplane, Model
from nearplane.active.pool import Pool

_MIN_CANDIDATES = 32
_CANDIDATES_A_PICK = 12
_REGION_ROWS_A_CANDIDATE = 20
_MAX_REGION_ROWS = 3000
_MAX_CANDIDATES = 600
MOST_AHEAD = _MAX_CANDIDATES // _CANDIDATES_A_PICK
_SEARCHES = 4
_DOUBT_FALL = 0.2  # The margin over which a frame's doubt falls by e.


@dataclass(frozen=True, eq=False)
class Seen:
    """The positions of frames that a pick should differ from."""

    pending: Ints  # The model has yet to learn from these, so their near-duplicates are barred.
    learnt: Ints

    def with_pending(self, positions: Ints) -> Seen:
        return replace(self, pending=np.concatenate([self.pending, positions]))


def pick_near_boundary(
    pool: Pool, model: Model, label_id: int, count: int, excluded_rows: Ints, seen: Seen
) -> list[tuple[int, float]]:
    """Positions with their margins, best first, none a near-duplicate of another.

    They are `count` if so many are to be had, and more if the search found candidates for more.
    """
    plane = model.hyperplanes[label_id]
    # Where nearly every answer is positive, any frame has something to teach, and variety leads.
    lacking = 1 - plane.positives / max(len(model.trained_frames), plane.positives)
    steepness = min(1.0, 2 * lacking) / _DOUBT_FALL
    picks: list[tuple[int, float]] = []
    wanted = max(_MIN_CANDIDATES, _CANDIDATES_A_PICK * count)
    if not pool.rows_are_frames:
        wanted = min(wanted * _REGION_ROWS_A_CANDIDATE, _MAX_REGION_ROWS)
    for _ in range(_SEARCHES):
        nearest = pool.index.nearest(plane.w, plane.b, k=wanted, exclude=excluded_rows)
        if not len(nearest):
            break
        candidates = np.unique(pool.owners(nearest))
        found = _choose(pool, plane, steepness, candidates, count - len(picks), seen)
        picks += found
        if len(picks) >= count:
            break
        # Near-duplicates crowd the boundary, so look past them.
        excluded_rows = np.concatenate([excluded_rows, pool.row_ids(candidates)])
        seen = seen.with_pending(np.array([position for position, _ in found], np.int64))
        wanted *= 3
    return picks


def _choose(
    pool: Pool, plane: Hyperplane, steepness: float, candidates: Ints, count: int, seen: Seen
) -> list[tuple[int, float]]:
    scores, starts = pool.row_scores(plane, candidates)
    margins = -best_of_runs(-np.abs(scores), starts)
    fresh = np.flatnonzero(~has_duplicate(pool, candidates, seen.pending))
    fresh = fresh[np.argsort(margins[fresh])[:_MAX_CANDIDATES]]
    candidates, margins, looks = candidates[fresh], margins[fresh], pool.looks(candidates[fresh])
    doubt = np.exp(steepness * (margins[:1] - margins))
    directions = pool.best_rows(plane, candidates)  # A region project varies objects, not scenes.
    likeness = _sharpened(directions @ directions.T)
    others = pool.best_rows(plane, np.concatenate([seen.learnt, seen.pending]))
    covered = _sharpened((others @ directions.T).max(axis=0, initial=0))
    twins = squared_distances(looks, looks) <= duplicate_radius(pool)
    closed = np.zeros(len(candidates), bool)
    picks: list[tuple[int, float]] = []
    gains = np.maximum(likeness - covered, 0) @ doubt
    while len(picks) < max(count, len(candidates) // _CANDIDATES_A_PICK) and not closed.all():
        best = np.where(closed, -np.inf, gains).argmax()
        picks.append((int(candidates[best]), float(margins[best])))
        near = np.flatnonzero(likeness[best] > covered)  # Only these change what others gain.
        before, after = covered[near, None], likeness[best, near, None]
        gains -= doubt[near] @ (np.minimum(np.maximum(likeness[near], before), after) - before)
        covered[near] = likeness[best, near]
        closed |= twins[best]
        closed[best] = True
    return picks


def _sharpened(cosines: Floats) -> Floats:
    """A frame stands only for those that are much like it."""
    positive: Floats = np.maximum(cosines, 0)
    return positive * positive * positive
