from datetime import datetime
from typing import Annotated

from pydantic import Field

from nearplane.media.schemas import ImportProgress
from nearplane.names import Name
from nearplane.projects.tables import Hashing, Unit
from nearplane.settings import MAX_LEASE_S
from nearplane.web.common import Body, View

MAX_LABELS = 2000
LeaseSeconds = Annotated[float, Field(gt=0, le=MAX_LEASE_S)]


class NewProject(Body):
    name: Name
    labels: list[Name] = Field(
        [], max_length=MAX_LABELS, description="With none, the project has one: `important`"
    )
    unit: Unit = Field("region", description="`region`: people draw masks. `frame`: yes or no")
    hashing: Hashing = Field("fitted", description="How the index's hash functions are chosen")
    lease_s: LeaseSeconds | None = None


class ProjectChange(Body):
    name: Name | None = None
    lease_s: LeaseSeconds | None = None


class NewLabels(Body):
    names: list[Name] = Field(min_length=1, max_length=MAX_LABELS)


class Counts(View):
    frames: int
    ready: int = Field(description="Frames that can be served, labelled ones included")
    labeled: int = Field(description="Frames with an answer, also an empty one")
    failed: int = Field(description="Files that could not be read")


class ProjectView(View):
    id: int
    name: str
    unit: Unit
    hashing: Hashing
    labels: list[str] = Field(description="In the order of their creation")
    lease_s: float
    counts: Counts
    importing: bool = Field(description="True until every frame can be served")
    import_progress: ImportProgress | None = Field(description="Of all unfinished imports")
    answers: int
    labeling_s: float
    test_frames: int
    model_version: int = Field(description="0 before the first model")
    training: bool = Field(description="True until the model has seen every answer")
    evaluated_version: int = Field(description="The curve is final up to this model version")
    learning_error: str | None = Field(description="Why training fails, while it does")
    created_at: datetime
