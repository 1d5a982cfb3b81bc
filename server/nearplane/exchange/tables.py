from typing import Any, Literal

from sqlalchemy import ForeignKey, Index, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from nearplane.database import Key, Now, ProjectKey, Table

PartKind = Literal["frames", "answers"]


class ImportedSeed(Table):
    """What a frame's tasks open with, in place of a seed of the VSN's."""

    __tablename__ = "imported_seeds"

    frame_id: Mapped[int] = mapped_column(ForeignKey("frames.id"), primary_key=True)
    project_id: Mapped[ProjectKey] = mapped_column(index=True)
    objects: Mapped[list[dict[str, Any]]]  # Each is a labeling.objects.StoredObject with a mask.


class AnnotationImport(Table):
    __tablename__ = "annotation_imports"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[Key]
    project_id: Mapped[ProjectKey]
    title: Mapped[str]
    report: Mapped[dict[str, Any]]  # An exchange.schemas.ImportReport.
    is_accepted: Mapped[bool] = mapped_column(default=False)
    # Once it is accepted: the ids of its labels' keys, and of its authors' accounts.
    label_ids: Mapped[dict[str, Any]] = mapped_column(default=dict)
    people: Mapped[dict[str, Any]] = mapped_column(default=dict)
    touched_at: Mapped[Now]
    # Once it is all stored.
    job_id: Mapped[int | None] = mapped_column(ForeignKey("import_jobs.id"), index=True)


class PendingPart(Table):
    """Some of an import's drafts, until they are stored."""

    __tablename__ = "pending_parts"

    import_id: Mapped[int] = mapped_column(ForeignKey("annotation_imports.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    rows: Mapped[bytes]  # A JSON list of [frame id, author, checked keys, objects].


class Snapshot(Table):
    """A copy of all that an export reads. It refers to no frame, so it outlasts their removal."""

    __tablename__ = "snapshots"
    __table_args__ = (
        UniqueConstraint("project_id", "name_key"),
        Index(None, "project_id", "id"),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[Key]
    project_id: Mapped[ProjectKey]
    name: Mapped[str]
    name_key: Mapped[str]
    project_name: Mapped[str]
    label_ids: Mapped[list[int]]
    label_names: Mapped[list[str]]
    frames: Mapped[int]
    answers: Mapped[int]
    created_at: Mapped[Now]


class SnapshotPart(Table):
    __tablename__ = "snapshot_parts"

    snapshot_id: Mapped[int] = mapped_column(ForeignKey("snapshots.id"), primary_key=True)
    kind: Mapped[PartKind] = mapped_column(String, primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    rows: Mapped[bytes]  # A JSON list, compressed by zlib.
