"""Which pages a query reads: a sample from along the whole boundary, denser where rows cross it."""

import numpy as np

from nearplane_hashing.arrays import Array
from nearplane_hashing.codes import Codes, Weights, coarse_score, fine_score
from nearplane_hashing.machine import compiled, prefetch
from nearplane_hashing.pages import PAGE, Pages

GAUGE_BUCKETS, GAUGE_ROWS = 32, 4
GOLDEN = (5**0.5 - 1) / 2


@compiled
def bucket_means(centroids: Codes, buckets: int, weights: Weights, offset: float) -> Array:
    means = np.empty(buckets)
    for bucket in range(buckets):
        prefetch(centroids.coarse, bucket + 16)
        prefetch(centroids.fine, bucket + 16)
        coarse = coarse_score(centroids, bucket, weights)
        means[bucket] = offset + coarse + fine_score(centroids, bucket, weights)
    return means


@compiled
def bucket_deviations(pages: Pages, residuals: Codes, scatter: Array, weights: Weights) -> Array:
    """How far scores stray from each bucket's mean: its radius, times a ratio gauged on a few rows."""
    counts = pages.counts
    radii, usual = np.empty(len(counts)), 0.0
    for bucket in range(len(counts)):
        radii[bucket] = np.sqrt(scatter[bucket] / max(counts[bucket], 1))
        usual += radii[bucket] / len(counts)
    squares = expected = 1e-60
    for bucket in range(0, len(counts), max(1, len(counts) // GAUGE_BUCKETS)):
        for place in range(min(GAUGE_ROWS, counts[bucket])):
            slot = pages.order[pages.starts[bucket]] * PAGE + place
            squares += coarse_score(residuals, slot, weights) ** 2
            expected += radii[bucket] ** 2
    # The floor keeps a bucket of identical rows from claiming the whole boundary.
    floor, ratio = usual / 10 + 1e-30, np.sqrt(squares / expected)
    for bucket in range(len(counts)):
        radii[bucket] = max(radii[bucket], floor) * ratio
    return radii


@compiled
def densities(means: Array, deviations: Array, level: float) -> Array:
    """Each bucket's density of scores at plus and minus `level`, up to a common factor.

    Real scores have heavier tails than a Gaussian, so this is Student's t with 7 degrees.
    """
    result = np.empty(len(means))
    for bucket in range(len(means)):
        precision = 1 / deviations[bucket]
        above = 1 / (7 + ((means[bucket] - level) * precision) ** 2)
        below = 1 / (7 + ((means[bucket] + level) * precision) ** 2)
        result[bucket] = (above**4 + below**4) * precision + 1e-150
    return result


@compiled
def sampling_rate(density: Array, counts: Array, share: float, rows: float) -> float:
    """The rate at which reading `min(1, rate * density)` of every bucket meets `share` of the
    rows on the boundary, or, if that is higher, the rate that asks for `rows` rows."""
    mass = 0.0
    for bucket in range(len(counts)):
        mass += counts[bucket] * density[bucket]
    rate = 0.0
    for _ in range(16):  # Newton's method, on a concave function of straight pieces
        whole = slope = 0.0
        for bucket in range(len(counts)):
            full = rate * density[bucket] >= 1
            whole += counts[bucket] * density[bucket] if full else 0.0
            slope += 0.0 if full else counts[bucket] * density[bucket] * density[bucket]
        if whole + rate * slope >= 0.99 * share * mass or slope == 0:
            break
        rate = (share * mass - whole) / slope
    return max(rate, rows / mass)


@compiled
def sample_pages(pages: Pages, density: Array, rate: float, phase: float) -> tuple[Array, Array]:
    """A systematic sample of pages, and their buckets. `phase`, from 0 to 1, picks which."""
    starts = pages.starts
    taken, due = np.empty(len(density) + 1, np.int64), phase
    taken[0] = 0
    for bucket in range(len(density)):
        owned = starts[bucket + 1] - starts[bucket]
        due += owned * min(1.0, rate * density[bucket])
        taken[bucket + 1] = min(int(due), taken[bucket] + owned)
    chosen, buckets = np.empty(taken[-1], np.int64), np.empty(taken[-1], np.int64)
    for bucket in range(len(density)):
        owned = starts[bucket + 1] - starts[bucket]
        turn = phase + bucket * GOLDEN
        place = int((turn - int(turn)) * owned)
        for i in range(taken[bucket], taken[bucket + 1]):
            place = place + 1 if place + 1 < owned else 0
            chosen[i], buckets[i] = pages.order[starts[bucket] + place], bucket
    return chosen, buckets
