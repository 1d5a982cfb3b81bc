from typing import Any, Literal

from sqlalchemy import BigInteger, ForeignKey, Index, String, UniqueConstraint, text
from sqlalchemy.orm import Mapped, mapped_column

from nearplane.database import Counter, Key, Now, ProjectKey, Table
from nearplane.media.discovery import MediaKind

JobState = Literal["queued", "running", "done", "failed"]
SourceState = Literal["remote", "pending", "imported", "duplicate", "failed", "removed"]
ACTIVE_JOB_STATES = ("queued", "running")
_HAS_FRAMES = text("claimed_name IS NOT NULL")


class ImportJob(Table):
    __tablename__ = "import_jobs"
    __table_args__ = (
        Index(None, "project_id", "id"),
        Index(None, "state"),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[Key]
    project_id: Mapped[ProjectKey]
    title: Mapped[str]
    paths: Mapped[list[str]]  # To be scanned; empty for an upload.
    confined: Mapped[bool]  # Asked for over HTTP: no link may lead out of the import folders.
    video_fps: Mapped[float]
    fetching: Mapped[Literal["on", "cancelled"] | None] = mapped_column(String)  # Over a network.
    state: Mapped[JobState] = mapped_column(String, default="queued")
    workflow_id: Mapped[str]  # New for each try.
    stage: Mapped[str] = mapped_column(default="Waiting to start")
    error: Mapped[str | None]
    file_count: Mapped[Counter]
    known_file_count: Mapped[Counter]  # Files that the project already had.
    failed_file_count: Mapped[Counter]
    frames_expected: Mapped[Counter]  # An estimate until each video has been read.
    frames_read: Mapped[Counter]
    frames_done: Mapped[Counter]  # Read and described.
    frames_per_s: Mapped[float | None]
    created_at: Mapped[Now]
    finished_at: Mapped[float | None]


class Source(Table):
    """One image or video file."""

    __tablename__ = "sources"
    __table_args__ = (
        Index(None, "job_id", "state", "turn"),
        Index(None, "project_id", "state", "id"),
        Index(None, "project_id", "id", sqlite_where=_HAS_FRAMES, postgresql_where=_HAS_FRAMES),
        Index(None, "project_id", "kind", "id"),
        Index(None, "project_id", "path"),
        UniqueConstraint("project_id", "digest"),
        UniqueConstraint("project_id", "claimed_name"),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[Key]
    project_id: Mapped[ProjectKey]
    job_id: Mapped[int] = mapped_column(ForeignKey("import_jobs.id"))
    name: Mapped[str]
    path: Mapped[bytes]  # As the file system spells it, which need not be Unicode.
    size: Mapped[int] = mapped_column(BigInteger)
    modified_ns: Mapped[int] = mapped_column(BigInteger)
    kind: Mapped[MediaKind] = mapped_column(String)
    state: Mapped[SourceState] = mapped_column(String, default="pending")
    turn: Mapped[float]  # Random, so that the first frames read are a sample of them all.
    frames_left: Mapped[int] = mapped_column(default=1)  # An estimate, for progress.
    unfinished_reads: Mapped[int] = mapped_column(default=0)  # The worker died in each.
    # Both are set with the first frame. The claimed name is `name`, numbered if that was taken.
    digest: Mapped[str | None]
    claimed_name: Mapped[str | None]
    video_position: Mapped[dict[str, Any] | None]
    url: Mapped[str | None]  # While the state is `remote`: what is to be fetched to `path`.
    credit: Mapped[dict[str, Any] | None]
    error: Mapped[str | None]


class Frame(Table):
    __tablename__ = "frames"
    __table_args__ = (
        Index(None, "project_id", "id"),
        Index(None, "job_id", "described", "id"),
        UniqueConstraint("source_id", "index_in_source"),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[Key]
    project_id: Mapped[ProjectKey]
    source_id: Mapped[int] = mapped_column(ForeignKey("sources.id"))
    job_id: Mapped[int] = mapped_column(ForeignKey("import_jobs.id"))
    name: Mapped[str]
    width: Mapped[int]
    height: Mapped[int]
    index_in_source: Mapped[int]  # Counts every frame of a video, sampled or not; 0 for an image.
    time_s: Mapped[float | None]  # None for an image.
    unchanged_since: Mapped[int]  # The index of the source's first frame that looks just the same.
    described: Mapped[bool] = mapped_column(default=False)


class RemovedFrame(Table):
    """A frame that is gone from the tables, and still in the index until the next refit."""

    __tablename__ = "removed_frames"

    frame_id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    project_id: Mapped[ProjectKey] = mapped_column(index=True)


class DiscardedFile(Table):
    """A picture or an upload of ours that the worker is to delete."""

    __tablename__ = "discarded_files"

    id: Mapped[Key]
    kind: Mapped[Literal["picture", "upload"]] = mapped_column(String)
    name: Mapped[str]
