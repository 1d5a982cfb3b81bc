"""Checks on what callers pass in. Past this module, arrays are trusted."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nearplane_hashing.arrays import Array, Ids, chunks


class InvalidInputError(ValueError):
    """An argument that the index cannot use. The index is left as it was."""


def _numbers(values: ArrayLike, name: str) -> Array:
    try:
        array = np.asanyarray(values)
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


def checked_plane(w: ArrayLike, b: Any, dimension: int) -> tuple[NDArray[np.float64], float]:
    """A finite normal of the right length, and a finite offset."""
    normal, offset = _numbers(w, "w"), _numbers(b, "b")
    if normal.shape != (dimension,):
        raise InvalidInputError(f"w must have shape ({dimension},), not {normal.shape}")
    if offset.size != 1:
        raise InvalidInputError(f"b must be one number, not an array of shape {offset.shape}")
    if not (np.isfinite(normal).all() and np.isfinite(offset).all()):
        raise InvalidInputError("w and b must be finite, without NaN or infinity")
    return np.array(normal, np.float64), float(offset.item())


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
