"""A model that stands apart from its project."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from nearplane.active.arrays import Floats, Ints, unit_length
from nearplane.errors import ConflictError
from nearplane.vision.settings import BackboneSettings

FORMAT = 1


class CardLabel(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    name: str
    threshold: float


class Card(BaseModel):
    """All that is not an array."""

    format: int = FORMAT
    project: str
    model_version: int
    answers: int
    unit: Literal["region", "frame"]
    labels: list[CardLabel]  # Those that have been learnt, in the order of the weights.
    backbone: BackboneSettings | None  # None if it was trained on the user's own vectors.
    backbone_sha256: str | None
    vsns: list[int]  # The last one finds the regions of new pictures. A frame project has none.


@dataclass(frozen=True, eq=False)
class PortableModel:
    card: Card
    centre: Floats  # (d,)
    w: Floats  # (labels, d)
    b: Floats  # (labels,)
    vsns: dict[int, bytes]
    # A frame keeps the regions that the VSN of its day found, and the service scores those.
    earlier_frames: Ints  # (frames,) the `frame_key` of each that an earlier VSN saw
    earlier_vsns: Ints  # (frames,)

    def scores(self, raw_rows: Floats) -> Floats:
        """(labels, rows), with the rows rounded twice to half precision, as the pool's are."""
        rows = unit_length(raw_rows.astype(np.float16).astype(np.float32) - self.centre)
        scores: Floats = self.w @ rows.astype(np.float16).astype(np.float64).T + self.b[:, None]
        return scores.astype(np.float32)

    def backbone(self) -> BackboneSettings:
        if self.card.backbone is None:
            raise ConflictError(
                "This model was trained on your own vectors, so nearplane cannot describe a "
                "picture for it. Apply the exported weights to the picture's vector."
            )
        return self.card.backbone

    def vsn_for(self, key: int) -> int | None:
        return self._earlier.get(key, self.card.vsns[-1]) if self.card.vsns else None

    @cached_property
    def _earlier(self) -> dict[int, int]:
        return dict(zip(self.earlier_frames.tolist(), self.earlier_vsns.tolist(), strict=True))


def frame_key(file_digest: str, index_in_source: int) -> int:
    digest = hashlib.sha256(f"{file_digest}/{index_in_source}".encode()).digest()
    return int.from_bytes(digest[:8], signed=True)
