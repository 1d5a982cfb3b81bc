from datetime import datetime
from typing import Literal

from pydantic import Field

from nearplane.labeling.schemas import LabeledObject, LabelName, Mask
from nearplane.media.discovery import MediaKind
from nearplane.media.schemas import FrameView
from nearplane.web.common import Body, Id, Page, View

FrameState = Literal[
    "unlabeled",
    "labeled",
    "positive",
    "empty",
    "disputed",
    "waiting",
    "reviewed",
    "gold",
    "skipped",
]
Reason = Literal["boundary", "coverage", "opinion", "queued", "audit", "test", "gold", "review"]


class GalleryFilter(Body):
    state: FrameState | None = None
    label: LabelName | None = Field(None, description="What `positive`, `empty` and scores mean")
    person: Id | None = Field(None, description="Frames that this user answered")
    source: Id | None = Field(None, description="Frames of this video or image")
    min_score: float | None = None
    max_score: float | None = None
    order: Literal["id", "highest", "lowest", "boundary"] = "id"
    similar_to: Id | None = Field(None, description="The frames most like this one, in that order")
    snapshot: str | None = Field(
        None, max_length=64, description="Pages with the same text keep one order"
    )


class GalleryQuery(GalleryFilter):
    cursor: str | None = Field(
        None,
        pattern=r"^[0-9]{0,9}(\.[0-9a-f]{16})?$",
        description="The `next_cursor` of the page before, or how many frames to pass over",
    )
    limit: int = Field(100, ge=1, le=1000)


class GalleryItem(View):
    frame: FrameView
    source_id: int
    state: Literal["unlabeled", "labeled", "disputed", "reviewed", "gold"]
    objects: list[LabeledObject] = Field(description="The verdict's")
    score: float | None
    predicted_mask: Mask | None = Field(description="If it has no verdict and scores above 0")


class Gallery(Page[GalleryItem]):
    total: int


class SourceView(View):
    id: int
    name: str
    kind: MediaKind
    frames: int
    labeled: int


class OpenLease(View):
    task_id: int
    frame: FrameView
    person: str
    reason: Reason
    score: float | None = Field(description="Of its row nearest the boundary, which lies at 0")
    created_at: datetime


class Leases(Page[OpenLease]):
    total: int


class Version(View):
    version: int
    answers: int
    labeling_s: float
    average_precision: float | None
    created_at: datetime


class Removed(View):
    frames: int
    answers: int
