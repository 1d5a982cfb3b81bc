"""DINOv2, frozen: pictures in, vectors and regions out."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from PIL import Image

from nearplane.vision.arrays import Floats, fit_area
from nearplane.vision.frames import EncodedFrame
from nearplane.vision.hierarchy import find_regions
from nearplane.vision.network import Network
from nearplane.vision.settings import BackboneSettings

_SPARE_DETAIL = 2  # Quick, coarse shrinking stops at this many times the wanted size.


class Backbone:
    """Works on `threads` pictures at once. A picture's result does not depend on the others.

    A JPEG that is opened but not yet loaded is decoded in those threads, and only as large as is
    needed, which is several times faster. That image object is left at the smaller size.
    """

    def __init__(self, settings: BackboneSettings, threads: int) -> None:
        self.settings = settings
        self._network = Network(settings.model)
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="backbone")

    def describe_frames(self, images: Sequence[Image.Image]) -> Floats:
        """Raw class tokens, (n, d)."""
        vectors = list(self._pool.map(self._describe, images))
        return np.array(vectors, np.float32).reshape(len(images), self._network.width)

    def encode(self, images: Sequence[Image.Image]) -> list[EncodedFrame]:
        return list(self._pool.map(self._encode, images))

    def _describe(self, image: Image.Image) -> Floats:
        return self._network.tokens(self._scale(image, self.settings.frame_px)).vector

    def _encode(self, image: Image.Image) -> EncodedFrame:
        picture = self._scale(image, self.settings.region_px)
        tokens = self._network.tokens(picture)
        patches = tokens.patches.reshape(-1, self._network.width)
        steps = np.abs(patches).max(axis=0) / 127 + 1e-9
        return EncodedFrame(
            vector=tokens.vector,
            patch_levels=(patches / steps).round().astype(np.int8),
            patch_steps=steps,
            attention=tokens.attention / tokens.attention.sum(),
            regions=find_regions(picture, tokens.patches, tokens.keys),
        )

    def _scale(self, image: Image.Image, side_px: int) -> Image.Image:
        patch_px = self._network.patch_px
        columns, rows = fit_area(image.size, side_px // patch_px)
        size = (columns * patch_px, rows * patch_px)
        drafted = image.draft("RGB", (size[0] * _SPARE_DETAIL, size[1] * _SPARE_DETAIL))
        box = drafted[1] if drafted else None
        colour = image if image.mode == "RGB" else image.convert("RGB")
        return colour.resize(size, Image.Resampling.BICUBIC, box, reducing_gap=_SPARE_DETAIL)
