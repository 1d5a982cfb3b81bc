"""Masks as COCO compressed run-length encoding (RLE): column by column, background first."""

from typing import TypedDict

import numpy as np
from numpy.typing import NDArray
from pycocotools import mask as coco_mask

from nearplane.errors import InvalidInputError

MAX_COUNTS = 4_000_000  # An outline takes a few thousand characters, and speckle far more.
_MAX_CHARACTERS_PER_RUN = 6  # 30 bits: more than any frame's pixel count needs.


class Rle(TypedDict):
    size: list[int]  # height, width
    counts: str


def encode(mask: NDArray[np.bool_]) -> Rle:
    encoded = coco_mask.encode(np.asfortranarray(mask).view(np.uint8))
    return {"size": list(mask.shape), "counts": encoded["counts"].decode("ascii")}


def decode(rle: Rle) -> NDArray[np.bool_]:
    runs = _read_runs(rle["counts"])
    height, width = rle["size"]
    return np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(width, height).T


def checked(rle: Rle, width: int, height: int, *, may_be_empty: bool = False) -> Rle:
    """The mask in its shortest spelling, if it is a mask of a frame of this size."""
    if rle["size"] != [height, width]:
        raise InvalidInputError(
            f"The mask's size is {rle['size']}, but the frame's [height, width] is "
            f"{[height, width]}"
        )
    if len(rle["counts"]) > MAX_COUNTS:
        raise InvalidInputError(f"The mask's counts are longer than {MAX_COUNTS:,} characters")
    runs = _read_runs(rle["counts"])
    if (runs < 0).any():
        raise InvalidInputError("The mask's counts hold a run of negative length")
    if runs.max() > width * height or runs.sum() != width * height:
        raise InvalidInputError(
            f"The mask's runs sum to {runs.sum()}, but height x width is {width * height}"
        )
    if not (may_be_empty or runs[1::2].any()):
        raise InvalidInputError("The mask is empty. For 'nothing here', send no objects")
    # pycocotools computes wrong boxes from runs of length zero.
    if runs[1:].all():
        return rle
    positions, repeats = np.unique(np.cumsum(runs)[:-1], return_counts=True)
    return from_edges(positions[repeats % 2 == 1], rle["size"])


def area(rle: Rle) -> int:
    return int(coco_mask.area(rle))


def iou(one: Rle, other: Rle) -> float:
    return float(coco_mask.iou([one], [other], [False])[0, 0])


def bounding_box(rle: Rle) -> list[float]:
    """[x, y, width, height]"""
    return [float(value) for value in coco_mask.toBbox(rle)]


def edges(rle: Rle) -> NDArray[np.int64]:
    """The pixel positions at which the mask switches on and off, in turn."""
    runs = _read_runs(rle["counts"])
    return np.cumsum(runs)[: len(runs) // 2 * 2]


def from_edges(positions: NDArray[np.int64], size: list[int]) -> Rle:
    runs = np.trim_zeros(np.diff(positions, prepend=0, append=size[0] * size[1]), "b")
    encoded = coco_mask.frPyObjects({"size": size, "counts": runs.tolist()}, *size)
    return {"size": size, "counts": encoded["counts"].decode("ascii")}


def _read_runs(counts: str) -> NDArray[np.int64]:
    """Reads the runs without pycocotools, whose C reader trusts its input.

    A character less 48 holds five bits of a signed number, lowest first, and a sixth bit for
    "more follow". From the fourth run on, the number is the change from two runs before.
    """
    malformed = InvalidInputError("The mask's counts are not COCO compressed RLE")
    codes = np.frombuffer(counts.encode("utf-8", "replace"), np.uint8) - np.uint8(48)
    if not len(codes) or (codes > 63).any() or codes[-1] & 32:
        raise malformed
    ends = np.flatnonzero(codes & 32 == 0)
    lengths = np.diff(ends, prepend=-1)
    if lengths.max() > _MAX_CHARACTERS_PER_RUN:
        raise malformed
    runs: NDArray[np.int64] = (codes[ends] ^ 16).astype(np.int64) - 16
    for back in range(1, lengths.max()):
        longer = np.flatnonzero(lengths > back)
        runs[longer] = runs[longer] << 5 | codes[ends[longer] - back] & 31
    runs[1::2] = np.cumsum(runs[1::2])
    runs[2::2] = np.cumsum(runs[2::2])
    return runs
