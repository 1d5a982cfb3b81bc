"""A query of the fitted table: sample pages, scan them at 4 bits, then at 8, then rerank exactly."""

import heapq

import numpy as np

from nearplane_hashing import probing
from nearplane_hashing.arrays import Array, Ids
from nearplane_hashing.codes import Codes, Weights, coarse_score, fine_score, whole_weights
from nearplane_hashing.hidden import is_hidden
from nearplane_hashing.machine import compiled, prefetch
from nearplane_hashing.pages import EMPTY, PAGE, Pages
from nearplane_hashing.store import Store, no_best, offer, ranked

NEAR_SHARE = 0.001  # Picks should lie among this share of the pool,
USUAL_K = 32  # in a batch up to this size.
SURPLUS = 1.2  # Near rows to expect for each one needed, since a sample can fall short.
FEWEST_ROWS = 4000
PILOT_ROWS = 400
DOUBT = 2.0  # Standard errors by which a quantised score may miss and the row still go on.


@compiled
def search(
    store: Store, pages: Pages, residuals: Codes, centroids: Codes, scatter: Array,
    centre: Array, units: Array, normal: Array, offset: float, k: int, hidden: Array, eligible: int,
) -> Ids:  # fmt: skip
    """k rows near the hyperplane, nearest first, of the `eligible` (at least k) not hidden."""
    weights, factor = whole_weights(normal * units, residuals)
    at_centre = offset
    for j in range(len(normal)):
        at_centre += normal[j] * centre[j]
    means = probing.bucket_means(centroids, len(pages.counts), weights, at_centre * factor)
    deviations = probing.bucket_deviations(pages, residuals, scatter, weights)
    # Another hyperplane, or the same one after its picks are excluded, meets other pages.
    phase = (abs(weights.middle) + eligible) * probing.GOLDEN % 1

    # When the nearest rows are gone, or the hyperplane misses the pool, what is left lies at some
    # distance and in other buckets. A small pilot finds that level, and the second pass looks there.
    share = SURPLUS * np.sqrt(USUAL_K * max(k, USUAL_K)) / (NEAR_SHARE * eligible)
    level = 0.0
    for wanted, part, rows in ((1, 0.0, PILOT_ROWS), (k, share, max(FEWEST_ROWS, 2 * k))):
        density = probing.densities(means, deviations, level)
        rate = probing.sampling_rate(density, pages.counts, part, rows) if part < 1 else np.inf
        while True:
            chosen, buckets = probing.sample_pages(pages, density, rate, phase)
            ids, floors, level = _scan(
                pages, residuals, chosen, buckets, means, weights, hidden, wanted
            )
            if len(ids) >= wanted:
                break
            rate *= 4

    best = no_best(k)
    offer(best, store, _between(ids, floors, -np.inf, level), normal, offset)
    # Where many rows lie just past a gap, the 8-bit scores put the k-th too near.
    offer(best, store, _between(ids, floors, level, -best[0][0] * factor), normal, offset)
    return ranked(best)


@compiled
def _scan(
    pages: Pages, residuals: Codes, chosen: Ids, buckets: Ids, means: Array, weights: Weights,
    hidden: Array, k: int,
) -> tuple[Ids, Array, float]:  # fmt: skip
    """The rows of these pages that may be among their k nearest, the least distance that each may
    have, and the k-th distance at 8 bits."""
    room = (len(chosen) + 1) * PAGE
    slots, scores = np.empty(room, np.int64), np.empty(room)
    nearest = [-np.inf for _ in range(k)]
    bound, doubt = np.inf, DOUBT * weights.error
    passed = fetched = refined = kept = 0
    for turn in range(len(chosen) + 1):
        if turn < len(chosen):
            first, mean = chosen[turn] * PAGE, means[buckets[turn]]
            coming = chosen[min(turn + 1, len(chosen) - 1)]
            prefetch(pages.ids, coming)
            prefetch(residuals.steps, coming * PAGE)
            prefetch(residuals.steps, coming * PAGE + PAGE // 2)
            for place in range(PAGE):
                prefetch(residuals.coarse, coming * PAGE + place)
                score = mean + coarse_score(residuals, first + place, weights)
                slots[passed], scores[passed] = first + place, score
                passed += abs(score) - doubt * residuals.steps[first + place] <= bound
        for i in range(fetched, passed):
            prefetch(residuals.fine, slots[i])
            prefetch(hidden, pages.ids[slots[i] // PAGE, slots[i] % PAGE] >> 3)
        # Rows wait one turn, by when their fine halves have arrived.
        for i in range(refined, fetched):
            slot = slots[i]
            row = pages.ids[slot // PAGE, slot % PAGE]
            if row == EMPTY or is_hidden(hidden, row):
                continue
            distance = abs(scores[i] + fine_score(residuals, slot, weights))
            slots[kept], scores[kept] = row, distance - doubt / 16 * residuals.steps[slot]
            kept += 1
            if distance < bound:
                heapq.heapreplace(nearest, -distance)
                bound = -nearest[0]
        refined, fetched = fetched, passed
    return slots[:kept], scores[:kept], bound


@compiled
def _between(ids: Ids, floors: Array, low: float, high: float) -> Ids:
    chosen, count = np.empty(len(ids), np.int64), 0
    for i in range(len(ids)):
        chosen[count] = ids[i]
        count += (low < floors[i]) & (floors[i] <= high)
    return chosen[:count]
