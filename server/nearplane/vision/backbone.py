"""DINOv2, frozen: pictures in, vectors out."""

from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image
from transformers import Dinov2Model
from transformers.utils import logging

from nearplane.errors import UnavailableError
from nearplane.vision.arrays import Floats, fit_area
from nearplane.vision.frames import EncodedFrame
from nearplane.vision.regions import find_regions
from nearplane.vision.settings import BackboneSettings

__all__ = ["Backbone", "EncodedFrame"]

_PATCH_PX = 14
_IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
_IMAGENET_STD = np.array([0.229, 0.224, 0.225], np.float32) * 255


class Backbone:
    def __init__(self, settings: BackboneSettings, threads: int) -> None:
        torch.set_num_threads(threads)
        logging.disable_progress_bar()
        self.settings = settings
        try:
            self._model = Dinov2Model.from_pretrained(settings.model, local_files_only=True)
        except OSError:
            try:
                self._model = Dinov2Model.from_pretrained(settings.model)
            except OSError as error:
                raise UnavailableError(
                    f"The model {settings.model} cannot be downloaded: connect this machine "
                    "to huggingface.co once, or name a local folder that holds the model"
                ) from error

    def describe_frames(self, images: Sequence[Image.Image]) -> Floats:
        """Raw class tokens, (n, d)."""
        vectors = [self._tokens(image, self.settings.frame_px)[0] for image in images]
        return np.array(vectors, np.float32).reshape(len(images), self._model.config.hidden_size)

    def encode(self, images: Sequence[Image.Image]) -> list[EncodedFrame]:
        tokens = (self._tokens(image, self.settings.region_px) for image in images)
        return [
            EncodedFrame(vector, patches.astype(np.float16), find_regions(patches))
            for vector, patches in tokens
        ]

    def _tokens(self, image: Image.Image, side_px: int) -> tuple[Floats, Floats]:
        columns, rows = fit_area(image.size, side_px // _PATCH_PX)
        size = (columns * _PATCH_PX, rows * _PATCH_PX)
        scaled = image.resize(size, Image.Resampling.BICUBIC, reducing_gap=2)
        pixels = torch.from_numpy((np.asarray(scaled) - _IMAGENET_MEAN) / _IMAGENET_STD)
        with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16):
            tokens = self._model(pixels.permute(2, 0, 1)[None]).last_hidden_state[0].float().numpy()
        return tokens[0].copy(), tokens[1:].reshape(rows, columns, -1)
