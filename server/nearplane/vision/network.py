"""Runs DINOv2 on one picture."""

import json
import math
from functools import lru_cache
from typing import NamedTuple

import torch
from PIL import Image
from safetensors import safe_open

from nearplane.errors import InvalidInputError
from nearplane.vision.arrays import Floats
from nearplane.vision.runners import load_runners
from nearplane.vision.weights import find_model, to_pixels


class Tokens(NamedTuple):
    vector: Floats  # (d,): the class token
    patches: Floats  # (rows, columns, d)
    keys: Floats  # (rows, columns, d): the last layer's, which tell objects apart better
    attention: Floats  # (rows, columns): where the class token looks in the last layer


class Network:
    """Safe to call from several threads; each call uses one."""

    def __init__(self, model: str) -> None:
        folder = find_model(model)
        config = json.loads((folder / "config.json").read_text())
        if config.get("model_type") != "dinov2":
            raise InvalidInputError(f"{model} is not a DINOv2 model")
        self.width: int = config["hidden_size"]
        self.patch_px: int = config["patch_size"]
        with safe_open(folder / "model.safetensors", "pt") as weights:
            positions = weights.get_tensor("embeddings.position_embeddings")
        self._trained_positions = positions[0].float()
        self._positions = lru_cache(maxsize=32)(self._resize_positions)
        self._run = load_runners(folder, "dino_graph", {"whole": 1})["whole"]

    def tokens(self, picture: Image.Image) -> Tokens:
        """The picture's sides are multiples of `patch_px`."""
        grid = (picture.height // self.patch_px, picture.width // self.patch_px)
        inputs = {"pixels": to_pixels(picture), "positions": self._positions(grid)}
        tokens, keys, attention = self._run(inputs)
        patches, keys = tokens[1:].reshape(*grid, -1), keys[1:].reshape(*grid, -1)
        return Tokens(tokens[0].copy(), patches, keys, attention[1:].reshape(grid))

    def _resize_positions(self, grid: tuple[int, int]) -> Floats:
        """The model would do this for each picture, and spend a third of its time on it."""
        first, rest = self._trained_positions[:1], self._trained_positions[1:]
        side = math.isqrt(len(rest))
        square = rest.T.reshape(1, -1, side, side)
        resized = torch.nn.functional.interpolate(square, grid, mode="bicubic")
        return torch.cat([first, resized[0].flatten(1).T]).numpy()
