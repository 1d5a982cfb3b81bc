"""A query of the fitted table, in one compiled call: sample pages, scan them, rerank exactly."""

from typing import Any

import numpy as np

from nearplane_hashing import probing
from nearplane_hashing.arrays import Array, Ids
from nearplane_hashing.best import no_best, ranked
from nearplane_hashing.codes import Codes, whole_weights
from nearplane_hashing.machine import compiled, helper
from nearplane_hashing.pages import Pages
from nearplane_hashing.scan import scan
from nearplane_hashing.store import Store, rerank

NEAR_SHARE = 0.001  # Picks should lie among this share of the pool,
USUAL_K = 32  # and a smaller batch is the best of a batch this large.
SURPLUS = 1.1  # Near rows to expect for each one needed, since a sample can fall short.
BUDGET_ROWS = 12_000  # for USUAL_K picks; a larger batch may take longer for each
PILOT_ROWS = 500
SURPRISE = 3.0  # The factor by which a forecast may miss and still be trusted.
ATTEMPTS = 3
FARTHEST = 1e18  # Beside a larger offset, float64 loses the rows' own scores.


@compiled
def search(
    parts: tuple[Any, ...], normal: Array, offset: float, k: int, hidden: Array, eligible: int
) -> Ids:
    """k rows near the hyperplane, nearest first, of the `eligible` (more than k) not hidden.

    It returns none if w and b make no sense, or if its samples keep falling short.
    The parts come as plain tuples, which numba takes in much faster than named ones.
    """
    store, pages = Store(*parts[0]), Pages(*parts[1])
    residuals, centroids = Codes(*parts[2]), Codes(*parts[3])
    scatter, centre, units = parts[4:]
    scaled, at_centre = _standardised_plane(normal, offset, centre, units)
    weights, factor = whole_weights(scaled, residuals)
    if not (0 < factor < np.inf and abs(at_centre * factor) < FARTHEST):
        return np.empty(0, np.int64)

    means = probing.bucket_means(centroids, len(pages.counts), weights, at_centre * factor)
    deviations = probing.bucket_deviations(pages, residuals, scatter, weights)
    density, crossed = probing.densities(means, deviations, 0.0), probing.crosses(means, deviations)
    # Another hyperplane, or the same one after its picks are excluded, meets other pages.
    phase = (abs(weights.middle) + eligible) * probing.GOLDEN % 1

    # When the nearest rows are gone, or the hyperplane misses the pool, the best that is left lies
    # past a gap, in other buckets. A small pilot finds how far.
    left = eligible / pages.counts.sum()
    gap = left < 1 - NEAR_SHARE or not crossed
    if gap:
        pilot = density * (PILOT_ROWS / (density * pages.counts).sum())
        chosen, page_means = probing.sample_pages(pages, means, pilot, 0.0, phase)
        # A literal 1 would make numba compile the scan a second time.
        level = scan(pages, residuals, chosen, page_means, weights, hidden, min(k, 1))[2]
        density = probing.densities(means, deviations, level)

    wanted = max(k, USUAL_K)
    share = SURPLUS * wanted / (NEAR_SHARE * eligible)
    budget = BUDGET_ROWS * (wanted / USUAL_K) ** 2
    portions = probing.portions(means, deviations, density, pages.counts, share, budget)
    # Reading at least `share` of every bucket is dearer, but meets enough near rows wherever they
    # are. That is the remedy when the densities prove wrong.
    least = 0.0 if crossed else share
    for _ in range(ATTEMPTS):
        chosen, page_means = probing.sample_pages(pages, means, portions, least, phase)
        ids, floors, bound = scan(pages, residuals, chosen, page_means, weights, hidden, wanted)
        if len(ids) >= wanted:
            best = no_best(wanted)
            rerank(best, store, _between(ids, floors, -np.inf, bound), normal, offset)
            # Where many rows lie just past a gap, the 8-bit scores put the last one too near.
            stragglers = _between(ids, floors, bound, best.distances[0] * factor)
            rerank(best, store, stragglers, normal, offset)
            low, high = best.distances.min() * factor * gap, best.distances[0] * factor
            expected = left * probing.rows_met(means, deviations, portions, pages.counts, low, high)
            if least or 1 / SURPRISE < expected / wanted < SURPRISE:
                return ranked(best)[:k]
        least = 4 * least if least else share
    return np.empty(0, np.int64)


@helper
def _standardised_plane(
    normal: Array, offset: float, centre: Array, units: Array
) -> tuple[Array, float]:
    """The same hyperplane, for rows given as (x - centre) / units."""
    scaled = np.empty(len(normal))
    for j in range(len(normal)):
        scaled[j] = normal[j] * units[j]
        offset += normal[j] * centre[j]
    return scaled, offset


@helper
def _between(ids: Ids, floors: Array, low: float, high: float) -> Ids:
    chosen, count = np.empty(len(ids), np.int64), 0
    for i in range(len(ids)):
        chosen[count] = ids[i]
        count += (low < floors[i]) & (floors[i] <= high)
    return chosen[:count]
