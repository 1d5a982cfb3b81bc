"""The scan of sampled pages: every row at 4 bits, and the promising ones at 8.

Its time is that of memory, not of arithmetic, so everything is fetched well before it is used.
"""

from typing import NamedTuple

import numpy as np

from nearplane_hashing.arrays import Array, Ids
from nearplane_hashing.best import no_best, offer
from nearplane_hashing.codes import Codes, Weights, half_score
from nearplane_hashing.hidden import is_hidden
from nearplane_hashing.machine import helper, inlined, lowest_bit, nibble_dots, prefetch
from nearplane_hashing.pages import EMPTY, PAGE, Pages

# Standard errors by which a score may miss, at 4 bits and at 8, and its row still go on.
COARSE_DOUBT, FINE_DOUBT = 2.5, 1.5
STREAMS = 4  # Pages read side by side, so that their waits for memory overlap.
BURST = 16  # Rows read from each in one turn: a cache line of their steps, and one of their ids.
TURNS = PAGE // BURST


class Turn(NamedTuple):
    """The rows read in one turn, a burst from each stream. Each array has STREAMS * BURST items."""

    slots: Ids
    steps: Array
    scores: Array  # at 4 bits


@helper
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
    if len(chosen) == 0:
        return chosen, means, np.inf
    ids, size = pages.ids.reshape(-1), STREAMS * BURST
    turn = Turn(np.empty(size, np.int64), np.empty(size), np.empty(size))
    nearest, doubt = no_best(k), COARSE_DOUBT * weights.error
    # A queue: rows before `kept` are results, and from `head` to `tail` await their fine halves.
    slots, scores = np.empty(len(chosen) * PAGE, np.int64), np.empty(len(chosen) * PAGE)
    kept = head = tail = 0
    for number in range(-(-len(chosen) // STREAMS) * TURNS + 1):
        _read(turn, number, ids, residuals, chosen, means, weights)
        promising, end = _promising(turn, doubt, nearest.distances[0]), tail
        while promising:
            place = lowest_bit(promising)
            promising &= promising - 1
            slots[end], scores[end] = turn.slots[place], turn.scores[place]
            prefetch(hidden, ids[slots[end]] >> 3)
            end += 1
        for i in range(head, tail):
            slot = slots[i]
            step = residuals.steps[slot] / 16
            distance = abs(scores[i] + step * half_score(residuals.fine, slot, weights))
            slots[kept], scores[kept] = ids[slot], distance - FINE_DOUBT * weights.error * step
            kept += 1
            if distance < nearest.distances[0]:
                offer(nearest, distance, slot)
        head = tail
        for i in range(head, end):
            slots[tail], scores[tail] = slots[i], scores[i]
            tail += ids[slots[i]] != EMPTY and not is_hidden(hidden, ids[slots[i]])
        for i in range(head, tail):
            prefetch(residuals.fine, slots[i])
    return slots[:kept], scores[:kept], nearest.distances[0]


@inlined
def _read(
    turn: Turn,
    number: int,
    ids: Array,
    residuals: Codes,
    chosen: Ids,
    means: Array,
    weights: Weights,
) -> None:
    """Score this turn's rows at 4 bits, and start to fetch the next turn's."""
    firsts, coming = _first_slots(chosen, number), _first_slots(chosen, number + 1)
    for first in coming:
        prefetch(residuals.steps, first)
        prefetch(ids, first)
    for place in range(BURST):
        for stream in range(STREAMS):
            prefetch(residuals.coarse, coming[stream] + place)
        rows = firsts[0] + place, firsts[1] + place, firsts[2] + place, firsts[3] + place
        dots = nibble_dots(residuals.coarse, rows, weights.values)
        for stream in range(STREAMS):
            turn.scores[stream * BURST + place] = dots[stream]
    for stream in range(STREAMS):
        page = number // TURNS * STREAMS + stream
        mean = means[page] if page < len(chosen) else np.inf
        for place in range(BURST):
            i, slot = stream * BURST + place, firsts[stream] + place
            turn.slots[i], turn.steps[i] = slot, residuals.steps[np.uint64(slot)]
            turn.scores[i] = mean + turn.steps[i] * (turn.scores[i] - weights.middle)


@inlined
def _promising(turn: Turn, doubt: float, bound: float) -> int:
    """A bit for each row that may lie within `bound`."""
    bits = 0
    for i in range(len(turn.scores)):
        bits |= (abs(turn.scores[i]) - doubt * turn.steps[i] < bound) << i
    return bits


@inlined
def _first_slots(chosen: Ids, number: int) -> tuple[int, int, int, int]:
    """Where each stream's burst starts. Streams past the last page repeat it, and are ignored."""
    group, place, last = number // TURNS * STREAMS, number % TURNS * BURST, len(chosen) - 1
    return (
        chosen[min(group, last)] * PAGE + place,
        chosen[min(group + 1, last)] * PAGE + place,
        chosen[min(group + 2, last)] * PAGE + place,
        chosen[min(group + 3, last)] * PAGE + place,
    )
