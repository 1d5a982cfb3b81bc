"""One version of a project's classifiers."""

import io
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from nearplane.active.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Hyperplane:
    """Scores a centred, unit-length row x as w.x + b. Above 0 is positive."""

    w: Floats
    b: float
    positives: int = 1  # How many positive frames trained it.
    support: int = 0  # A checksum of the examples that hold it in place.
    c: float = 0.0  # The SVM's regularisation.
    tuned_on: int = 0  # How many examples there were when that was chosen.


_COLUMNS = {
    "w": np.float32,
    "b": np.float64,
    "positives": np.int64,
    "support": np.uint64,
    "c": np.float64,
    "tuned_on": np.int64,
}


@dataclass(frozen=True, eq=False)
class Model:
    hyperplanes: dict[int, Hyperplane]  # By label id. A label not yet learnt has none.
    centre: Floats  # Of the pool it was trained on, so that it can be scored on a later one.
    trained_frames: Ints  # The ids of the frames whose answers it has learnt from.
    held_out: Ints  # The ids of answered frames left out as near-duplicates of audit or test ones.

    def to_bytes(self) -> bytes:
        columns: dict[str, Any] = {
            name: np.array([getattr(plane, name) for plane in self.hyperplanes.values()], kind)
            for name, kind in _COLUMNS.items()
        }
        buffer = io.BytesIO()
        np.savez(
            buffer,
            label_ids=np.array(list(self.hyperplanes), np.int64),
            centre=self.centre,
            trained_frames=self.trained_frames,
            held_out=self.held_out,
            **columns,
        )
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data)) as stored:
            numbers = [stored[name].tolist() for name in _COLUMNS if name != "w"]
            planes = map(Hyperplane, stored["w"], *numbers, strict=True)
            by_label = dict(zip(stored["label_ids"].tolist(), planes, strict=True))
            return cls(by_label, stored["centre"], stored["trained_frames"], stored["held_out"])
