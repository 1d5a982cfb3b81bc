"""Traces a mask as one polygon. Holes and separate parts hang on seams that have no width."""

import numba
import numpy as np
from numpy.typing import NDArray

from nearplane import masks
from nearplane.exchange.runs import Window, paint

Points = NDArray[np.int64]

_TRACED = 2  # Marks a pixel whose top is part of a ring.


def outline(rle: masks.Rle) -> tuple[Points, bool]:
    """Its corners in half pixels, and whether it has seams. Just the mask's pixels have their
    centres inside."""
    left, top, width, height = map(int, masks.bounding_box(rle))
    window = np.zeros((height + 2, width + 2), np.uint16)
    paint(window, left - 1, top - 1, rle, 1)
    corners, ends = _rings(window, left - 1, top - 1)
    return (corners, False) if len(ends) == 1 else (_sewn(np.split(corners, ends[:-1])), True)


@numba.njit(cache=True, nogil=True)
def _rings(window: Window, left: int, top: int) -> tuple[Points, NDArray[np.int64]]:
    """All rings' corners, and where each ring ends. A ring joins the middles of the pixel sides
    that face the background, with the mask on its right."""
    corners, ends = [0][:0], [0][:0]
    for row in range(1, len(window) - 1):
        above, own = window[row - 1], window[row]
        for column in range(len(own)):
            if (own[column] == 1) & (above[column] == 0):
                _trace(window, column, row, corners)
                ends.append(len(corners) // 2)
    return np.array(corners).reshape(-1, 2) + np.array([2 * left, 2 * top]), np.array(ends)


@numba.njit(cache=True, nogil=True)
def _trace(window: Window, column: int, row: int, corners: list[int]) -> None:
    """Walks from the pixel's top, heading right. Pixels that touch at a corner share a ring."""
    x, y, dx, dy, step = column, row, 1, 0, (0, 0)
    while True:
        if dx == 1:
            window[y, x] = _TRACED
        here = (2 * x + 1 + dy, 2 * y + 1 - dx)
        if window[y + dy - dx, x + dx + dy]:
            x, y, dx, dy = x + dx + dy, y + dy - dx, dy, -dx
        elif window[y + dy, x + dx]:
            x, y = x + dx, y + dy
        else:
            dx, dy = -dy, dx
        before, step = step, (2 * x + 1 + dy - here[0], 2 * y + 1 - dx - here[1])
        if step != before:
            corners.append(here[0])
            corners.append(here[1])
        if (x, y, dx) == (column, row, 1):
            return


def _sewn(rings: list[Points]) -> Points:
    """Each ring is visited from the nearest corner of the longest, there and back."""
    main, *others = sorted(rings, key=len, reverse=True)
    if not others:
        return main
    from scipy.spatial import KDTree  # Slow to load, and few exports need it.

    tree, visits = KDTree(main), []
    for ring in others:
        distances, places = (np.asarray(each) for each in tree.query(ring))
        start = int(distances.argmin())
        visits.append((int(places[start]), np.concatenate([ring[start:], ring[: start + 1]])))
    pieces, done = [], 0
    for place, loop in sorted(visits, key=lambda visit: visit[0]):
        pieces += [main[done : place + 1], loop]
        done = place
    return np.concatenate([*pieces, main[done:]])
