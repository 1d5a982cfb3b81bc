"""Array types, and the ways in which large arrays are walked and grown."""

import mmap
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float32]
Ids = NDArray[np.int64]

CHUNK_VALUES = 1 << 18


def chunks(rows: int, dimension: int) -> Iterator[slice]:
    """Cut `rows` into slices small enough to copy, so that a memory map is never read whole."""
    step = max(1, CHUNK_VALUES // dimension)
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def page_in(arrays: Iterable[Array]) -> None:
    """Read a byte from each page of these memory maps."""
    for array in arrays:
        array.reshape(-1).view(np.uint8)[:: mmap.PAGESIZE].sum()


def zeros(shape: tuple[int, ...], dtype: np.dtype[Any] | type) -> Array:
    """Zeros that start on a cache line, so that a row of 192 bytes costs three reads, not four.

    A spare line follows them, which a scan of the last row may read.
    """
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 128, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)


def with_room(array: Array, length: int) -> Array:
    """`array`, or a longer copy if it is shorter than `length`. It grows by a sixteenth or more."""
    if length <= len(array):
        return array
    longer = zeros((max(length, len(array) * 17 // 16), *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer
