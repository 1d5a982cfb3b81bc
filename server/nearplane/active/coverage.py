"""Picks that cover the pool, for labels that have no model yet.

Greedy facility location on a neighbour graph of landmark frames: the next pick is the landmark
that stands best for neighbours which no seen frame stands for yet. Every landmark has the same
number of neighbours, so a small, tight group of frames counts as much as a large one.
"""

from dataclasses import dataclass, field

import numpy as np

from nearplane.active.arrays import Flags, Floats, Ints, lottery, unit_length
from nearplane.active.pool import Pool

_LANDMARKS = 3000
_NEIGHBOURS = 12
_CHUNK = 1024


@dataclass(eq=False)
class Landmarks:
    positions: Ints  # (landmarks,)
    directions: Floats  # (landmarks, d)
    neighbours: Ints  # (landmarks, k), each landmark among its own
    likeness: Floats  # (landmarks, k)
    # Answers only accumulate, so what they cover is kept from one batch to the next.
    answered: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    answered_cover: Floats | float = 0.0

    def cover(self, pool: Pool, positions: Ints) -> Floats:
        """How alike each landmark is to the nearest of these frames."""
        best = np.zeros(len(self.positions), np.float32)
        for start in range(0, len(positions), _CHUNK):
            seen = unit_length(pool.looks(positions[start : start + _CHUNK]))
            best = np.maximum(best, (seen @ self.directions.T).max(axis=0))
        return best

    def cover_of_answers(self, pool: Pool, answered: Ints) -> Floats:
        if not np.isin(self.answered, answered).all():
            self.answered, self.answered_cover = answered[:0], 0.0
        fresh = answered[~np.isin(answered, self.answered)]
        cover = np.maximum(self.answered_cover, self.cover(pool, fresh))
        self.answered, self.answered_cover = answered, cover
        return cover


def find_landmarks(pool: Pool) -> Landmarks:
    count = min(_LANDMARKS, pool.size)
    positions = np.sort(np.argpartition(lottery(pool.frame_ids, salt=2), count - 1)[:count])
    directions = unit_length(pool.looks(positions))
    likeness = directions @ directions.T
    k = int(np.clip(count // 100, min(count, 3), _NEIGHBOURS))
    neighbours = np.argpartition(likeness, -k, axis=1)[:, -k:].copy()
    return Landmarks(positions, directions, neighbours, np.take_along_axis(likeness, neighbours, 1))


def cover_pool(pool: Pool, count: int, blocked: Flags, answered: Ints, pending: Ints) -> list[int]:
    """Up to `count` positions that are not `blocked`, unlike the answered and pending frames."""
    landmarks = pool.derived(find_landmarks)
    cover = np.maximum(landmarks.cover_of_answers(pool, answered), landmarks.cover(pool, pending))
    closed = blocked[landmarks.positions]
    picks = []
    for _ in range(min(count, int(np.count_nonzero(~closed)))):
        gains = np.maximum(landmarks.likeness - cover[landmarks.neighbours], 0).sum(axis=1)
        best = np.argmax(np.where(closed, -1, gains))
        picks.append(int(landmarks.positions[best]))
        closed[best] = True
        cover = np.maximum(cover, landmarks.directions @ landmarks.directions[best])
    return picks
