"""One version of a project's classifiers."""

import io
from dataclasses import dataclass
from typing import Self

import numpy as np

from nearplane.active.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Hyperplane:
    """Scores a centred, unit-length row x as w.x + b. Above 0 is positive."""

    w: Floats
    b: float
    positives: int = 1  # How many positive frames trained it.
    support: int = 0  # A checksum of the examples that hold it in place.


@dataclass(frozen=True, eq=False)
class Model:
    hyperplanes: dict[int, Hyperplane]  # By label id. A label not yet learnt has none.
    centre: Floats  # Of the pool it was trained on, so that it can be scored on a later one.
    trained_frames: Ints  # The ids of the frames whose answers it has learnt from.
    held_out: Ints  # The ids of answered frames left out as near-duplicates of audit or test ones.

    def to_bytes(self) -> bytes:
        planes = self.hyperplanes.values()
        buffer = io.BytesIO()
        np.savez(
            buffer,
            label_ids=np.array(list(self.hyperplanes), np.int64),
            w=np.array([plane.w for plane in planes], np.float32),
            b=np.array([plane.b for plane in planes], np.float64),
            positives=np.array([plane.positives for plane in planes], np.int64),
            support=np.array([plane.support for plane in planes], np.uint64),
            centre=self.centre,
            trained_frames=self.trained_frames,
            held_out=self.held_out,
        )
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data)) as stored:
            columns = (stored[name] for name in ("label_ids", "w", "b", "positives", "support"))
            planes = {
                int(label_id): Hyperplane(w, float(b), int(positives), int(support))
                for label_id, w, b, positives, support in zip(*columns, strict=True)
            }
            return cls(planes, stored["centre"], stored["trained_frames"], stored["held_out"])
