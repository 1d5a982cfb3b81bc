"""A frame's verdict, as the numerics see it."""

from dataclasses import dataclass
from typing import Literal

from nearplane.active.arrays import Floats
from nearplane.active.audit import AuditDraw

Role = Literal["train", "audit", "test"]

MATCH_IOU = 0.5  # A candidate region that overlaps an object this well has found it.


@dataclass(frozen=True, eq=False, slots=True)
class JudgedObject:
    """The arrays are None in a frame project, and for an object with neither mask nor box."""

    label_id: int
    importance: int | None = None
    vector: Floats | None = None  # (d,) raw: the object's own mask, described as a row is
    iou: Floats | None = None  # (rows,) with each of the frame's candidate regions
    inside: Floats | None = None  # (rows,) the share of each candidate that lies in the object

    def is_positive(self, importance_label: int | None) -> bool:
        return self.label_id != importance_label or self.importance != 0


@dataclass(frozen=True, eq=False, slots=True)
class Judgement:
    frame_id: int
    asked: frozenset[int]  # It says nothing of other labels.
    objects: tuple[JudgedObject, ...] = ()
    row_iou: Floats | None = None  # (rows, rows); only audit and test frames need it
    role: Role = "train"
    draw: AuditDraw | None = None
    is_tracked: bool = False  # Its masks were carried over from a frame nearby.

    def positives(self, label_id: int, importance_label: int | None) -> list[JudgedObject]:
        return [
            judged
            for judged in self.objects
            if judged.label_id == label_id and judged.is_positive(importance_label)
        ]
