from typing import Any, Literal

from sqlalchemy import String, UniqueConstraint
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
    lease_s: Mapped[float]
    served_path: Mapped[str | None]  # The path that `nearplane serve` named it after.
    created_at: Mapped[Now]

    frame_count: Mapped[Counter]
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


class Label(Table):
    __tablename__ = "labels"
    __table_args__ = (UniqueConstraint("project_id", "name_key"), {"sqlite_autoincrement": True})

    id: Mapped[Key]
    project_id: Mapped[ProjectKey]
    name: Mapped[str]
    name_key: Mapped[str]
