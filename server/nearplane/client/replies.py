"""The parts of the server's replies that scripts use. Fields that are not named are ignored."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from nearplane import masks

Mask = NDArray[np.bool_]
Unit = Literal["region", "frame"]


class Reply(BaseModel):
    model_config = ConfigDict(frozen=True)


class Rle(Reply):
    size: list[int]
    counts: str

    def decode(self) -> Mask:
        """(height, width)"""
        return np.ascontiguousarray(masks.decode({"size": self.size, "counts": self.counts}))


class Counts(Reply):
    frames: int
    ready: int
    labeled: int
    failed: int


class Remark(Reply):
    reason: str
    count: int
    examples: list[str]


class ImportReport(Reply):
    format: str
    listed: int
    matched: int
    empty: int
    unchanged: int
    objects: int
    new_labels: list[str]
    unmatched: list[Remark]
    notes: list[Remark]


class Status(Reply):
    id: int
    name: str
    unit: Unit
    labels: list[str]
    counts: Counts
    answers: int
    importing: bool
    training: bool
    paused: bool
    model_version: int
    evaluated_version: int
    learning_error: str | None


class Frame(Reply):
    id: int | None = None  # None for a picture that is not in the pool.
    name: str
    width: int
    height: int
    time_s: float | None


class Prediction(Reply):
    """The model's word, never a person's."""

    frame: Frame
    label: str
    model_version: int
    score: float
    chosen: bool
    rle: Rle | None = Field(alias="mask", repr=False)

    @property
    def mask(self) -> Mask | None:
        return self.rle.decode() if self.rle else None


class CurvePoint(Reply):
    model_version: int
    answers: int
    labeling_s: float
    average_precision: float | None
    low: float | None
    high: float | None
    test_average_precision: float | None


class Advice(Reply):
    stop: bool
    message: str


class Curve(Reply):
    points: list[CurvePoint]
    measured_labels: list[str]
    advice: Advice | None
