"""Draws other tools' shapes as masks. A pixel is inside when its centre is."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image
from pycocotools import mask as coco_mask

from nearplane import masks
from nearplane.errors import InvalidInputError
from nearplane.exchange.records import Shape, Size
from nearplane.exchange.runs import runs_of

_ELLIPSE_CORNERS = 180


def polygon_mask(rings: Sequence[ArrayLike], size: Size) -> masks.Rle:
    """The union of the rings, as pycocotools fills them."""
    flat = [np.asarray(ring, np.float64).reshape(-1, 2).ravel() for ring in rings]
    # Its C code walks each edge, however long.
    if not all((np.abs(ring) <= 4 * max(size)).all() for ring in flat):
        raise InvalidInputError("A polygon has a corner far outside the picture")
    if not (filled := [ring.tolist() for ring in flat if len(ring) >= 6]):
        return masks.from_edges(np.zeros(0, np.int64), [size.height, size.width])
    return union(coco_mask.frPyObjects(filled, size.height, size.width))


def union(parts: Sequence[Any]) -> masks.Rle:
    merged = parts[0] if len(parts) == 1 else coco_mask.merge(parts)
    counts = merged["counts"]
    return {"size": merged["size"], "counts": counts if type(counts) is str else counts.decode()}


def corner_box(left: float, top: float, right: float, bottom: float) -> list[float]:
    """Of two opposite corners, in either order."""
    return [min(left, right), min(top, bottom), abs(right - left), abs(bottom - top)]


def box_corners(box: Sequence[float]) -> NDArray[np.float64]:
    x, y, width, height = box
    return np.array([[x, y], [x + width, y], [x + width, y + height], [x, y + height]])


def rectangle(
    label: str, box: list[float], degrees: float, pivot: Sequence[float], size: Size
) -> Shape:
    """A box, or a mask if it is turned."""
    if degrees % 360 == 0:
        return Shape(label, box=box)
    return Shape(label, polygon_mask([_turned(box_corners(box), degrees, pivot)], size))


def ellipse_mask(
    centre: Sequence[float], radii: Sequence[float], degrees: float, size: Size
) -> masks.Rle:
    angles = np.linspace(0, 2 * np.pi, _ELLIPSE_CORNERS, endpoint=False)
    corners = np.column_stack([np.cos(angles), np.sin(angles)]) * radii + centre
    return polygon_mask([_turned(corners, degrees, centre)], size)


def pasted_mask(patch: NDArray[np.bool_], left: int, top: int, size: Size) -> masks.Rle:
    x, y = max(left, 0), max(top, 0)
    inside = patch[y - top :, x - left :][: max(size.height - y, 0), : max(size.width - x, 0)]
    window = np.ascontiguousarray(inside, np.uint16)
    runs = runs_of(window, window, x, y, size)
    return runs.mask(runs.kinds > 0, size)


def open_png(content: bytes, largest: Size) -> Image.Image:
    try:
        image = Image.open(io.BytesIO(content), formats=["PNG"])
        if image.width * image.height > (largest.width + 1) * (largest.height + 1):
            raise size_mismatch(Size(*image.size), largest)
        image.load()
    except OSError, SyntaxError, Image.DecompressionBombError:
        raise InvalidInputError("The mask is not a whole PNG file") from None
    return image


def size_mismatch(stated: Size, actual: Size) -> InvalidInputError:
    turned = ". The tool ignored the picture's EXIF orientation" if stated == actual[::-1] else ""
    return InvalidInputError(
        f"It was drawn on {stated.width} x {stated.height} pixels, but the frame has "
        f"{actual.width} x {actual.height}{turned}"
    )


def _turned(points: NDArray[Any], degrees: float, pivot: Sequence[float]) -> NDArray[np.float64]:
    """Clockwise on the screen."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turned: NDArray[np.float64] = (points - pivot) @ np.array([[cos, sin], [-sin, cos]]) + pivot
    return turned
