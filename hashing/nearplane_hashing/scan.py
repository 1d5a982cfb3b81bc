"""The scan of sampled pages: every row at 4 bits, and the promising ones at 8.

Its time is that of memory, not of arithmetic, so everything is fetched well before it is used.
"""

import heapq

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from nearplane_hashing.arrays import Array, Ids
from nearplane_hashing.codes import Codes, Weights, half_score
from nearplane_hashing.hidden import is_hidden
from nearplane_hashing.machine import compiled, nibble_dots, prefetch
from nearplane_hashing.pages import EMPTY, PAGE, Pages

DOUBT = 2.0  # Standard errors by which a quantised score may miss and its row still go on.
STREAMS = 4  # Pages read side by side, so that their waits for memory overlap.
BURST = 16  # Rows read from each in one turn: a cache line of their steps, and one of their ids.
TURNS = PAGE // BURST


@compiled
def scan(
    pages: Pages,
    residuals: Codes,
    chosen: Ids,
    means: Array,
    weights: Weights,
    hidden: Array,
    k: int,
) -> tuple[Ids, Array, float]:
    """The rows that may be among the k nearest in the chosen pages, whose mean scores are given.

    Returns their ids, the least distance that each may have, and the k-th distance at 8 bits.
    """
    ids, steps = pages.ids.reshape(-1), residuals.steps
    turns = -(-len(chosen) // STREAMS) * TURNS
    slots, scores = np.empty(len(chosen) * PAGE, np.int64), np.empty(len(chosen) * PAGE)
    dots = np.empty((STREAMS, BURST), np.int32)
    nearest = [-np.inf for _ in range(k)]
    bound, doubt = np.inf, DOUBT * weights.error
    passed = fetched = refined = kept = 0
    for turn in range(turns + 1):
        firsts, coming = _first_slots(chosen, turn), _first_slots(chosen, turn + 1)
        for stream in range(STREAMS):
            prefetch(steps, coming[stream])
            prefetch(ids, coming[stream])
        for place in range(BURST):
            for stream in range(STREAMS):
                prefetch(residuals.coarse, coming[stream] + place)
            rows = firsts[0] + place, firsts[1] + place, firsts[2] + place, firsts[3] + place
            four = nibble_dots(residuals.coarse, rows, weights.values)
            dots[0, place], dots[1, place], dots[2, place], dots[3, place] = four
        group = turn // TURNS * STREAMS
        for stream in range(min(STREAMS, len(chosen) - group)):
            first, mean, promising = firsts[stream], means[group + stream], 0
            for place in range(BURST):
                step = steps[np.uint64(first + place)]
                score = mean + step * (dots[stream, place] - weights.middle)
                promising |= (abs(score) - doubt * step < bound) << place
            while promising:
                place = trailing_zeros(promising)
                promising &= promising - 1
                slot = slots[passed] = first + place
                scores[passed] = mean + steps[slot] * (dots[stream, place] - weights.middle)
                passed += 1
                prefetch(residuals.fine, slot)
                prefetch(hidden, ids[slot] >> 3)
        # Last turn's rows, whose fine halves have arrived by now.
        for i in range(refined, fetched):
            slot = slots[i]
            if ids[slot] == EMPTY or is_hidden(hidden, ids[slot]):
                continue
            step = steps[slot] / 16
            distance = abs(scores[i] + step * half_score(residuals.fine, slot, weights))
            slots[kept], scores[kept] = ids[slot], distance - doubt * step
            kept += 1
            if distance < bound:
                heapq.heapreplace(nearest, -distance)
                bound = -nearest[0]
        refined, fetched = fetched, passed
    return slots[:kept], scores[:kept], bound


@compiled
def _first_slots(chosen: Ids, turn: int) -> tuple[int, int, int, int]:
    """Where each stream's burst starts. Streams past the last page repeat it, and are ignored."""
    group, place, last = turn // TURNS * STREAMS, turn % TURNS * BURST, len(chosen) - 1
    return (
        chosen[min(group, last)] * PAGE + place,
        chosen[min(group + 1, last)] * PAGE + place,
        chosen[min(group + 2, last)] * PAGE + place,
        chosen[min(group + 3, last)] * PAGE + place,
    )
