"""Runs DINOv2 on one picture: as int8 in ONNX Runtime on a CPU, and in torch on a GPU."""

import contextlib
import hashlib
import json
import math
import os
import uuid
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import huggingface_hub
import numpy as np
import onnxruntime
import torch
from huggingface_hub import hf_hub_download
from huggingface_hub.utils.tqdm import disable_progress_bars
from PIL import Image
from safetensors import safe_open

from nearplane.errors import InvalidInputError, UnavailableError
from nearplane.vision.arrays import Floats

_MODEL_FILES = ("config.json", "model.safetensors")
_IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
_IMAGENET_STD = np.array([0.229, 0.224, 0.225], np.float32) * 255

Runner = Callable[[Floats, Floats], list[Floats]]


class Tokens(NamedTuple):
    vector: Floats  # (d,): the class token
    patches: Floats  # (rows, columns, d)
    keys: Floats  # (rows, columns, d): the last layer's, which tell objects apart better
    attention: Floats  # (rows, columns): where the class token looks in the last layer


class Network:
    """Safe to call from several threads; each call uses one."""

    def __init__(self, model: str, device: str | None = None) -> None:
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
        device = device or ("cuda" if torch.cuda.is_available() else "cpu")
        self._run = int8_runner(folder) if device == "cpu" else torch_runner(folder, device)

    def tokens(self, picture: Image.Image) -> Tokens:
        """The picture's sides are multiples of `patch_px`."""
        grid = (picture.height // self.patch_px, picture.width // self.patch_px)
        tokens, keys, attention = self._run(to_pixels(picture), self._positions(grid))
        patches, keys = tokens[1:].reshape(*grid, -1), keys[1:].reshape(*grid, -1)
        return Tokens(tokens[0].copy(), patches, keys, attention[1:].reshape(grid))

    def _resize_positions(self, grid: tuple[int, int]) -> Floats:
        """The model would do this for each picture, and spend a third of its time on it."""
        first, rest = self._trained_positions[:1], self._trained_positions[1:]
        side = math.isqrt(len(rest))
        square = rest.T.reshape(1, -1, side, side)
        resized = torch.nn.functional.interpolate(square, grid, mode="bicubic")
        return torch.cat([first, resized[0].flatten(1).T]).numpy()


def to_pixels(picture: Image.Image) -> Floats:
    """(1, 3, height, width), scaled as DINOv2 was trained."""
    pixels = (np.asarray(picture) - _IMAGENET_MEAN) / _IMAGENET_STD
    return np.ascontiguousarray(pixels.transpose(2, 0, 1)[None])


def find_model(model: str) -> Path:
    """The folder with the model's files. The hub is asked only for what the cache lacks."""
    if Path(model).is_dir():
        if missing := [name for name in _MODEL_FILES if not Path(model, name).is_file()]:
            raise UnavailableError(f"The model folder {model} lacks {' and '.join(missing)}")
        return Path(model)
    disable_progress_bars()
    try:
        for name in _MODEL_FILES:
            cached = huggingface_hub.try_to_load_from_cache(model, name)
            path = cached if isinstance(cached, str) else hf_hub_download(model, name)
    except Exception as error:  # The hub's client, and the HTTP library under it, raise many types.
        raise UnavailableError(
            f"The model {model} is not on this machine and cannot be downloaded. Connect to "
            "huggingface.co once, or give the path of a folder that holds the model"
        ) from error
    return Path(path).parent


def torch_runner(folder: Path, device: str) -> Runner:
    from nearplane.vision.conversion import Graph  # transformers takes seconds to import.

    graph = Graph(folder).to(device)

    @torch.inference_mode()
    def run(pixels: Floats, positions: Floats) -> list[Floats]:
        outputs = graph(torch.from_numpy(pixels).to(device), torch.from_numpy(positions).to(device))
        return [output.cpu().numpy() for output in outputs]

    return run


def int8_runner(folder: Path) -> Runner:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(int8_model(folder), options, ["CPUExecutionProvider"])
    return lambda pixels, positions: session.run(None, {"pixels": pixels, "positions": positions})


def int8_model(folder: Path) -> bytes:
    """Converting takes seconds, so the result is kept beside the hub's cache."""
    weights = (folder / "model.safetensors").resolve()
    recipe = Path(__file__).with_name("conversion.py").read_text()
    identity = (weights, weights.stat().st_mtime_ns, onnxruntime.__version__, recipe)
    name = hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
    cached = Path(huggingface_hub.constants.HF_ASSETS_CACHE, "nearplane", f"{name}.onnx")
    with contextlib.suppress(OSError):
        return cached.read_bytes()

    from nearplane.vision.conversion import convert  # transformers takes seconds to import.

    converted = convert(folder)
    with contextlib.suppress(OSError):  # A read-only cache only makes the next start slower.
        cached.parent.mkdir(parents=True, exist_ok=True)
        partial = cached.with_suffix(f".{uuid.uuid4().hex}")
        with partial.open("wb") as file:
            file.write(converted)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(cached)
    return converted
