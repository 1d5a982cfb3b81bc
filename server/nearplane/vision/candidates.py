"""The outlines of a frame's candidate regions, small enough to store for every frame."""

import struct
import zlib
from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from nearplane.vision.arrays import Floats, Mask, Size, coverage

_HEADER = struct.Struct("<HHH")
_SMOOTHING_PX = 1.2


@dataclass(frozen=True, eq=False)
class Candidates:
    masks: Mask  # (r, h, w) at a working size; none is empty

    def __len__(self) -> int:
        return len(self.masks)

    def to_bytes(self) -> bytes:
        # Only where a line differs from the one above is kept, which is mostly zeros.
        changes = np.diff(self.masks, axis=1, prepend=False)
        return _HEADER.pack(*self.masks.shape) + zlib.compress(np.packbits(changes).tobytes())

    @classmethod
    def from_bytes(cls, data: bytes, only: int | None = None) -> Candidates:
        rows, height, width = _HEADER.unpack_from(data)
        packed = np.frombuffer(zlib.decompress(data[_HEADER.size :]), np.uint8)
        first, end = (0, rows) if only is None else (only, only + 1)
        skipped, offset = divmod(first * height * width, 8)
        bits = np.unpackbits(packed[skipped:], count=offset + (end - first) * height * width)
        return cls(_filled(bits[offset:].reshape(-1, height, width)).view(bool))

    def mask(self, row: int, size: Size) -> Mask:
        """One candidate at full size, (height, width), with a smooth outline. Never empty."""
        soft = ndimage.gaussian_filter(self.masks[row] * np.float32(255), _SMOOTHING_PX)
        image, mask = Image.fromarray(soft.astype(np.uint8)), np.zeros(size[::-1], bool, "F")
        # Only the window that holds it is scaled. Columns come first, as in its run lengths.
        scale = np.tile(np.divide(size, image.size), 2)
        outward = np.array([-1, -1, 1, 1])
        window = (np.add(image.getbbox() or (0, 0, 0, 0), outward) * scale + 2 * outward).astype(
            int
        )
        left, top, right, bottom = window = window.clip(0, size * 2)
        box = tuple((window / scale).clip(0, image.size * 2))
        scaled = image.resize((right - left, bottom - top), Image.Resampling.BILINEAR, box)
        levels = np.asarray(scaled)
        mask[top:bottom, left:right] = levels > levels.max() // 2
        return mask if levels.any() else ~mask

    def overlaps(self, mask: Mask) -> tuple[Floats, Floats]:
        """Each candidate's IoU with a full-size mask, and the share of it inside that mask."""
        rows, height, width = self.masks.shape
        covered = coverage(mask, (width, height)).ravel()
        shared, areas = _sums(self.masks.reshape(rows, -1).view(np.uint8), covered)
        return shared / (areas + covered.sum() - shared), shared / areas

    def mutual_iou(self) -> Floats:
        """(r, r)"""
        bits = np.packbits(self.masks.reshape(len(self), -1), axis=1)
        words = np.pad(bits, ((0, 0), (0, -bits.shape[1] % 8))).view(np.uint64)
        shared = np.bitwise_count(words[:, None] & words).sum(axis=2)
        areas = shared.diagonal()
        iou: Floats = (shared / (areas[:, None] + areas - shared)).astype(np.float32)
        return iou


# A large team's every answer passes through these two, which NumPy does several times slower.
@numba.njit(cache=True, nogil=True)
def _filled(changes: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """In place, from where each line differs from the one above."""
    for lines in changes:
        for y in range(1, len(lines)):
            above, line = lines[y - 1], lines[y]
            for x in range(len(line)):
                line[x] ^= above[x]
    return changes


@numba.njit(cache=True, nogil=True, fastmath=True)
def _sums(flat: NDArray[np.uint8], weights: Floats) -> Floats:
    """(2, r): the weight of each mask's pixels, and their number."""
    sums = np.empty((2, len(flat)), np.float32)
    for row, pixels in enumerate(flat):
        weight = area = np.float32(0)
        for place in range(len(pixels)):
            weight += np.float32(pixels[place]) * weights[place]
            area += np.float32(pixels[place])
        sums[0, row], sums[1, row] = weight, area
    return sums
