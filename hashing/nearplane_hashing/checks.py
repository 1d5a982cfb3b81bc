"""Checks on what callers pass in. Past this module, arrays are trusted."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nearplane_hashing.arrays import Array, Ids, chunks
from nearplane_hashing.machine import compiled

_USUAL_FLOATS = (np.dtype(np.float32), np.dtype(np.float64))


class InvalidInputError(ValueError):
    """An argument that the index cannot use. The index is left as it was."""


def _numbers(values: ArrayLike, name: str) -> Array:
    try:
        array = values if isinstance(values, np.ndarray) else np.asarray(values)
    except ValueError as error:
        raise InvalidInputError(f"{name} must be a rectangular array of numbers") from error
    if array.dtype.kind not in "fiu":
        raise InvalidInputError(f"{name} must hold real numbers, not {array.dtype}")
    return array


def checked_vectors(vectors: ArrayLike, like: Array | None = None) -> Array:
    """Finite (n, d) floats; with `like`, in its width and precision."""
    array = _numbers(vectors, "vectors")
    if (
        array.ndim != 2
        or array.shape[1] == 0
        or (like is not None and array.shape[1] != like.shape[1])
    ):
        width = "d" if like is None else like.shape[1]
        raise InvalidInputError(f"vectors must have shape (n, {width}), not {array.shape}")
    if like is not None:
        precision = like.dtype
    else:
        precision = np.dtype(f"f{min(array.itemsize, 8)}" if array.dtype.kind == "f" else "f4")
    with np.errstate(over="ignore"):
        array = array.astype(precision, order="C", copy=False)
    for chunk in chunks(*array.shape):
        finite = np.isfinite(array[chunk])
        if not finite.all():
            row = chunk.start + finite.all(axis=1).argmin()
            raise InvalidInputError(
                f"row {row} of vectors holds NaN, infinity or a value too large for {precision}"
            )
    return array


def as_plane(w: ArrayLike, b: Any, dimension: int) -> tuple[Array, float]:
    """A float64 normal of the right length, and an offset. Their values are not yet checked."""
    if type(w) is np.ndarray and w.ndim == 1 and w.dtype in _USUAL_FLOATS:
        normal = _widened(w)
    else:
        normal = np.array(_numbers(w, "w"), np.float64)
    if normal.shape != (dimension,):
        raise InvalidInputError(f"w must have shape ({dimension},), not {normal.shape}")
    if not isinstance(b, float):
        offsets = _numbers(b, "b")
        if offsets.size != 1:
            raise InvalidInputError(f"b must be one number, not an array of shape {offsets.shape}")
        b = offsets.item()
    return normal, float(b)


@compiled
def _widened(values: Array) -> Array:
    """With cold caches, numpy's own `astype` would take a tenth of a query's time."""
    wide = np.empty(len(values))
    for j in range(len(values)):
        wide[j] = values[j]
    return wide


def require_finite(normal: Array, offset: float) -> None:
    if not (np.isfinite(normal).all() and math.isfinite(offset)):
        raise InvalidInputError("w and b must be finite, without NaN or infinity")


def require_hyperplane(normal: Array, offset: float) -> None:
    require_finite(normal, offset)
    if not normal.any():
        raise InvalidInputError("w is zero, so it defines no hyperplane")


def checked_count(value: Any, name: str) -> int:
    if not isinstance(value, (int, np.integer)) or value < 0:
        raise InvalidInputError(f"{name} must be a whole number, 0 or more, not {value!r}")
    return int(value)


def as_ids(ids: Iterable[int] | ArrayLike, name: str) -> Ids:
    """Whole numbers in one contiguous array."""
    listed = list(ids) if isinstance(ids, Iterable) and not isinstance(ids, np.ndarray) else ids
    array = np.asarray(listed)
    if array.size and array.dtype.kind not in "iu":
        raise InvalidInputError(f"{name} must hold whole-number ids, not {array.dtype}")
    return array.astype(np.int64, copy=False).ravel()


def checked_ids(ids: Iterable[int] | ArrayLike, size: int) -> Ids:
    """Ids that the index has given out."""
    array = as_ids(ids, "ids")
    unknown = array[(array < 0) | (array >= size)]
    if len(unknown):
        raise InvalidInputError(f"id {unknown[0]} is unknown: the index has given out {size} ids")
    return array
