"""Which pages a query reads: a sample from along the whole boundary, denser where rows cross it."""

import numpy as np

from nearplane_hashing.arrays import Array, Ids
from nearplane_hashing.codes import Codes, Weights, half_score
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
        coarse = half_score(centroids.coarse, bucket, weights)
        fine = half_score(centroids.fine, bucket, weights)
        means[bucket] = offset + centroids.steps[bucket] * (coarse + fine / 16)
    return means


@compiled
def bucket_deviations(pages: Pages, residuals: Codes, scatter: Array, weights: Weights) -> Array:
    """How far scores stray from each bucket's mean: its radius, scaled by a few rows' scores."""
    counts = pages.counts
    radii, usual = np.empty(len(counts)), 0.0
    for bucket in range(len(counts)):
        radii[bucket] = np.sqrt(scatter[bucket] / max(counts[bucket], 1))
        usual += radii[bucket] / len(counts)
    gauged = [b for b in range(0, len(counts), len(counts) // GAUGE_BUCKETS + 1) if counts[b]]
    firsts = [pages.order[pages.starts[bucket]] * PAGE for bucket in gauged]
    for first in firsts:
        prefetch(residuals.steps, first)
        for place in range(GAUGE_ROWS):
            prefetch(residuals.coarse, first + place)
    squares = expected = 1e-60
    for i, bucket in enumerate(gauged):
        for place in range(min(GAUGE_ROWS, counts[bucket])):
            slot = firsts[i] + place
            squares += (residuals.steps[slot] * half_score(residuals.coarse, slot, weights)) ** 2
            expected += radii[bucket] ** 2
    # The floor keeps a bucket of identical rows from claiming the whole boundary.
    floor, ratio = usual / 10 + 1e-30, np.sqrt(squares / expected)
    for bucket in range(len(counts)):
        radii[bucket] = max(radii[bucket], floor) * ratio
    return radii


@compiled
def crosses(means: Array, deviations: Array) -> bool:
    """Whether the hyperplane passes through the body of any bucket."""
    return bool((np.abs(means) < deviations).any())


@compiled
def densities(means: Array, deviations: Array, level: float) -> Array:
    """Each bucket's density of scores at plus and minus `level`, up to a common factor.

    Real scores have much heavier tails than a Gaussian, so this is Student's t with 3 degrees.
    """
    result = np.empty(len(means))
    for bucket in range(len(means)):
        precision = 1 / deviations[bucket]
        above = 1 / (3 + ((means[bucket] - level) * precision) ** 2)
        below = 1 / (3 + ((means[bucket] + level) * precision) ** 2)
        result[bucket] = (above * above + below * below) * precision + 1e-150
    return result


@compiled
def portions(density: Array, counts: Ids, share: float, budget: float) -> Array:
    """How much of each bucket to read, to meet `share` of the rows on the boundary.

    Reading in proportion to density is cheap, but passes over the stray rows of far buckets, which
    teach a model much. So take the flattest of three leanings that stays within `budget` rows.
    """
    root = np.sqrt(density)
    for leaning in (root, root * np.sqrt(root), density):
        result = _meeting(leaning, density, counts, share)
        rows = 0.0
        for bucket in range(len(counts)):
            rows += result[bucket] * counts[bucket]
        if rows <= budget:
            break
    return result


@compiled
def _meeting(leaning: Array, density: Array, counts: Ids, share: float) -> Array:
    """min(1, rate * leaning), at the rate that meets `share` of the rows on the boundary."""
    rate = 0.0
    for _ in range(16):  # Newton's method, on a concave function of straight pieces
        total = whole = slope = 0.0
        for bucket in range(len(counts)):
            mass, full = counts[bucket] * density[bucket], rate * leaning[bucket] >= 1
            total += mass
            whole += mass if full else 0.0
            slope += 0.0 if full else mass * leaning[bucket]
        if whole + rate * slope >= 0.99 * share * total or slope == 0:
            break
        rate = (share * total - whole) / slope
    result: Array = np.minimum(1.0, rate * leaning)
    return result


@compiled
def sample_pages(pages: Pages, means: Array, portions: Array, phase: float) -> tuple[Ids, Array]:
    """A systematic sample of pages, and their buckets' means. `phase`, in [0, 1), picks which."""
    starts, due, count = pages.starts, phase, 0
    chosen, chosen_means = np.empty(len(pages.order), np.int64), np.empty(len(pages.order))
    for bucket in range(len(means)):
        owned = starts[bucket + 1] - starts[bucket]
        due += owned * min(1.0, portions[bucket])
        if due >= count + 1:
            turn = phase + bucket * GOLDEN
            place = int((turn - int(turn)) * owned)
            for _ in range(min(int(due) - count, owned)):
                place = place + 1 if place + 1 < owned else 0
                chosen[count], chosen_means[count] = starts[bucket] + place, means[bucket]
                count += 1
    for i in range(count):
        chosen[i] = pages.order[chosen[i]]
    return chosen[:count], chosen_means[:count]
