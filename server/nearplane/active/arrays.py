"""Array types, and the few operations that the whole package shares."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Ids = Collection[int] | Ints


def id_array(ids: Ids) -> Ints:
    return ids if isinstance(ids, np.ndarray) else np.fromiter(ids, np.int64, len(ids))


def slices(count: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, count, size))


def lengths(vectors: Floats) -> Floats:
    squared: Floats = np.einsum("...d,...d->...", vectors, vectors)
    return np.sqrt(squared)


def unit_length(vectors: Floats) -> Floats:
    """A zero vector stays zero."""
    return vectors / np.maximum(lengths(vectors), 1e-12)[..., None]


def squared_distances(first: Floats, second: Floats) -> Floats:
    """(m, d) and (n, d) give (m, n)."""
    return lengths(first)[:, None] ** 2 + lengths(second) ** 2 - 2 * (first @ second.T)


def run_starts(counts: Ints) -> Ints:
    """Where each of several runs laid end to end begins, and last where they all end."""
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def spread_runs(starts: Ints, counts: Ints) -> Ints:
    """Every number in the runs that begin at `starts`, one run after another."""
    offsets = run_starts(counts)
    return np.repeat(starts - offsets[:-1], counts) + np.arange(offsets[-1])


def best_of_runs(values: Floats, starts: Ints) -> Floats:
    """The highest value in each run, along the last axis."""
    if len(starts) == values.shape[-1] + 1:
        return values
    return np.maximum.reduceat(values, starts[:-1], axis=-1)


def lottery(frame_ids: Ints, salt: int) -> Floats:
    """A fixed, evenly spread number in [0, 1) for each frame: the SplitMix64 hash of its id."""
    mixed = (frame_ids.astype(np.uint64) + np.uint64(salt << 48)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return (mixed >> np.uint64(11)) / 2.0**53
