"""Which pages a query reads: a sample from along the whole boundary, denser where rows cross it."""

import numpy as np

from nearplane_hashing.arrays import Array, Ids
from nearplane_hashing.codes import Codes, Weights, half_score
from nearplane_hashing.machine import helper, prefetch
from nearplane_hashing.pages import PAGE, Pages

GAUGE_BUCKETS, GAUGE_ROWS = 32, 4
BODY = 3  # A bucket reaches this many deviations from its mean.
CROWDED_FAVOUR = 2.0  # Boundary rows from the side where most rows lie were measured to teach more.
T7_PEAK = 16 / (5 * np.pi * 7**0.5)
GOLDEN = (5**0.5 - 1) / 2


@helper
def bucket_means(centroids: Codes, buckets: int, weights: Weights, offset: float) -> Array:
    means = np.empty(buckets)
    for bucket in range(buckets):
        prefetch(centroids.coarse, bucket + 16)
        prefetch(centroids.fine, bucket + 16)
        coarse = half_score(centroids.coarse, bucket, weights)
        fine = half_score(centroids.fine, bucket, weights)
        means[bucket] = offset + centroids.steps[bucket] * (coarse + fine / 16)
    return means


@helper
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


@helper
def crosses(means: Array, deviations: Array) -> bool:
    """Whether the hyperplane passes through the body of any bucket."""
    crossed = False
    for bucket in range(len(means)):
        crossed |= abs(means[bucket]) < BODY * deviations[bucket]
    return crossed


@helper
def densities(means: Array, deviations: Array, level: float) -> Array:
    """Each bucket's density of |score| at `level`.

    Real scores have heavier tails than a Gaussian, so this is Student's t with 7 degrees.
    """
    result = np.empty(len(means))
    for bucket in range(len(means)):
        precision = 1 / deviations[bucket]
        above = 7 / (7 + ((means[bucket] - level) * precision) ** 2)
        below = 7 / (7 + ((means[bucket] + level) * precision) ** 2)
        result[bucket] = (above**4 + below**4) * precision * T7_PEAK + 1e-100
    return result


@helper
def portions(
    means: Array, deviations: Array, density: Array, counts: Ids, share: float, budget: float
) -> Array:
    """How much of each bucket to read, to meet `share` of the rows on the boundary.

    Leaning hard towards near buckets is cheap, but passes over the stray rows of far ones, which
    teach a model much. So blend in as much of a broad sample as `budget` rows allow.
    """
    broad, narrow, crowded_side = np.empty(len(counts)), np.empty(len(counts)), 0.0
    for bucket in range(len(counts)):
        crowded_side += means[bucket] * counts[bucket]
    for bucket in range(len(counts)):
        # Only nearness counts. Favouring tight buckets as well would bring look-alike picks.
        nearness = density[bucket] * deviations[bucket] + 1e-100
        favour = CROWDED_FAVOUR if means[bucket] * crowded_side > 0 else 1.0
        broad[bucket], narrow[bucket] = favour * np.sqrt(nearness), favour * nearness**2
    most, fewest = _scale(broad, density, counts, share), _scale(narrow, density, counts, share)
    blend = 1.0 if most <= budget else max(0.0, budget - fewest) / max(most - fewest, 1.0)
    for bucket in range(len(counts)):
        narrow[bucket] += blend * (broad[bucket] - narrow[bucket])
    return narrow


@helper
def _scale(leaning: Array, density: Array, counts: Ids, share: float) -> float:
    """Turn leanings into portions that meet `share`, in place. Returns the rows they read."""
    rate, rows = _rate(leaning, density, counts, share), 0.0
    for bucket in range(len(counts)):
        leaning[bucket] = min(1.0, rate * leaning[bucket])
        rows += leaning[bucket] * counts[bucket]
    return rows


@helper
def _rate(leaning: Array, density: Array, counts: Ids, share: float) -> float:
    """The rate at which min(1, rate * leaning) meets `share` of the rows on the boundary."""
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
    return rate


@helper
def rows_met(
    means: Array, deviations: Array, portions: Array, counts: Ids, low: float, high: float
) -> float:
    """How many rows these portions should meet at distances from `low` to `high`."""
    density, rows = densities(means, deviations, (low + high) / 2), 0.0
    for bucket in range(len(counts)):
        rows += density[bucket] * portions[bucket] * counts[bucket]
    return rows * (high - low)


@helper
def sample_pages(
    pages: Pages, means: Array, portions: Array, least: float, phase: float
) -> tuple[Ids, Array]:
    """A systematic sample of pages, and their buckets' means. `phase`, in [0, 1), picks which.

    Each bucket gives its portion, or `least` if that is more.
    """
    starts, dues, due = pages.starts, np.empty(len(means), np.int64), phase
    for bucket in range(len(means)):
        due += (starts[bucket + 1] - starts[bucket]) * min(1.0, max(least, portions[bucket]))
        dues[bucket] = due
    chosen, chosen_means, count = np.empty(dues[-1], np.int64), np.empty(dues[-1]), 0
    for bucket in range(len(means)):
        if dues[bucket] > count:
            owned, turn = starts[bucket + 1] - starts[bucket], phase + bucket * GOLDEN
            place = int((turn - int(turn)) * owned)
            for _ in range(min(dues[bucket] - count, owned)):
                place = place + 1 if place + 1 < owned else 0
                chosen[count], chosen_means[count] = starts[bucket] + place, means[bucket]
                count += 1
    for i in range(count):
        chosen[i] = pages.order[chosen[i]]
    return chosen[:count], chosen_means[:count]
