"""Deletes the generations and segments that nothing needs any more."""

import time

from sqlalchemy import delete, func, select

from nearplane.learning.tables import Generation, SegmentFile
from nearplane.learning.vector_files import names_in_use
from nearplane.projects.tables import Project
from nearplane.storage.files import remove
from nearplane.store import Store
from nearplane.worker.tables import Worker

_GRACE_S = 60  # An API process may still be loading what a new generation has just replaced.
_UNPUBLISHED_S = 3600  # Another worker may be between writing a file and publishing it.


def sweep(store: Store) -> None:
    """Also takes the files of a step that was killed before it could publish them.

    Hold the turn, so that no step of this worker is between the two.
    """
    files = list(store.storage.listing("vectors"))
    with store.database.write() as session:
        before = names_in_use(session)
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
        is_alone = session.execute(select(func.count()).select_from(Worker)).scalar_one() <= 1
        in_use = names_in_use(session)
    swept = set()
    for file in files:
        name = file.key.split("/")[1]
        is_settled = is_alone or name in before or file.modified_at < time.time() - _UNPUBLISHED_S
        if name.startswith(("generation-", "segment-")) and name not in in_use and is_settled:
            if store.storage.is_remote:
                store.storage.delete(file.key)
            swept.add(name)
    for name in swept:
        remove(store.vectors / name)
