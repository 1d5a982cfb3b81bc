"""The rows at full precision, and exact arithmetic on them."""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import overload

from nearplane_hashing.arrays import Array, Ids, with_room
from nearplane_hashing.best import Best, no_best, offer, ranked
from nearplane_hashing.machine import compiled, helper, inlined, prefetch

FETCH_AHEAD = 4


class Store(NamedTuple):
    """Rows by id. Numba has no float16, so such rows are held as their bits, in uint16."""

    built: Array  # (n, d), read-only, often a memory map
    added: Array  # (room, d): the ids after those

    def with_rows(self, size: int, vectors: Array) -> Store:
        """The store with `vectors` written after its first `size` rows."""
        start = size - len(self.built)
        added = with_room(self.added, start + len(vectors))
        added[start : start + len(vectors)] = vectors.view(added.dtype)
        return Store(self.built, added)

    @property
    def precision(self) -> np.dtype[Any]:
        return np.dtype(f"f{self.built.itemsize}")

    def parts(self, size: int) -> list[Array]:
        added = self.added[: size - len(self.built)]
        return [self.built.view(self.precision), added.view(self.precision)]

    def take(self, ids: Ids) -> Array:
        rows = np.empty((len(ids), self.built.shape[1]), self.built.dtype)
        early = ids < len(self.built)
        rows[early] = self.built[ids[early]]
        rows[~early] = self.added[ids[~early] - len(self.built)]
        return rows.view(self.precision)


def new_store(vectors: Array) -> Store:
    built = np.asarray(vectors).view(np.uint16 if vectors.itemsize == 2 else vectors.dtype)
    built.flags.writeable = False
    return Store(built, np.empty((0, built.shape[1]), built.dtype))


def _number(stored: Any) -> Any:
    """A stored value as a float. Defined only in compiled code, just below."""
    raise NotImplementedError


def _from_half(stored: Any) -> Any:
    bits = np.uint32(stored & 0x7FFF)
    normal = np.uint32((bits << 13) + ((127 - 15) << 23)).view(np.float32)
    size = normal if bits >= 0x400 else np.float32(np.int32(bits)) * np.float32(2.0**-24)
    return -size if stored & 0x8000 else size


def _number_for(stored: Any) -> Any:
    return _from_half if stored == types.uint16 else lambda stored: stored


overload(_number, strict=False)(_number_for)


@inlined
def _fetch(store: Store, row: int) -> None:
    if row < len(store.built):
        prefetch(store.built, row)
    else:
        prefetch(store.added, row - len(store.built))


@helper
def _values(store: Store, row: int) -> Array:
    values: Array = (
        store.built[row] if row < len(store.built) else store.added[row - len(store.built)]
    )
    return values


@compiled
def exact_scores(store: Store, ids: Ids, normal: Array, offset: float) -> Array:
    """w.x + b for each id, summed in float64."""
    scores = np.empty(len(ids))
    for i in range(len(ids)):
        _fetch(store, ids[min(i + FETCH_AHEAD, len(ids) - 1)])
        values, total = _values(store, ids[i]), 0.0
        for j in range(len(values)):
            total += _number(values[j]) * normal[j]
        scores[i] = total + offset
    return scores


@compiled
def as_float32(store: Store, ids: Ids) -> Array:
    """Several times as fast as numpy's conversion of float16."""
    rows = np.empty((len(ids), store.built.shape[1]), np.float32)
    for i in range(len(ids)):
        _fetch(store, ids[min(i + FETCH_AHEAD, len(ids) - 1)])
        values = _values(store, ids[i])
        for j in range(len(values)):
            rows[i, j] = _number(values[j])
    return rows


@compiled
def standardised(store: Store, ids: Ids, centre: Array, units: Array) -> Array:
    """The rows as float32 (x - centre) / units."""
    rows, gains = np.empty((len(ids), len(centre)), np.float32), 1 / units
    for i in range(len(ids)):
        _fetch(store, ids[min(i + FETCH_AHEAD, len(ids) - 1)])
        values = _values(store, ids[i])
        for j in range(len(values)):
            rows[i, j] = (_number(values[j]) - centre[j]) * gains[j]
    return rows


@helper
def rerank(best: Best, store: Store, ids: Ids, normal: Array, offset: float) -> None:
    """Offer the rows at their exact distances."""
    scores = exact_scores(store, ids, normal, offset)
    for i in range(len(ids)):
        offer(best, abs(scores[i]), ids[i])


@compiled
def closest(store: Store, ids: Ids, normal: Array, offset: float, k: int) -> Ids:
    """The k of `ids` (k or more) nearest the hyperplane, exactly, nearest first."""
    best = no_best(k)
    rerank(best, store, ids, normal, offset)
    return ranked(best)
