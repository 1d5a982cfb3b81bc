"""Runs SAM 2.1 (Ravi et al., "SAM 2: Segment Anything in Images and Videos", 2024)."""

import json
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnxruntime
from PIL import Image

from nearplane.errors import InvalidInputError
from nearplane.vision.arrays import Floats
from nearplane.vision.fields import Box, Field
from nearplane.vision.prompts import Click
from nearplane.vision.weights import converted, find_model, to_pixels

# At 768 px SAM needs no more clicks than at its own 1024 px, and takes a third of the time.
WHOLE_PX, ZOOM_PX = 768, 512
_BOX_CORNERS = (2, 3)  # SAM's kinds of point, after 0 to exclude and 1 to include.

Runner = Callable[[dict[str, Any]], list[Floats]]


@dataclass(frozen=True, eq=False)
class View:
    """A frame or a part of it, encoded."""

    box: Box
    side: int
    embedding: Sequence[Floats]

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.embedding)

    @property
    def cells(self) -> int:
        """Along each side of its masks."""
        return self.side // 4


class Guess(NamedTuple):
    field: Field
    likely_iou: float


class Sam:
    """Safe to call from several threads."""

    def __init__(self, model: str, threads: int, device: str = "cpu") -> None:
        self.folder = find_model(model)
        kind = json.loads((self.folder / "config.json").read_text()).get("model_type", "")
        if not kind.startswith("sam2"):
            raise InvalidInputError(f"{model} is not a SAM 2 model")
        self._decoding = threading.Semaphore(threads + 1)  # More would only take memory.
        self._runners = {
            (part, side): (
                int8_runner(self.folder, part, side, threads if part == "encoder" else 1)
                if device == "cpu"
                else torch_runner(self.folder, part, side, device)
            )
            for side in (WHOLE_PX, ZOOM_PX)
            for part in ("encoder", "decoder")
        }

    def encode(self, picture: Image.Image, box: Box, side: int) -> View:
        """A JPEG that is not yet loaded is decoded no larger than needed."""
        width, height = picture.size
        picture.draft("RGB", (int(width * side / box.width), int(height * side / box.height)))
        scale = (picture.width / width, picture.height / height)
        part = tuple(np.multiply(box, scale * 2).clip(max=picture.size * 2))
        square = picture.convert("RGB").resize((side, side), Image.Resampling.BICUBIC, part)
        return View(box, side, self._runners["encoder", side]({"pixels": to_pixels(square)}))

    def decode(
        self, view: View, clicks: Sequence[Click], box: Box | None, earlier: Field | None
    ) -> list[Guess]:
        """SAM's mask for a clear prompt, then its guesses at a whole, a detail and a part."""
        points = [(x, y, int(include)) for x, y, include in clicks if view.box.holds(x, y)]
        if box:
            points = [(*box[:2], _BOX_CORNERS[0]), (*box[2:], _BOX_CORNERS[1]), *points]
        table = np.array(points, np.float32).reshape(-1, 3)
        places = (table[:, :2] - view.box[:2]) / (view.box.width, view.box.height)
        cells = view.cells
        inputs = {
            **dict(zip(("embedding", "fine", "middle"), view.embedding, strict=True)),
            "places": places.clip(0, 1).astype(np.float32),
            "kinds": table[:, 2].astype(np.int64),
            "logits": (
                earlier.over(view.box, cells).logits
                if earlier
                else np.zeros((cells, cells), np.float32)
            ),
            "has_logits": np.array([earlier is not None], np.float32),
        }
        with self._decoding:
            masks, likely_ious = self._runners["decoder", view.side](inputs)
        return list(map(Guess, (Field(view.box, mask) for mask in masks), likely_ious.tolist()))


def int8_runner(folder: Path, part: str, side: int, threads: int) -> Runner:
    def convert() -> bytes:
        from nearplane.vision import sam_graphs  # transformers takes seconds to import.

        if part == "encoder":
            return sam_graphs.convert_encoder(folder, side)
        return sam_graphs.convert_decoder(folder, side)

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # With an arena and a plan of memory each, the four graphs would keep 450 MB more.
    _share_one_arena()
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.enable_mem_pattern = False
    model = converted(folder, "sam_graphs", f"{part} {side}", convert)
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    # Outputs are kept for long, and would break the arena up.
    return lambda inputs: [output.copy() for output in session.run(None, inputs)]


@cache
def _share_one_arena() -> None:
    arena, usual = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, onnxruntime.OrtMemType.DEFAULT
    memory = onnxruntime.OrtMemoryInfo("Cpu", arena, 0, usual)
    onnxruntime.create_and_register_allocator(memory, onnxruntime.OrtArenaCfg({}))


def torch_runner(folder: Path, part: str, side: int, device: str) -> Runner:
    import torch

    from nearplane.vision.sam_graphs import Decoder, Encoder, load_sam

    graph = (Encoder if part == "encoder" else Decoder)(load_sam(folder), side).to(device)

    @torch.inference_mode()
    def run(inputs: dict[str, Any]) -> list[Floats]:
        tensors = {name: torch.tensor(array, device=device) for name, array in inputs.items()}
        return [output.cpu().numpy() for output in graph(**tensors)]

    return run
