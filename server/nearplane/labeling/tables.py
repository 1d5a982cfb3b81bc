from typing import Any, Literal

from sqlalchemy import BigInteger, ForeignKey, Index, String, UniqueConstraint, false, text
from sqlalchemy.orm import Mapped, mapped_column

from nearplane.database import Key, Lopsided, Now, ProjectKey, Table

TaskState = Literal["open", "answered", "skipped", "released", "expired", "returned"]
# A `review` or `mark` answer decides the verdict. A `gold` or `qualifying` one is only scored.
TaskKind = Literal["work", "gold", "qualifying", "review", "mark"]
DECIDING_KINDS = ("review", "mark")
SCORED_KINDS = ("gold", "qualifying")
_IS_OPEN = text("state = 'open'")


class Task(Table):
    __tablename__ = "tasks"
    __table_args__ = (
        # The database itself refuses a person a second lease on a frame.
        Index(
            "uq_tasks_open",
            "frame_id",
            "user_id",
            unique=True,
            sqlite_where=_IS_OPEN,
            postgresql_where=_IS_OPEN,
        ),
        Index(None, "project_id", "state", "user_id"),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[Key]
    project_id: Mapped[ProjectKey]
    frame_id: Mapped[int] = mapped_column(ForeignKey("frames.id"), index=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    label_ids: Mapped[list[int]]
    state: Mapped[TaskState] = mapped_column(Lopsided, default="open")
    kind: Mapped[TaskKind] = mapped_column(String, default="work")
    start_objects: Mapped[list[dict[str, Any]] | None]  # To be corrected, in place of a seed.
    comment: Mapped[str | None]  # A reviewer's, on the task sent back and on the one that follows.
    kept_seed: Mapped[bool] = mapped_column(default=False)  # The answer is the seed and no more.
    seed_counts: Mapped[str | None]  # The seed as it was shown; a later VSN replaces the frame's.
    seed_label_id: Mapped[int | None]
    wants_better_seed: Mapped[bool] = mapped_column(default=False, server_default=false())
    better_seed_counts: Mapped[str | None]
    model_version: Mapped[int]
    margin: Mapped[float | None]
    skipped_after_ms: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[Now]
    expires_at: Mapped[float]

    @property
    def seeds(self) -> list[str]:
        """The counts of each seed that it has had, the best last."""
        return [counts for counts in (self.seed_counts, self.better_seed_counts) if counts]


class Answer(Table):
    """Never changed: a correction is the task's next revision."""

    __tablename__ = "answers"
    __table_args__ = (UniqueConstraint("task_id", "revision"), {"sqlite_autoincrement": True})

    id: Mapped[Key]
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"))
    revision: Mapped[int]
    label_ids: Mapped[list[int]]  # It says nothing of any other label.
    objects: Mapped[list[dict[str, Any]]]  # Each is a labeling.objects.StoredObject.
    active_ms: Mapped[int]
    created_at: Mapped[Now]


class Verdict(Table):
    """What the project believes about a frame. Training and export read this."""

    __tablename__ = "verdicts"
    __table_args__ = (Index(None, "project_id", "sequence"), Index(None, "project_id", "frame_id"))

    frame_id: Mapped[int] = mapped_column(ForeignKey("frames.id"), primary_key=True)
    project_id: Mapped[ProjectKey]
    sequence: Mapped[int] = mapped_column(BigInteger)  # Rises with each change in the project.
    label_ids: Mapped[list[int]]
    objects: Mapped[list[dict[str, Any]]]
    has_unchanged_seed: Mapped[bool]
    found_label_ids: Mapped[list[int]] = mapped_column(default=list)
    reviewed_label_ids: Mapped[list[int]] = mapped_column(default=list)
    disagreement: Mapped[float] = mapped_column(default=0.0)
    wanted: Mapped[dict[str, Any] | None]  # A crowd.opinions.Wanted.


class StaleFrame(Table):
    """Its verdict is to be merged again. That goes a few at a time, so no answer waits."""

    __tablename__ = "stale_frames"

    frame_id: Mapped[int] = mapped_column(ForeignKey("frames.id"), primary_key=True)
    project_id: Mapped[ProjectKey] = mapped_column(index=True)


class AuditFrame(Table):
    """A frame drawn by chance to measure accuracy. Ids follow the order of the draws."""

    __tablename__ = "audit_frames"
    __table_args__ = (Index(None, "project_id", "id"), {"sqlite_autoincrement": True})

    id: Mapped[Key]
    project_id: Mapped[ProjectKey]
    frame_id: Mapped[int] = mapped_column(ForeignKey("frames.id"), unique=True)
    probability: Mapped[float]
    pool_size: Mapped[int]
    model_version: Mapped[int]
    details: Mapped[dict[str, Any]]


class FixedTestFrame(Table):
    """A frame of the test set that the team named. It never trains."""

    __tablename__ = "test_frames"

    frame_id: Mapped[int] = mapped_column(ForeignKey("frames.id"), primary_key=True)
    project_id: Mapped[ProjectKey] = mapped_column(index=True)


class QueuedFrame(Table):
    """A frame that an admin sent to the front of the queue. The row goes once it is answered."""

    __tablename__ = "queued_frames"
    __table_args__ = (UniqueConstraint("frame_id", "label_id"),)

    id: Mapped[Key]
    project_id: Mapped[ProjectKey] = mapped_column(index=True)
    frame_id: Mapped[int] = mapped_column(ForeignKey("frames.id"))
    label_id: Mapped[int] = mapped_column(ForeignKey("labels.id"))
