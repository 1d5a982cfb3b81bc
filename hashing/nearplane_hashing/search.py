"""A query of the fitted table, in one compiled call: sample pages, scan them, rerank exactly."""

from typing import Any

import numpy as np

from nearplane_hashing import probing
from nearplane_hashing.arrays import Array, Ids
from nearplane_hashing.codes import Codes, whole_weights
from nearplane_hashing.machine import compiled
from nearplane_hashing.pages import Pages
from nearplane_hashing.scan import scan
from nearplane_hashing.store import Store, no_best, offer, ranked

NEAR_SHARE = 0.001  # Picks should lie among this share of the pool,
USUAL_K = 32  # in a batch up to this size.
SURPLUS = 1.2  # Near rows to expect for each one needed, since a sample can fall short.
BUDGET_ROWS = 18_000
PILOT_ROWS = 500


@compiled
def search(
    parts: tuple[Any, ...], normal: Array, offset: float, k: int, hidden: Array, eligible: int
) -> Ids:
    """k rows near the hyperplane, nearest first, of the `eligible` (at least k) not hidden.

    The parts come as plain tuples, which numba takes in much faster than named ones.
    """
    store, pages = Store(*parts[0]), Pages(*parts[1])
    residuals, centroids = Codes(*parts[2]), Codes(*parts[3])
    scatter, centre, units = parts[4:]
    weights, factor = whole_weights(normal * units, residuals)
    at_centre = offset + (normal * centre).sum()
    means = probing.bucket_means(centroids, len(pages.counts), weights, at_centre * factor)
    deviations = probing.bucket_deviations(pages, residuals, scatter, weights)
    # Another hyperplane, or the same one after its picks are excluded, meets other pages.
    phase = (abs(weights.middle) + eligible) * probing.GOLDEN % 1

    share = SURPLUS * np.sqrt(USUAL_K * max(k, USUAL_K)) / (NEAR_SHARE * eligible)
    # When the nearest rows are gone, or the hyperplane misses the pool, the best that is left lies
    # at some distance, in other buckets. A small pilot finds that level for the main pass.
    filed, level = pages.counts.sum(), 0.0
    gap = eligible < (1 - NEAR_SHARE) * filed or not probing.crosses(means, deviations)
    for pilot in range(gap, -1, -1):
        wanted = 1 if pilot else k
        density = probing.densities(means, deviations, level)
        if pilot:
            portions = density * (PILOT_ROWS / (density * pages.counts).sum())
        else:
            portions = probing.portions(density, pages.counts, share, BUDGET_ROWS)
        while True:
            chosen, page_means = probing.sample_pages(pages, means, portions, phase)
            ids, floors, level = scan(pages, residuals, chosen, page_means, weights, hidden, wanted)
            if len(ids) >= wanted:
                break
            portions = 4 * portions + PILOT_ROWS / filed

    best = no_best(k)
    offer(best, store, _between(ids, floors, -np.inf, level), normal, offset)
    # Where many rows lie just past a gap, the 8-bit scores put the k-th too near.
    offer(best, store, _between(ids, floors, level, -best[0][0] * factor), normal, offset)
    return ranked(best)


@compiled
def _between(ids: Ids, floors: Array, low: float, high: float) -> Ids:
    chosen, count = np.empty(len(ids), np.int64), 0
    for i in range(len(ids)):
        chosen[count] = ids[i]
        count += (low < floors[i]) & (floors[i] <= high)
    return chosen[:count]
