"""Stores an import whole or not at all, in transactions so short that nobody waits for it.

The drafts are first set aside, where they count for nothing. One transaction accepts them. From
then on they are stored part by part, by whoever began it or else by the worker.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import batched, groupby
from typing import Any

from pydantic_core import from_json, to_json
from sqlalchemy import delete, insert, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from nearplane.crowd.opinions import Opinion
from nearplane.errors import UnavailableError
from nearplane.exchange.drafts import Draft
from nearplane.exchange.schemas import ImportReport
from nearplane.exchange.storing import Said, store_answers, store_seeds
from nearplane.exchange.tables import AnnotationImport, PendingPart
from nearplane.labeling.verdicts import settle
from nearplane.media.service import new_job
from nearplane.media.tables import Frame
from nearplane.projects.service import lock_project
from nearplane.projects.tables import Project
from nearplane.store import Store

_PART_SIZE = 1000  # Answers and objects together.
_PARTS_SET_ASIDE_TOGETHER = 8
_BETWEEN_TURNS_S = 0.025  # On SQLite another process polls for the lock, this often at first.
_STALLED_S = 30
_ABANDONED_S = 3600
_PARTS = select(PendingPart).join(AnnotationImport).where(AnnotationImport.is_accepted)
_IN_ORDER = _PARTS.order_by(PendingPart.import_id, PendingPart.position).limit(1)


@contextmanager
def set_aside(
    store: Store, project_id: int, title: str, report: ImportReport, drafts: Sequence[Draft]
) -> Iterator[int]:
    """The import's id. Unless the block accepts it, nothing of it is left."""
    title = title.replace("\0", " ")  # It may be an upload's name, and PostgreSQL stores no NUL.
    record = AnnotationImport(project_id=project_id, title=title, report=report.model_dump())
    with store.database.write() as session:
        lock_project(session, project_id)
        session.add(record)
    try:
        parts = ({"position": n, "rows": rows} for n, rows in enumerate(_packed(drafts)))
        for some in batched(parts, _PARTS_SET_ASIDE_TOGETHER, strict=False):
            with store.database.write() as session:
                lock_project(session, project_id)
                session.connection().execute(insert(PendingPart).values(import_id=record.id), some)
        yield record.id
    except BaseException:
        with suppress(SQLAlchemyError):  # The worker clears it up later.
            _discard(store, record.id)
        raise


def accept(
    session: Session,
    project: Project,
    import_id: int,
    label_ids: dict[str, int],
    people: dict[str, int],
) -> None:
    """Its first part is stored at once, which is all of a small import."""
    record = session.get_one(AnnotationImport, import_id)
    record.is_accepted, record.label_ids, record.people = True, label_ids, people
    first = session.scalars(_IN_ORDER.where(PendingPart.import_id == import_id)).one()
    _store_part(session, project, first, from_json(first.rows))


def store_accepted(store: Store, project_id: int) -> None:
    """Stores what is left of the project's accepted imports, oldest first."""
    try:
        while True:
            with store.database.read() as session:
                part = session.scalar(_IN_ORDER.where(AnnotationImport.project_id == project_id))
            if part is None:
                break
            rows = from_json(part.rows)
            time.sleep(_BETWEEN_TURNS_S)
            with store.database.write() as session:
                _store_part(session, lock_project(session, project_id), part, rows)
        settle(store, project_id)
    except SQLAlchemyError as error:
        raise UnavailableError(
            "The import was accepted, but the database failed while it was being stored. "
            "The worker will store the rest."
        ) from error


@contextmanager
def read_between_imports(store: Store, project_id: int) -> Iterator[Session]:
    """A reading transaction that sees each import whole or not at all.

    It helps to store the rest, where waiting might be for a process that has died.
    """
    left = _IN_ORDER.where(AnnotationImport.project_id == project_id)
    while True:
        with store.database.read() as session:
            if not session.scalar(select(left.exists())):
                yield session
                return
        store_accepted(store, project_id)


def resume_imports(store: Store) -> None:
    """For the worker: sees to the imports whose process has died."""
    unfinished = select(AnnotationImport).filter_by(job_id=None).order_by(AnnotationImport.id)
    with store.database.read() as session:
        records = session.scalars(unfinished).all()
    for record in records:
        idle_s = time.time() - record.touched_at
        if record.is_accepted and idle_s > _STALLED_S:
            store_accepted(store, record.project_id)
        elif idle_s > _ABANDONED_S:
            _discard(store, record.id)


def _packed(drafts: Sequence[Draft]) -> Iterator[bytes]:
    """A frame's drafts stay together."""
    rows, size = list[Any](), 0
    for frame_id, own in groupby(drafts, lambda draft: draft.frame.id):
        if size >= _PART_SIZE:
            yield to_json(rows)
            rows, size = [], 0
        for draft in own:
            rows.append((frame_id, draft.author, draft.checked, draft.objects))
            size += 1 + len(draft.objects)
    yield to_json(rows)


def _store_part(session: Session, project: Project, part: PendingPart, rows: list[Any]) -> None:
    own = delete(PendingPart).filter_by(import_id=part.import_id, position=part.position)
    if not session.connection().execute(own).rowcount:
        return  # Another process was first.
    record = session.get_one(AnnotationImport, part.import_id)
    report, label_ids = ImportReport(**record.report), record.label_ids
    unremoved = set(session.scalars(select(Frame.id).where(Frame.id.in_({r[0] for r in rows}))))
    said: Said = {}
    for frame_id, author, checked, objects in rows:
        if frame_id in unremoved:
            for found in objects:
                found["label_id"] = label_ids[found.pop("key")]
            asked = frozenset(map(label_ids.__getitem__, checked))
            said.setdefault(frame_id, []).append(Opinion(record.people[author], asked, objects))
    if report.purpose == "seeds":
        report.unchanged += store_seeds(session, project, said)
    else:
        report.unchanged += store_answers(session, project, said, report.purpose == "gold")
    record.report, record.touched_at = report.model_dump(), time.time()
    left = select(PendingPart.position).filter_by(import_id=record.id).limit(1)
    if session.scalar(left) is None:
        record.job_id = _finished_job(session, record, report)


def _finished_job(session: Session, record: AnnotationImport, report: ImportReport) -> int:
    """It lists the import beside those of media, where webhooks find it too."""
    title = f"{report.purpose.capitalize()} from {record.title}"
    job = new_job(session, record.project_id, title, video_fps=1)
    job.state, job.stage, job.finished_at = "done", "Done", time.time()
    job.frames_expected = job.frames_done = report.matched
    return job.id


def _discard(store: Store, import_id: int) -> None:
    with store.database.write() as session:
        record = session.get(AnnotationImport, import_id, with_for_update=True)
        if record and not record.is_accepted:
            session.execute(delete(PendingPart).filter_by(import_id=import_id))
            session.delete(record)
