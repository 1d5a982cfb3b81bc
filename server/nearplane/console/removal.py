"""Removes frames, a source or a project, with every row that refers to them.

Files go later, in the worker, and only those in the data folder: originals are never touched.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import ColumnElement, delete, func, insert, select, update
from sqlalchemy import Table as CoreTable
from sqlalchemy.orm import Session

from nearplane.all_tables import all_tables
from nearplane.console.schemas import Removed
from nearplane.crowd.standings import standing_of
from nearplane.database import Table
from nearplane.errors import ConflictError
from nearplane.labeling.tables import Answer, FixedTestFrame, Task, Verdict
from nearplane.media.originals import is_copy
from nearplane.media.pictures import picture_key
from nearplane.media.progress import project_progress
from nearplane.media.tables import DiscardedFile, Frame, RemovedFrame, Source
from nearplane.projects.tables import Project
from nearplane.store import Store

Condition = ColumnElement[bool]

_CHUNK = 1000


def remove_frames(session: Session, project: Project, which: Condition) -> Removed:
    """The project must be locked. A source that loses its last frame goes too."""
    which = which & (Frame.project_id == project.id)
    removed = _discard_pictures(session, project, which)
    frame_ids = select(Frame.id).where(which)
    source_ids = session.scalars(select(Frame.source_id).where(which).distinct()).all()
    _keep_pay(session, project, Task.frame_id.in_(frame_ids))
    project.frame_count -= removed.frames
    project.removed_count += removed.frames
    project.described_count -= _count(session, Frame, which & Frame.described)
    project.labeled_count -= _count(session, Verdict, Verdict.frame_id.in_(frame_ids))
    tested = FixedTestFrame.frame_id.in_(frame_ids)
    project.test_frame_count -= _count(session, FixedTestFrame, tested)
    project.verdict_sequence += 1
    indexed = select(Frame.id, Frame.project_id).where(which, Frame.described)
    session.execute(insert(RemovedFrame).from_select(["frame_id", "project_id"], indexed))
    _delete(session, Frame, which)
    has_frames = select(Frame.id).where(Frame.source_id == Source.id).exists()
    for start in range(0, len(source_ids), _CHUNK):
        emptied = select(Source).where(
            Source.id.in_(source_ids[start : start + _CHUNK]), ~has_frames
        )
        _retire(session, session.scalars(emptied).all())
    return removed


def remove_project(session: Session, project: Project) -> Removed:
    """Its vectors go with the worker's next sweep."""
    removed = _discard_pictures(session, project, Frame.project_id == project.id)
    _discard_uploads(session, Source.project_id == project.id)
    _delete(session, Project, Project.id == project.id)
    return removed


def delete_discarded_files(store: Store) -> None:
    while True:
        with store.database.read() as session:
            files = session.scalars(select(DiscardedFile).limit(_CHUNK)).all()
        if not files:
            return
        for file in files:
            store.storage.delete(f"{file.kind}s/{file.name}")
        with store.database.write() as session:
            done = DiscardedFile.id.in_([file.id for file in files])
            session.execute(delete(DiscardedFile).where(done))


def _discard_pictures(session: Session, project: Project, which: Condition) -> Removed:
    if project_progress(session, project.id):
        raise ConflictError("An import is running. Remove things once it has finished.")
    places = session.execute(select(Frame.source_id, Frame.index_in_source).where(which)).all()
    if places:
        rows = [{"kind": "picture", "name": picture_key(*place)} for place in places]
        session.connection().execute(insert(DiscardedFile), rows)
    answered = Task.frame_id.in_(select(Frame.id).where(which)) & (Task.state == "answered")
    return Removed(frames=len(places), answers=_count(session, Task, answered))


def _discard_uploads(session: Session, which: Condition) -> None:
    """An upload is our own copy. A file that was imported from a folder is not, wherever it is."""
    for path in filter(is_copy, session.scalars(select(Source.path).where(which))):
        session.add(DiscardedFile(kind="upload", name=Path(os.fsdecode(path)).name))
    session.flush()


def _retire(session: Session, sources: Sequence[Source]) -> None:
    """Leaves a stub of each, or the next look at its folder would import the file again."""
    which = Source.id.in_([source.id for source in sources])
    kept = ("project_id", "job_id", "name", "path", "size", "modified_ns", "kind", "turn")
    stubs = [{name: getattr(source, name) for name in kept} for source in sources]
    _discard_uploads(session, which)
    _delete(session, Source, which)
    session.add_all(Source(**stub, state="removed") for stub in stubs)


def _keep_pay(session: Session, project: Project, tasks: Condition) -> None:
    answered = func.count().filter(Task.state.in_(("answered", "returned")))
    own = select(Task.user_id, answered, func.sum(Task.skipped_after_ms))
    spent = select(Task.user_id, func.sum(Answer.active_ms)).join_from(Task, Answer)
    answering_ms = dict(session.execute(spent.where(tasks).group_by(Task.user_id)).all())
    for user_id, answers, skipping_ms in session.execute(
        own.where(tasks).group_by(Task.user_id)
    ).all():
        standing = standing_of(session, project.id, user_id)
        standing.removed_answers += answers
        standing.removed_ms += int(skipping_ms + answering_ms.get(user_id, 0))


def _count(session: Session, table: type[Table], which: Condition) -> int:
    return session.execute(select(func.count()).select_from(table).where(which)).scalar_one()


def _delete(session: Session, table: type[Table], which: Condition) -> None:
    session.flush()
    _delete_rows(session, all_tables().tables[table.__tablename__], which)


def _delete_rows(session: Session, table: CoreTable, which: Condition) -> None:
    """First deletes whatever refers to the rows, unless its key says ON DELETE SET NULL."""
    for other in reversed(Table.metadata.sorted_tables):
        for key in other.foreign_keys:
            if key.column.table is table and other is not table:
                referring = key.parent.in_(select(key.column).where(which).correlate(None))
                if key.ondelete == "SET NULL":
                    session.execute(update(other).where(referring).values({key.parent: None}))
                else:
                    _delete_rows(session, other, referring)
    session.execute(delete(table).where(which))
