"""The ways of choosing frames that a simulation compares."""

from dataclasses import replace
from typing import Any, Literal, cast

import numpy as np

from nearplane.active.arrays import Floats, Ints
from nearplane.active.model import Model
from nearplane.active.pool import Pool
from nearplane.active.segment import Segment
from nearplane.active.selection import BatchRequest, Pick
from nearplane_hashing import HyperplaneIndex

Method = Literal["hashed", "exact", "textbook", "random"]


def pool_for(method: Method, segment: Segment, seed: int) -> Pool:
    pool = Pool.fit([segment], seed, "textbook" if method == "textbook" else "fitted")
    if method == "exact":
        return replace(pool, index=cast(HyperplaneIndex, _ExactScan(pool.index)))
    return pool


def choose_at_random(
    pool: Pool, model: Model | None, request: BatchRequest, rng: np.random.Generator
) -> list[Pick]:
    left = np.delete(pool.frame_ids, pool.positions(request.unavailable))
    return [Pick(int(i)) for i in rng.choice(left, min(request.size, len(left)), replace=False)]


class _ExactScan:
    """An index whose `nearest` scores every row."""

    def __init__(self, index: HyperplaneIndex) -> None:
        self._index = index
        self._rows = index.vectors(np.arange(index.size))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._index, name)

    def nearest(self, w: Floats, b: float, k: int, exclude: Ints) -> Ints:
        distances = np.abs(self._rows @ w + b)
        distances[exclude] = np.inf
        nearest = np.argpartition(distances, min(k, len(distances)) - 1)[:k]
        return nearest[np.isfinite(distances[nearest])]
