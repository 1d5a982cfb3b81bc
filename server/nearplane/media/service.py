"""Accepts imports. The worker finds them in the tables and runs them."""

import os
import random
import shutil
import uuid
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from sqlalchemy import select
from sqlalchemy.orm import Session

from nearplane.errors import ConflictError, ForbiddenError, NotFoundError
from nearplane.media.discovery import MediaFile, is_stray, media_kind, name_parts, readable_name
from nearplane.media.originals import copy_key
from nearplane.media.tables import ImportJob, Source
from nearplane.outages import OutageError
from nearplane.settings import Settings
from nearplane.storage.files import remove
from nearplane.store import Store

_MAX_NAME_CHARACTERS = 600  # PostgreSQL indexes at most 2,700 bytes.


def import_paths(
    session: Session, project_id: int, paths: Sequence[Path], video_fps: float, *, confined: bool
) -> ImportJob:
    resume_stopped(session, project_id)
    title = readable_name(paths[0].name) + (f" and {len(paths) - 1} more" if paths[1:] else "")
    job = new_job(session, project_id, title, video_fps)
    job.paths, job.confined = [str(path) for path in paths], confined
    return job


def resume_stopped(session: Session, project_id: int) -> None:
    """A job that stopped still owns the files that it had not reached."""
    for stopped in session.scalars(
        select(ImportJob).filter_by(project_id=project_id, state="failed")
    ):
        if stopped.file_count:
            retry(stopped)


def import_uploads(
    session: Session, project_id: int, files: Sequence[MediaFile], video_fps: float
) -> ImportJob:
    job = new_job(session, project_id, upload_title(files), video_fps)
    session.add_all(new_source(job, file, file.path.stat()) for file in files)
    job.file_count = job.frames_expected = len(files)
    return job


def upload_title(files: Sequence[MediaFile]) -> str:
    return files[0].name if len(files) == 1 else f"{len(files)} uploaded files"


def new_source(job: ImportJob, file: MediaFile, status: os.stat_result | None) -> Source:
    return Source(
        project_id=job.project_id,
        job_id=job.id,
        name=file.name[-_MAX_NAME_CHARACTERS:],
        path=copy_key(file.path) if file.is_copy else os.fsencode(file.path),
        size=status.st_size if status else 0,
        modified_ns=status.st_mtime_ns if status else 0,
        kind=file.kind,
        turn=random.random(),
    )


def keep_uploads(store: Store, uploads: Iterable[tuple[str, BinaryIO]]) -> list[MediaFile]:
    """All or none. No row would name the first of them, and they would keep the disk full."""
    kept: list[MediaFile] = []
    try:
        for given_name, content in uploads:
            kept += filter(None, [keep_upload(store, given_name, content)])
    except Exception:
        for file in kept:
            remove(file.path)
        with suppress(OutageError):
            for file in kept:
                store.storage.delete(store.storage.key_of(file.path))
        raise
    return kept


def keep_upload(store: Store, given_name: str, content: BinaryIO) -> MediaFile | None:
    """Writes an uploaded file under a name of our own. None for a stray such as `.DS_Store`."""
    parts = name_parts(given_name)
    if any(is_stray(part) for part in parts):
        return None
    name = "/".join(parts) or "upload"
    kind = media_kind(name)
    path = store.uploads / (uuid.uuid4().hex + (Path(name).suffix.lower() if kind else ""))
    with store.storage.publishing(path), path.open("wb") as file:
        shutil.copyfileobj(content, file)
    return MediaFile(path, name, kind or "image", is_copy=True)


def retry(job: ImportJob) -> None:
    if job.state != "failed":
        raise ConflictError(f"Job {job.id} is {job.state}; only a failed job can be tried again")
    job.state, job.stage, job.workflow_id = "queued", "Waiting to start", uuid.uuid4().hex
    job.error = job.finished_at = None


def is_importable(settings: Settings, path: Path) -> bool:
    """Whether the path, with its links followed, lies in a folder that the operator named."""
    real_path = Path(os.path.realpath(path))
    return any(real_path.is_relative_to(folder) for folder in settings.import_folders)


def may_read(settings: Settings, job: ImportJob, path: Path) -> bool:
    """The API has checked the job's own paths, against import folders that a worker may lack."""
    if not job.confined or is_importable(settings, path):
        return True
    return any(map(Path(os.path.realpath(path)).is_relative_to, job.paths))


def importable_path(settings: Settings, given: str) -> Path:
    if not is_importable(settings, Path(given)):
        raise ForbiddenError(
            "That path is outside the folders that this server may import from. "
            "The operator can name more with `nearplane serve --import-folder`."
        )
    if not os.path.exists(given):  # noqa: PTH110  Path.exists raises on an overlong name.
        raise NotFoundError(f"There is no file or folder {given!r} on the server")
    return Path(given).resolve()


def new_job(session: Session, project_id: int, title: str, video_fps: float) -> ImportJob:
    job = ImportJob(
        project_id=project_id,
        title=title,
        paths=[],
        confined=False,
        video_fps=video_fps,
        workflow_id=uuid.uuid4().hex,
    )
    session.add(job)
    session.flush()
    return job
