"""When a folder is imported from a new place, its files' rows follow it there."""

import os
from pathlib import Path

from sqlalchemy import select, update

from nearplane.digests import sha256_of
from nearplane.media.originals import has_gone
from nearplane.media.service import may_read, resume_stopped
from nearplane.media.tables import ImportJob, Source
from nearplane.projects.service import lock_project
from nearplane.store import Store


def follow_moved_files(store: Store, job: ImportJob) -> None:
    """So nothing is read twice, clips play again, and an import that the move stopped goes on."""
    earlier = select(ImportJob.id, ImportJob.paths).filter_by(project_id=job.project_id)
    with store.database.read() as session:
        jobs = session.execute(earlier).all() if job.paths else []
    for job_id, roots in jobs:
        if not any(has_gone(Path(root)) for root in roots):
            continue
        with store.database.read() as session:
            sources = session.scalars(select(Source).filter_by(job_id=job_id)).all()
        if moves := [
            {"id": source.id, "path": os.fsencode(path), "modified_ns": path.stat().st_mtime_ns}
            for source in sources
            if (path := _new_place(store, job, source))
        ]:
            with store.database.write() as session:
                lock_project(session, job.project_id)
                session.execute(update(Source), moves)
                resume_stopped(session, job.project_id)


def _new_place(store: Store, job: ImportJob, source: Source) -> Path | None:
    if Path(os.fsdecode(source.path)).exists():
        return None
    for root in map(Path, job.paths):
        path = root if root.name == source.name and root.is_file() else root / source.name
        if may_read(store.settings, job, path) and path.is_file() and _is_the_same(path, source):
            return path
    return None


def _is_the_same(path: Path, source: Source) -> bool:
    """A plain copy has a new time, so then the bytes decide. An unread file has none to keep."""
    status = path.stat()
    if status.st_size != source.size:
        return False
    is_unread = source.state == "pending" and not source.digest
    return is_unread or status.st_mtime_ns == source.modified_ns or sha256_of(path) == source.digest
