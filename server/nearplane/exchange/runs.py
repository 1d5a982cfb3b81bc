"""Between masks' run lengths and the window of a frame that holds them.

An object seldom covers much of its frame, so no whole raster is ever made.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from nearplane.exchange.records import Size
from nearplane.masks import Rle

Window = NDArray[np.uint16]


class Runs(NamedTuple):
    """Stretches of a column that have one class and one owner, in the order of COCO's pixels."""

    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    kinds: NDArray[np.int64]
    owners: NDArray[np.int64]

    def mask(self, chosen: NDArray[np.bool_], size: Size) -> Rle:
        counts = _spelled(self.starts, self.ends, chosen, size.width * size.height)
        return {"size": [size.height, size.width], "counts": counts.tobytes().decode()}


def runs_of(kinds: Window, owners: Window, left: int, top: int, size: Size) -> Runs:
    """Without the background, whose class is 0."""
    return Runs(*_column_runs(kinds, owners, left * size.height + top, size.height))


def paint(window: Window, left: int, top: int, stored: Rle, value: int) -> None:
    """The window must hold the whole mask, which must have been checked."""
    codes = np.frombuffer(stored["counts"].encode(), np.uint8)
    _paint(window, left, top, codes, stored["size"][0], value)


@numba.njit(cache=True, nogil=True)
def _paint(
    window: Window, left: int, top: int, codes: NDArray[np.uint8], height: int, value: int
) -> None:
    """`masks._read_runs` describes the spelling."""
    place = count = change = shift = last = before_last = 0
    for character in codes:
        code = int(character) - 48
        change |= (code & 31) << shift
        shift += 5
        if code & 32:
            continue
        length = change - ((code >> 4 & 1) << shift) + (before_last if count > 2 else 0)
        end = place + length
        while count % 2 and place < end:
            column, row = divmod(place, height)
            rows = min(end - place, height - row)
            window[row - top : row - top + rows, column - left] = value
            place += rows
        place, count, change, shift, last, before_last = end, count + 1, 0, 0, length, last


@numba.njit(cache=True, nogil=True)
def _column_runs(kinds: Window, owners: Window, corner: int, height: int) -> NDArray[Any]:
    rows, columns = kinds.shape
    found, count = np.empty((4, 1024), np.int64), 0
    for column in range(columns):
        if count + rows > found.shape[1]:
            found = np.concatenate((found, np.empty((4, count + rows), np.int64)), axis=1)
        row, foot = 0, corner + column * height
        while row < rows:
            start, kind, owner = row, kinds[row, column], owners[row, column]
            while row < rows and kinds[row, column] == kind and owners[row, column] == owner:
                row += 1
            if kind:
                found[0, count], found[1, count] = foot + start, foot + row
                found[2, count], found[3, count] = kind, owner
                count += 1
    return found[:, :count].copy()


@numba.njit(cache=True, nogil=True)
def _spelled(
    starts: NDArray[np.int64], ends: NDArray[np.int64], chosen: NDArray[np.bool_], pixels: int
) -> NDArray[np.uint8]:
    edges, count = np.zeros(2 * len(starts) + 2, np.int64), 1
    for run in range(len(starts)):
        if chosen[run]:
            if count == 1 or edges[count - 1] < starts[run]:  # Else it prolongs the last.
                edges[count] = starts[run]
                count += 2
            edges[count - 1] = ends[run]
    if edges[count - 1] < pixels:
        edges[count] = pixels
        count += 1
    codes, written = np.empty(7 * count, np.uint8), 0
    for run in range(count - 1):
        change = edges[run + 1] - edges[run] - (edges[run - 1] - edges[run - 2] if run > 2 else 0)
        has_more = True
        while has_more:
            code, change = change & 31, change >> 5
            has_more = change != -(code >> 4)
            codes[written] = 48 + code + 32 * has_more
            written += 1
    return codes[:written]
