"""Array types, and the one way this package resizes maps."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]
Size = tuple[int, int]  # (width, height), as in Pillow


def resize_map(values: Floats, size: Size) -> Floats:
    """Bilinear resize of an (h, w) map."""
    return np.asarray(Image.fromarray(values).resize(size, Image.Resampling.BILINEAR))


def coverage(mask: Mask, size: Size) -> Floats:
    """The share of each cell of a grid that `mask` covers. A lone pixel still counts."""
    pixels = Image.fromarray(np.ascontiguousarray(mask, dtype=bool).view(np.uint8)).convert("F")
    return np.asarray(pixels.resize(size, Image.Resampling.BOX))


def fit_area(size: Size, side: int) -> Size:
    """A size with about the shape of `size` and the area of a `side` x `side` square."""
    shape = float(np.clip(size[0] / size[1], 1 / 6, 6)) ** 0.5
    return max(1, round(side * shape)), max(1, round(side / shape))


def unit_rows(rows: Floats) -> Floats:
    scaled: Floats = rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + np.float32(1e-6))
    return scaled


def cell_centres(rows: int, columns: int) -> Floats:
    """(x, y) of each cell of a grid, in reading order, as shares of its width and height."""
    x, y = np.meshgrid((np.arange(columns) + 0.5) / columns, (np.arange(rows) + 0.5) / rows)
    return np.stack([x.ravel(), y.ravel()], axis=1).astype(np.float32)
