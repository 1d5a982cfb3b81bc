from typing import Any, Literal

from sqlalchemy import ForeignKey, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from nearplane.database import Counter, Key, Now, ProjectKey, Table

Unit = Literal["region", "frame"]
Hashing = Literal["fitted", "textbook"]


class Project(Table):
    """Writers lock this row first, so its counters and sequence follow the order of commits."""

    __tablename__ = "projects"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[Key]
    name: Mapped[str]
    name_key: Mapped[str] = mapped_column(unique=True)
    unit: Mapped[Unit] = mapped_column(String)
    hashing: Mapped[Hashing] = mapped_column(String)
    backbone: Mapped[dict[str, Any]]  # Fixed at creation: vectors of two backbones never mix.
    backbone_digest: Mapped[str | None]  # Its weights' SHA-256: a name can come to mean others.
    # Set if the user's own vectors stand in for the backbone's: their length, and a factor on them.
    vector_size: Mapped[int | None]
    vector_scale: Mapped[float | None]
    lease_s: Mapped[float]
    served_path: Mapped[str | None]  # The path that `nearplane serve` named it after.
    created_at: Mapped[Now]

    overlap: Mapped[int] = mapped_column(default=1)
    adaptive_overlap: Mapped[bool] = mapped_column(default=False)
    gold_share: Mapped[float] = mapped_column(default=0.1)
    qualifying_frames: Mapped[int] = mapped_column(default=0)
    pass_mark: Mapped[float] = mapped_column(default=0.7)
    hourly_rate: Mapped[float | None]
    currency: Mapped[str] = mapped_column(default="USD")
    budget: Mapped[float | None]
    answer_budget: Mapped[int | None]

    frame_count: Mapped[Counter]
    removed_count: Mapped[Counter]  # Frames, ever.
    described_count: Mapped[Counter]
    labeled_count: Mapped[Counter]
    test_frame_count: Mapped[Counter]
    answer_count: Mapped[Counter]
    labeling_ms: Mapped[Counter]
    selection_s: Mapped[float] = mapped_column(default=0.0)
    training_s: Mapped[float] = mapped_column(default=0.0)

    # What is published. Processes compare these with what they have loaded.
    generation_id: Mapped[int | None]
    last_segment_id: Mapped[Counter]
    model_version: Mapped[Counter]

    # Training is due while trained_sequence is behind, and likewise re-evaluation.
    verdict_sequence: Mapped[Counter]
    trained_sequence: Mapped[Counter]
    evaluated_version: Mapped[Counter]
    learning_error: Mapped[str | None]

    # People's skills are estimated again while weighed_sequence is behind.
    weighed_sequence: Mapped[Counter]
    yes_share: Mapped[float] = mapped_column(default=0.5)

    def cost_of(self, active_ms: float) -> float | None:
        return None if self.hourly_rate is None else self.hourly_rate * active_ms / 3_600_000

    @property
    def paused(self) -> bool:
        """Whether a budget is used up."""
        spent = (self.cost_of(self.labeling_ms) or 0, self.answer_count)
        limits = zip(spent, (self.budget, self.answer_budget), strict=True)
        return any(limit is not None and used >= limit for used, limit in limits)


class Label(Table):
    __tablename__ = "labels"
    __table_args__ = (UniqueConstraint("project_id", "name_key"), {"sqlite_autoincrement": True})

    id: Mapped[Key]
    project_id: Mapped[ProjectKey]
    name: Mapped[str]
    name_key: Mapped[str]
    removed: Mapped[bool] = mapped_column(default=False)  # Answers keep it, and verdicts do not.
    threshold: Mapped[float] = mapped_column(default=0.0)


class FormerName(Table):
    """Work that was begun before a label was renamed still calls it this."""

    __tablename__ = "former_names"

    id: Mapped[Key]
    project_id: Mapped[ProjectKey] = mapped_column(index=True)
    label_id: Mapped[int] = mapped_column(ForeignKey("labels.id"))
    name_key: Mapped[str]
    until: Mapped[Now]
