"""Times queries as they happen in use: each once, with cold caches, and never without quality."""

import time
from dataclasses import dataclass
from typing import Self

import numpy as np

from benchmarks.index_baselines import Query, exact_scan
from benchmarks.index_pools import BATCH, Array, Plane, distances

PAUSE_S = 0.02
CHUNK = 100_000


@dataclass(frozen=True)
class Workload:
    """Hyperplanes, and for each the distance within which the pool's nearest 0.1% lie."""

    rows: Array
    planes: list[Plane]
    limits: Array

    @classmethod
    def of(cls, rows: Array, planes: list[Plane], gone: int = 0) -> Self:
        """`gone` is the number of nearest rows that have been removed."""
        rank = gone + (len(rows) - gone) // 1000
        nearest = np.empty((len(planes), 0), np.float32)
        for start in range(0, len(rows), CHUNK):
            nearest = np.hstack([nearest, distances(rows[start : start + CHUNK], planes)])
            nearest = np.partition(nearest, min(rank, nearest.shape[1]) - 1)[:, :rank]
        return cls(rows, planes, nearest.max(axis=1))

    def near_share(self, picks: list[Array]) -> float:
        """The share of a batch among the nearest 0.1%. A missing pick counts as a far one."""
        near = [
            (distances(self.rows[ids[:BATCH]], [plane]) <= limit + 1e-6).sum()
            for ids, plane, limit in zip(picks, self.planes, self.limits, strict=True)
        ]
        return float(np.mean(near)) / BATCH


@dataclass(frozen=True)
class Timing:
    seconds: Array
    near: float
    scan_seconds: Array  # The exact scans between these queries, as a machine's speed drifts.

    @property
    def median(self) -> float:
        return float(np.median(self.seconds))


class Stopwatch:
    """Before each query it scans a large pool exactly, which empties the caches, and pauses."""

    def __init__(self, rows: Array) -> None:
        self._scan = exact_scan(rows)

    def time(self, query: Query, workload: Workload) -> Timing:
        query(np.roll(workload.planes[0][0], 1), 0.0)  # loads compiled code
        seconds, picks, scans = [], [], []
        for w, b in workload.planes:
            start = time.perf_counter()
            self._scan(w, b)
            scans.append(time.perf_counter() - start)
            time.sleep(PAUSE_S)
            start = time.perf_counter()
            ids = query(w, b)
            seconds.append(time.perf_counter() - start)
            picks.append(ids)
        return Timing(np.array(seconds), workload.near_share(picks), np.array(scans))
