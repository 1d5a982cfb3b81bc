from typing import Any, Literal

from sqlalchemy import ForeignKey, Index, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from nearplane.database import Key, Now, ProjectKey, Table

FeedKind = Literal["archive", "urls", "s3", "commons"]
WatchKind = Literal["folder", "s3"]


class Feed(Table):
    """A place whose files an import job has to list."""

    __tablename__ = "feeds"

    id: Mapped[Key]
    job_id: Mapped[int] = mapped_column(ForeignKey("import_jobs.id"), index=True)
    kind: Mapped[FeedKind] = mapped_column(String)
    # The arguments of its kind's lister. Null once all is listed.
    request: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)


class FeedPlace(Table):
    """Where a listing goes on after a kill. Apart from the request, which can be many megabytes."""

    __tablename__ = "feed_places"

    feed_id: Mapped[int] = mapped_column(ForeignKey("feeds.id"), primary_key=True)
    place: Mapped[dict[str, Any]]


class Watch(Table):
    """A folder or an S3 prefix whose new files keep joining a project."""

    __tablename__ = "watches"
    __table_args__ = (
        UniqueConstraint("project_id", "path"),
        Index(None, "project_id", "id"),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[Key]
    project_id: Mapped[ProjectKey]
    kind: Mapped[WatchKind] = mapped_column(String)
    path: Mapped[str]
    confined: Mapped[bool]  # Asked for over HTTP: it must stay within what the operator allows.
    video_fps: Mapped[float]
    job_id: Mapped[int | None] = mapped_column(ForeignKey("import_jobs.id"))  # Its latest.
    waiting_files: Mapped[int] = mapped_column(default=0)
    error: Mapped[str | None]
    created_at: Mapped[Now]


class OwnVector(Table):
    """The user's vector for the frame that has this name, or will have."""

    __tablename__ = "own_vectors"
    __table_args__ = (UniqueConstraint("project_id", "name"),)

    id: Mapped[Key]
    project_id: Mapped[ProjectKey]
    name: Mapped[str]
    vector: Mapped[bytes]  # float16, times the project's `vector_scale`.
