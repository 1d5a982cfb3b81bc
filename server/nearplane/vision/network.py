"""Runs DINOv2 on one picture: as int8 in ONNX Runtime on a CPU, and in torch on a GPU."""

import tempfile
import warnings
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
import torch
import transformers
from onnxruntime.quantization import quant_pre_process, quantize_dynamic
from PIL import Image
from torch import Tensor, nn

from nearplane.errors import UnavailableError
from nearplane.vision.arrays import Floats

_IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
_IMAGENET_STD = np.array([0.229, 0.224, 0.225], np.float32) * 255

Runner = Callable[[Floats, Floats], list[Floats]]


class Tokens(NamedTuple):
    vector: Floats  # (d,): the class token
    patches: Floats  # (rows, columns, d)
    attention: Floats  # (rows, columns): where the class token looks in the last layer


class Network:
    """Safe to call from several threads; each call uses one."""

    def __init__(self, name: str) -> None:
        model = load_model(name)
        self.width: int = model.config.hidden_size
        self.patch_px: int = model.config.patch_size
        self._embeddings = model.embeddings
        self._positions = lru_cache(maxsize=32)(self._positions_for)
        if torch.cuda.is_available():
            self._run = torch_runner(model, "cuda")
        else:
            self._run = int8_runner(model)

    def tokens(self, picture: Image.Image) -> Tokens:
        """The picture's sides are multiples of `patch_px`."""
        pixels = (np.asarray(picture) - _IMAGENET_MEAN) / _IMAGENET_STD
        pixels = np.ascontiguousarray(pixels.transpose(2, 0, 1)[None])
        tokens, attention = self._run(pixels, self._positions(*picture.size))
        grid = (picture.height // self.patch_px, picture.width // self.patch_px)
        return Tokens(tokens[0].copy(), tokens[1:].reshape(*grid, -1), attention.reshape(grid))

    @torch.no_grad()
    def _positions_for(self, width: int, height: int) -> Floats:
        like = torch.empty(1, 0, self.width)
        positions: Floats = (
            self._embeddings.interpolate_pos_encoding(like, height, width).cpu().numpy()
        )
        return positions


def load_model(name: str) -> transformers.Dinov2Model:
    """From a folder or the cache if it is there, so that only a first start needs the hub."""
    transformers.logging.disable_progress_bar()
    for local_files_only in (True, False):
        try:
            model: transformers.Dinov2Model = transformers.Dinov2Model.from_pretrained(
                name,
                local_files_only=local_files_only,
                attn_implementation="eager",  # The others do not return the attention.
                dtype=torch.float32,
            )
        except (OSError, ValueError) as error:
            cause = error
        else:
            return model
    raise UnavailableError(
        f"The model {name} is not on this machine and cannot be downloaded. Connect to "
        "huggingface.co once, or give the path of a folder that holds the model"
    ) from cause


class _Graph(nn.Module):
    """The model with its position embeddings as an input: resizing them on each call is slow."""

    def __init__(self, model: transformers.Dinov2Model) -> None:
        super().__init__()
        self.model = model

    def forward(self, pixels: Tensor, positions: Tensor) -> tuple[Tensor, Tensor]:
        embeddings = self.model.embeddings
        tokens = torch.cat([embeddings.cls_token, embeddings.patch_embeddings(pixels)], dim=1)
        encoded = self.model.encoder(tokens + positions, output_attentions=True)
        attention = encoded.attentions[-1][0, :, 0, 1:].mean(dim=0)
        return self.model.layernorm(encoded.last_hidden_state)[0], attention


def torch_runner(model: transformers.Dinov2Model, device: str) -> Runner:
    graph = _Graph(model).to(device)

    @torch.inference_mode()
    def run(pixels: Floats, positions: Floats) -> list[Floats]:
        outputs = graph(torch.from_numpy(pixels).to(device), torch.from_numpy(positions).to(device))
        return [output.cpu().numpy() for output in outputs]

    return run


def int8_runner(model: transformers.Dinov2Model) -> Runner:
    """Converts the model, which takes a few seconds."""
    side = 2 * model.config.patch_size
    example = (torch.zeros(1, 3, side, side), torch.zeros(1, 5, model.config.hidden_size))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        exact, quantised = Path(folder, "float32.onnx"), Path(folder, "int8.onnx")
        torch.onnx.export(
            _Graph(model).eval(),
            example,
            exact,
            input_names=["pixels", "positions"],
            dynamic_axes={"pixels": {2: "height", 3: "width"}, "positions": {1: "tokens"}},
            opset_version=20,
            dynamo=False,
        )
        quant_pre_process(exact, exact, skip_optimization=True, skip_symbolic_shape=True)
        # Weights get 7 bits, since 8 overflow on CPUs without VNNI instructions.
        quantize_dynamic(exact, quantised, ["MatMul"], per_channel=True, reduce_range=True)
        session = onnxruntime.InferenceSession(quantised, options, ["CPUExecutionProvider"])
    return lambda pixels, positions: session.run(None, {"pixels": pixels, "positions": positions})
