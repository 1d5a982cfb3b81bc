"""The k nearest rows met so far, as a binary heap with the worst on top.

Numba's own `heapq` takes over a second longer to compile.
"""

from typing import NamedTuple

import numpy as np

from nearplane_hashing.arrays import Array, Ids
from nearplane_hashing.machine import helper, inlined

NO_ROW = 1 << 62


class Best(NamedTuple):
    """Of two rows equally near, the one with the lower id is the better."""

    distances: Array
    ids: Ids


@helper
def no_best(k: int) -> Best:
    best = Best(np.empty(k), np.empty(k, np.int64))
    for place in range(k):
        best.distances[place], best.ids[place] = np.inf, NO_ROW
    return best


@inlined
def offer(best: Best, distance: float, row: int) -> None:
    """Let the row replace the worst, if it is better."""
    if _worse(best, 0, distance, row):
        _replace_worst(best, len(best.ids), distance, row)


@helper
def ranked(best: Best) -> Ids:
    """The ids, nearest first. It is a heap sort, so `best` is of no use afterwards."""
    for last in range(len(best.ids) - 1, 0, -1):
        worst = best.ids[0]
        _replace_worst(best, last, best.distances[last], best.ids[last])
        best.ids[last] = worst
    return best.ids


@inlined
def _worse(best: Best, place: int, distance: float, row: int) -> bool:
    held = best.distances[place]
    return bool(held > distance or (held == distance and best.ids[place] > row))


@inlined
def _replace_worst(best: Best, size: int, distance: float, row: int) -> None:
    place = 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and _worse(best, child + 1, best.distances[child], best.ids[child]):
            child += 1
        if not _worse(best, child, distance, row):
            break
        best.distances[place], best.ids[place] = best.distances[child], best.ids[child]
        place = child
    best.distances[place], best.ids[place] = distance, row
