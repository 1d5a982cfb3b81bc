"""Finds vector files that are cut off or gone, and has their frames described again."""

import uuid
from collections.abc import Callable
from functools import partial

import numpy as np
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from nearplane.active.arrays import Ints
from nearplane.active.segment import Segment
from nearplane.learning.published import joined
from nearplane.learning.tables import FrameRegions, Generation, MeasuredVerdict, SegmentFile
from nearplane.learning.vector_files import (
    DamagedVectorsError,
    load_pool,
    load_segment,
    segments_after,
)
from nearplane.media.service import new_job
from nearplane.media.tables import Frame, ImportJob
from nearplane.projects.service import lock_project, stored_project
from nearplane.projects.tables import Project
from nearplane.storage.files import files_in
from nearplane.store import Store

_TITLE = "Rebuilding the index"
_CHUNK = 5000


def check_and_rebuild(store: Store, project_id: int) -> bool:
    """Whether there was damage. What is whole is kept, and answers never depend on vectors."""
    with store.database.read() as session:
        seen = stored_project(session, project_id)
        generation = session.get(Generation, seen.generation_id or 0)
        rows = segments_after(session, seen.id, generation.last_segment_id if generation else 0)
    whole_rows = [row for row in rows if _loads(partial(load_segment, store, row))]
    is_index_whole = generation is None or _loads(partial(load_pool, store, generation))
    if is_index_whole and len(whole_rows) == len(rows):
        names = [row.file for row in rows]
        _mend_storage(store, [*names, generation.folder] if generation else names)
        return False
    kept = [load_pool(store, generation).raw_segment()] if generation and is_index_whole else []
    _start_again(store, seen, kept + [load_segment(store, row) for row in whole_rows])
    return True


def lacks_lost_frames(session: Session, project: Project) -> bool:
    """No index is built until they are back, since they may have answers."""
    rebuilds = select(ImportJob.id).filter_by(project_id=project.id, title=_TITLE)
    lost = select(Frame.id).where(Frame.job_id.in_(rebuilds), ~Frame.described)
    return session.scalar(lost.limit(1)) is not None


def _loads(load: Callable[[], object]) -> bool:
    try:
        load()
    except DamagedVectorsError:
        return False
    return True


def _mend_storage(store: Store, names: list[str]) -> None:
    """This machine's copies have just loaded, so they can replace damaged ones in S3."""
    if store.storage.is_remote:
        sizes = {stored.key: stored.size for stored in store.storage.listing("vectors")}
        for file in (file for name in names for file in files_in(store.vectors / name)):
            if sizes.get(store.storage.key_of(file)) != file.stat().st_size:
                store.storage.publish(file)


def _start_again(store: Store, seen: Project, whole: list[Segment]) -> None:
    file = SegmentFile(project_id=seen.id, file=f"segment-{uuid.uuid4().hex}.npz")
    if whole:
        with store.storage.publishing(store.vectors / file.file) as path:
            joined(whole).save(path)
    with store.database.write() as session:
        project = lock_project(session, seen.id)
        if (project.generation_id, project.last_segment_id) != (
            seen.generation_id,
            seen.last_segment_id,
        ):
            raise DamagedVectorsError  # An import got in between, so the check is to be repeated.
        for table in (Generation, SegmentFile):
            session.execute(delete(table).filter_by(project_id=project.id))
        project.generation_id = None
        if whole:
            session.add(file)
            session.flush()
            project.last_segment_id = file.id
        described = select(Frame.id).filter_by(project_id=project.id, described=True)
        kept = [frame_id for segment in whole for frame_id in segment.frame_ids]
        _describe_again(session, project, np.setdiff1d(session.scalars(described).all(), kept))


def _describe_again(session: Session, project: Project, lost: Ints) -> None:
    job = new_job(session, project.id, _TITLE, 1)
    job.file_count, job.frames_read, job.frames_expected = 1, len(lost), len(lost)
    project.described_count -= len(lost)
    for start in range(0, len(lost), _CHUNK):
        chunk = lost[start : start + _CHUNK].tolist()
        undone = update(Frame).where(Frame.id.in_(chunk)).values(described=False, job_id=job.id)
        session.execute(undone.execution_options(synchronize_session=False))
        for table in (FrameRegions, MeasuredVerdict):
            session.execute(delete(table).where(table.frame_id.in_(chunk)))
