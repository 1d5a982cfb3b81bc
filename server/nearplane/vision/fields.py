"""A mask as logits over part of a frame, so that work on it does not grow with the frame."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from PIL import Image
from scipy import ndimage

from nearplane.vision.arrays import Floats, Mask, Size, coverage

SURE = 12.0  # The logit of what is plainly in; all that lies outside a field is plainly out.
_CELLS = 256


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return self.width * self.height

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def joined(self, other: Box) -> Box:
        return Box(
            *map(min, self[:2], other[:2], strict=True), *map(max, self[2:], other[2:], strict=True)
        )

    def grown(self, margin: float, within: Box) -> Box:
        near = (max(edge - margin, limit) for edge, limit in zip(self[:2], within[:2], strict=True))
        far = (min(edge + margin, limit) for edge, limit in zip(self[2:], within[2:], strict=True))
        return Box(*near, *far)

    def pixels(self) -> tuple[int, int, int, int]:
        """The whole pixels that it touches."""
        return int(self.left), int(self.top), math.ceil(self.right), math.ceil(self.bottom)


def bounds(mask: Mask) -> Box | None:
    columns, rows = np.flatnonzero(mask.any(axis=0)), np.flatnonzero(mask.any(axis=1))
    return (
        Box(*map(int, (columns[0], rows[0], columns[-1] + 1, rows[-1] + 1))) if len(rows) else None
    )


@dataclass(frozen=True, eq=False)
class Field:
    box: Box  # In the frame's pixels. Its edges are whole numbers.
    logits: Floats  # (rows, columns); above 0 is in the mask

    @classmethod
    def of_mask(cls, mask: Mask) -> Self:
        whole = Box(0, 0, *mask.shape[::-1])
        box = (bounds(mask) or whole).grown(2, whole)
        left, top, right, bottom = box.pixels()
        cells = (min(right - left, _CELLS), min(bottom - top, _CELLS))
        return cls(box, (2 * coverage(mask[top:bottom, left:right], cells) - 1) * np.float32(SURE))

    def to_cells(self, x: float, y: float) -> tuple[float, float]:
        """(column, row), with a cell's centre at .5."""
        rows, columns = self.logits.shape
        box = self.box
        return (x - box.left) / box.width * columns, (y - box.top) / box.height * rows

    def distances(self, x: float, y: float) -> Floats:
        """From each cell to a place in the frame, in cells."""
        column, row = self.to_cells(x, y)
        rows, columns = np.indices(self.logits.shape, np.float32)
        distances: Floats = np.hypot(
            columns + np.float32(0.5 - column), rows + np.float32(0.5 - row)
        )
        return distances

    def at(self, x: float, y: float) -> float:
        if not self.box.holds(x, y):
            return -SURE
        column, row = self.to_cells(x, y)
        place = [[row - 0.5], [column - 0.5]]
        return float(ndimage.map_coordinates(self.logits, place, order=1, mode="nearest")[0])

    def over(self, box: Box, cells: int) -> Field:
        """Resampled to `cells` x `cells` over another box."""
        extent = (*self.to_cells(box.left, box.top), *self.to_cells(box.right, box.bottom))
        resampled = Image.fromarray(self.logits).transform(
            (cells, cells),
            Image.Transform.EXTENT,
            extent,
            Image.Resampling.BILINEAR,
            fillcolor=-SURE,
        )
        return Field(box, np.asarray(resampled))

    def bounds(self) -> Box | None:
        """Around what is in the mask, in the frame's pixels."""
        if (cells := bounds(self.logits > 0)) is None:
            return None
        steps = np.divide((self.box.width, self.box.height), self.logits.shape[::-1])
        return Box(*(np.reshape(cells, (2, 2)) * steps + self.box[:2]).ravel().tolist())

    def mask(self, size: Size) -> Mask:
        """(height, width), laid out column by column, as RLE reads it."""
        columns = np.zeros(size, bool)
        if around := self.bounds():
            cell_px = max(self.box.width, self.box.height) / min(self.logits.shape)
            left, top, right, bottom = around.grown(cell_px, self.box).pixels()
            extent = (*self.to_cells(left, top)[::-1], *self.to_cells(right, bottom)[::-1])
            levels = (self.logits.T * (127 / SURE) + 128).clip(0, 255).astype(np.uint8)
            scaled = Image.fromarray(levels).resize(
                (bottom - top, right - left), Image.Resampling.BILINEAR, extent
            )
            columns[left:right, top:bottom] = np.asarray(scaled) >= 128
        return columns.T
