"""Picks that cover the pool, for labels that have no model yet.

Greedy facility location on a neighbour graph of landmark frames: the next pick is the landmark
that stands best for neighbours which no seen frame stands for yet. Every landmark has the same
number of neighbours, so a small, tight group of frames counts as much as a large one.
"""

import numpy as np

from nearplane.active.arrays import Flags, Floats, Ints, lottery, unit_length
from nearplane.active.pool import Pool

_LANDMARKS = 3000
_MAX_LANDMARKS = 6000
_NEIGHBOURS = 8
_LATEST_ANSWERS = 5000  # So that a batch costs the same however many there are.
_CHUNK = 1024


class Landmarks:
    """A random sample of the pool that grows with it, and is drawn afresh when too large."""

    def __init__(self, pool: Pool) -> None:
        self._start(pool)

    def _start(self, pool: Pool) -> None:
        self._share, self._pool_size = min(1.0, _LANDMARKS / pool.size), 0
        self._k = _neighbour_count(pool)
        self.positions: Ints = np.empty(0, np.int64)
        self.directions: Floats = pool.looks(self.positions)
        self.neighbours: Ints = np.empty((0, self._k), np.int64)  # Each is among its own.
        self.likeness: Floats = np.empty((0, self._k), np.float32)
        self._answered_ids: Ints = self.positions
        self._covered: Floats = np.empty(0, np.float32)

    def catch_up(self, pool: Pool) -> None:
        if self._pool_size == pool.size:
            return
        if self._share * pool.size > _MAX_LANDMARKS or self._k != _neighbour_count(pool):
            self._start(pool)
        tickets = lottery(pool.frame_ids[self._pool_size :], salt=2)
        fresh = self._pool_size + np.flatnonzero(tickets < self._share)
        for start in range(0, len(fresh), _CHUNK):
            self._add(pool, fresh[start : start + _CHUNK])
        self._pool_size = pool.size

    def cover(self, pool: Pool, positions: Ints, first: int = 0) -> Floats:
        """How alike each landmark, from the `first` on, is to the nearest of these frames."""
        best = np.zeros(len(self.positions) - first, np.float32)
        for start in range(0, len(positions), _CHUNK):
            seen = unit_length(pool.looks(positions[start : start + _CHUNK]))
            best = np.maximum(best, (seen @ self.directions[first:].T).max(axis=0))
        return best

    def cover_of_answers(self, pool: Pool, answered_ids: Ints) -> Floats:
        """Answers mostly accumulate, so what they cover is kept from one batch to the next."""
        if not np.isin(self._answered_ids, answered_ids).all():
            self._answered_ids, self._covered = answered_ids[:0], self._covered[:0]
        if (known := len(self._covered)) < len(self.positions):
            earlier = pool.positions(self._answered_ids)
            self._covered = np.append(self._covered, self.cover(pool, earlier, known))
        latest = answered_ids[-_LATEST_ANSWERS:]
        fresh = pool.known_positions(latest[~np.isin(latest, self._answered_ids)])
        self._answered_ids = np.append(self._answered_ids, pool.frame_ids[fresh])[-_LATEST_ANSWERS:]
        self._covered = np.maximum(self._covered, self.cover(pool, fresh))
        return self._covered

    def _add(self, pool: Pool, positions: Ints) -> None:
        known, fresh = len(self.positions), unit_length(pool.looks(positions))
        self.positions = np.append(self.positions, positions)
        self.directions = np.vstack([self.directions, fresh])
        numbers, likeness = np.arange(len(self.positions)), fresh @ self.directions.T
        rivals = np.broadcast_to(numbers[known:], (known, len(fresh)))
        earlier = self._nearest(
            np.hstack([self.likeness, likeness[:, :known].T]), np.hstack([self.neighbours, rivals])
        )
        later = self._nearest(likeness, numbers[None])
        self.likeness = np.vstack([earlier[0], later[0]])
        self.neighbours = np.vstack([earlier[1], later[1]])

    def _nearest(self, likeness: Floats, numbers: Ints) -> tuple[Floats, Ints]:
        best = np.argpartition(likeness, -self._k, axis=1)[:, -self._k :]
        return np.take_along_axis(likeness, best, 1), np.take_along_axis(numbers, best, 1)


def _neighbour_count(pool: Pool) -> int:
    return int(np.clip(pool.size // 100, min(pool.size, 3), _NEIGHBOURS))


def current_landmarks(pool: Pool) -> Landmarks:
    landmarks = pool.derived(Landmarks, lasting=True)
    landmarks.catch_up(pool)
    return landmarks


def cover_pool(
    pool: Pool, count: int, blocked: Flags, answered_ids: Ints, pending: Ints
) -> list[int]:
    """Up to `count` positions that are not `blocked`, unlike the answered and pending frames."""
    landmarks = current_landmarks(pool)
    cover = np.maximum(
        landmarks.cover_of_answers(pool, answered_ids), landmarks.cover(pool, pending)
    )
    closed = blocked[landmarks.positions]
    picks = []
    for _ in range(min(count, int(np.count_nonzero(~closed)))):
        gains = np.maximum(landmarks.likeness - cover[landmarks.neighbours], 0).sum(axis=1)
        best = np.argmax(np.where(closed, -1, gains))
        picks.append(int(landmarks.positions[best]))
        closed[best] = True
        cover = np.maximum(cover, landmarks.directions @ landmarks.directions[best])
    return picks
