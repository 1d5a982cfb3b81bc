"""Deletes the generations and segments that nothing needs any more."""

import shutil
import time

from sqlalchemy import delete, select

from nearplane.learning.tables import Generation, SegmentFile
from nearplane.projects.tables import Project
from nearplane.store import Store

_GRACE_S = 60  # An API process may still be loading what a new generation has just replaced.


def sweep(store: Store) -> None:
    """Also takes the files of a step that was killed before it could publish them.

    Hold the turn, so that no step is between writing a file and publishing it.
    """
    with store.database.write() as session:
        settled = (
            select(Generation)
            .join(Project, Project.generation_id == Generation.id)
            .where(Generation.created_at < time.time() - _GRACE_S)
        )
        for current in session.scalars(settled).all():
            older = delete(Generation).where(Generation.id < current.id)
            taken_in = delete(SegmentFile).where(SegmentFile.id <= current.last_segment_id)
            session.execute(older.filter_by(project_id=current.project_id))
            session.execute(taken_in.filter_by(project_id=current.project_id))
        folders = set(session.scalars(select(Generation.folder)))
        files = set(session.scalars(select(SegmentFile.file)))
    for path in store.vectors.glob("generation-*"):
        if path.name not in folders:
            shutil.rmtree(path, ignore_errors=True)  # Windows keeps a file while it is mapped.
    for path in store.vectors.glob("segment-*"):
        if path.name not in files:
            path.unlink()
