"""Runs SAM 2.1 (Ravi et al., "SAM 2: Segment Anything in Images and Videos", 2024)."""

import json
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image

from nearplane.errors import InvalidInputError
from nearplane.vision.arrays import Floats
from nearplane.vision.fields import Box, Field
from nearplane.vision.prompts import Click
from nearplane.vision.runners import load_runners
from nearplane.vision.weights import find_model, to_pixels

# At 768 px SAM needs no more clicks than at its own 1024 px, and takes a third of the time.
WHOLE_PX, ZOOM_PX = 768, 512
_BOX_CORNERS = (2, 3)  # SAM's kinds of point, after 0 to exclude and 1 to include.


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
    def inputs(self) -> dict[str, Floats]:
        return dict(zip(("embedding", "fine", "middle"), self.embedding, strict=True))

    @property
    def cells(self) -> int:
        """Along each side of its masks."""
        return self.side // 4


class Guess(NamedTuple):
    field: Field
    likely_iou: float


class Sam:
    """Safe to call from several threads."""

    def __init__(self, model: str, threads: int) -> None:
        self.folder = find_model(model)
        kind = json.loads((self.folder / "config.json").read_text()).get("model_type", "")
        if not kind.startswith("sam2"):
            raise InvalidInputError(f"{model} is not a SAM 2 model")
        self._decoding = threading.Semaphore(threads + 1)  # More would only take memory.
        parts = {f"encoder{side}": threads for side in (WHOLE_PX, ZOOM_PX)}
        parts |= {f"decoder{side}": 1 for side in (WHOLE_PX, ZOOM_PX)}
        self._runners = load_runners(self.folder, "sam_graphs", parts)

    def encode(self, picture: Image.Image, box: Box, side: int) -> View:
        """A JPEG that is not yet loaded is decoded no larger than needed."""
        width, height = picture.size
        picture.draft("RGB", (int(width * side / box.width), int(height * side / box.height)))
        scale = (picture.width / width, picture.height / height)
        part = tuple(np.multiply(box, scale * 2).clip(max=picture.size * 2))
        square = picture.convert("RGB").resize((side, side), Image.Resampling.BICUBIC, part)
        return View(box, side, self._runners[f"encoder{side}"]({"pixels": to_pixels(square)}))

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
            **view.inputs,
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
            masks, likely_ious = self._runners[f"decoder{view.side}"](inputs)
        fields = (Field(view.box, mask) for mask in masks)
        return list(map(Guess, fields, likely_ious.tolist(), strict=True))
