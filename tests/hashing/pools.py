"""Made-up pools, and the exact scan that judges the index on them."""

import numpy as np

DIMENSION = 48


def clustered(rows, seed, dimension=DIMENSION):
    rng = np.random.default_rng(seed)
    centres = rng.standard_normal((60, dimension))
    noise = rng.standard_normal((rows, dimension)) * rng.uniform(0.3, 1, dimension)
    return (centres[rng.integers(60, size=rows)] + noise).astype(np.float32)


def planes(pool, count=12):
    """Hyperplanes that cut off from a half to a hundredth of the pool."""
    rng = np.random.default_rng(1)
    sample = pool[rng.integers(len(pool), size=5000)].astype(np.float64)
    for share in np.geomspace(0.5, 0.01, count):
        w = sample[rng.integers(5000, size=5)].mean(axis=0) - sample.mean(axis=0)
        w /= np.abs(w).max()
        yield w, -np.quantile(sample @ w, 1 - share)


def distances(pool, w, b):
    return np.abs(pool @ np.asarray(w, np.float64) + b)


def near_share(pool, ids, w, b, gone=()):
    """The share of the ids that are among the nearest 0.1% of the rows that remain."""
    distance = distances(pool, w, b)
    distance[np.asarray(gone, int)] = np.inf
    rank = (len(pool) - len(gone)) // 1000
    return np.mean(distance[ids] <= np.partition(distance, rank)[rank])


def mean_near_share(index, pool):
    return np.mean([near_share(pool, index.nearest(w, b), w, b) for w, b in planes(pool)])
