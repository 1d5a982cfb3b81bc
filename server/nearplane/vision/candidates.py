"""The outlines of a frame's candidate regions, small enough to store for every frame."""

import struct
import zlib
from dataclasses import dataclass

import numpy as np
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
        changes = np.unpackbits(packed, count=rows * height * width).view(bool)
        wanted = changes.reshape(rows, height, width)[slice(None) if only is None else [only]]
        return cls(np.logical_xor.accumulate(wanted, axis=1))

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
        flat = self.masks.reshape(rows, -1).astype(np.float32)
        shared, areas = flat @ covered, flat.sum(axis=1)
        return shared / (areas + covered.sum() - shared), shared / areas

    def mutual_iou(self) -> Floats:
        """(r, r)"""
        flat = self.masks.reshape(len(self), -1).astype(np.float32)
        shared = flat @ flat.T
        areas = shared.diagonal()
        iou: Floats = shared / (areas[:, None] + areas - shared)
        return iou
