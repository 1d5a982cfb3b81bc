"""An import's first stage: lists the files that the project does not have yet."""

import contextlib
import stat
from collections.abc import Iterator
from itertools import batched
from pathlib import Path

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from nearplane.errors import InvalidInputError, UnreadableMediaError
from nearplane.media.discovery import MediaFile, find_media, readable_name
from nearplane.media.originals import original_path
from nearplane.media.service import may_read, new_source
from nearplane.media.tables import ImportJob, Source
from nearplane.media.videos import expected_frames
from nearplane.projects.service import lock_project
from nearplane.store import Store

_CHUNK = 500


def scan(store: Store, job: ImportJob) -> None:
    """Safe to repeat: a file that has a row gets no second one."""
    found = (source for root in job.paths for source in _found_sources(store, job, Path(root)))
    files = known = 0
    for chunk in batched(found, _CHUNK, strict=False):
        with store.database.write() as session:
            lock_project(session, job.project_id)
            files += len(chunk)
            known += record_found(session, job, list(chunk))
            session.execute(
                update(ImportJob)
                .filter_by(id=job.id)
                .values(file_count=files, known_file_count=known, frames_expected=files - known)
            )
    if job.paths and not files:
        raise InvalidInputError(f"There are no images or videos in {job.title}")
    _estimate_frames(store, job)


def _found_sources(store: Store, job: ImportJob, root: Path) -> Iterator[Source]:
    refused: list[tuple[Path, str]] = []

    def is_allowed(path: Path) -> bool:
        if not may_read(store.settings, job, path):
            refused.append((path, "It is a link that leads out of the import folders"))
            return False
        return True

    def note_closed(error: OSError) -> None:
        refused.append((Path(error.filename), f"It cannot be opened: {error.strerror}"))

    for file in find_media(root, note_closed, is_allowed):
        if not is_allowed(file.path):
            continue
        try:
            status = file.path.stat()
        except OSError as error:
            note_closed(error)
            continue
        if stat.S_ISREG(status.st_mode):
            yield new_source(job, file, status)
        else:
            refused.append((file.path, "It is a pipe or a device, not a file"))
    for path, cause in refused:
        name = readable_name(path.name if path == root else path.relative_to(root).as_posix())
        source = new_source(job, MediaFile(path, name, "image"), None)
        source.state, source.error = "failed", cause
        yield source


def record_found(
    session: Session, job: ImportJob, found: list[Source], *, copies: bool = False
) -> int:
    """Adds the new and the changed files, and returns how many an earlier job had taken.

    `copies` are files of our own, whose path alone says what they hold.
    """
    same_paths = select(Source).where(
        Source.project_id == job.project_id, Source.path.in_([source.path for source in found])
    )
    newest = {source.path: source for source in session.scalars(same_paths.order_by(Source.id))}
    known = 0
    for source in found:
        before = newest.get(source.path)
        if before and before.state == "failed" and not before.digest and before.job_id != job.id:
            session.delete(before)  # Its cause may have been mended, so it gets another try.
        elif before and (
            copies or (before.size, before.modified_ns) == (source.size, source.modified_ns)
        ):
            known += before.job_id != job.id
            continue
        elif before and before.state == "failed" and before.digest:
            before.state = "imported"  # It was cut off, and the whole file has since arrived.
        session.add(source)
        newest[source.path] = source
    return known


def _estimate_frames(store: Store, job: ImportJob) -> None:
    own = Source.job_id == job.id
    unread = select(Source).where(own, Source.digest.is_(None))
    with store.database.read() as session:
        videos = session.scalars(unread.filter_by(kind="video", state="pending")).all()
    lengths = []
    for video in videos:
        with contextlib.suppress(UnreadableMediaError):  # Reading it will name the cause.
            frames = expected_frames(original_path(store, video), job.video_fps)
            lengths.append({"id": video.id, "frames_left": min(frames, 10**9)})
    with store.database.write() as session:
        lock_project(session, job.project_id)
        if lengths:
            session.execute(update(Source), lengths)
        waiting = Source.state.in_(("remote", "pending"))
        left = select(func.sum(Source.frames_left)).where(own, waiting)
        failed = select(func.count()).where(own, Source.state == "failed")
        current = session.get_one(ImportJob, job.id)
        current.frames_expected = current.frames_read + (session.scalar(left) or 0)
        current.failed_file_count = session.execute(failed).scalar_one()
