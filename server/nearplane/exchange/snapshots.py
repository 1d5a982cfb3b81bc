"""Named copies of a project's records, which export the same whatever is labelled later."""

import json
import zlib
from collections.abc import Iterator
from functools import partial
from itertools import batched
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from nearplane.errors import ConflictError, NotFoundError
from nearplane.exchange.entries import Records, live_records
from nearplane.exchange.pending import read_between_imports
from nearplane.exchange.tables import PartKind, Snapshot, SnapshotPart
from nearplane.names import name_key
from nearplane.projects.service import lock_project, stored_project
from nearplane.store import Store

_ROWS_PER_PART = 500


def take_snapshot(store: Store, project_id: int, name: str) -> Snapshot:
    """The copying is done on a reading transaction, which blocks nobody."""
    with read_between_imports(store, project_id) as session:
        _require_free(session, project_id, name)
        records = live_records(session, stored_project(session, project_id))
        frames, frame_parts = _packed("frames", records.frames())
        answers, answer_parts = _packed("answers", records.answers())
    with store.database.write() as session:
        lock_project(session, project_id)
        _require_free(session, project_id, name)
        snapshot = Snapshot(
            project_id=project_id,
            name=name,
            name_key=name_key(name),
            project_name=records.project_name,
            label_ids=list(records.labels),
            label_names=list(records.labels.values()),
            frames=frames,
            answers=answers,
        )
        session.add(snapshot)
        session.flush()
        for part in frame_parts + answer_parts:
            part.snapshot_id = snapshot.id
            session.add(part)
    return snapshot


def snapshot_records(session: Session, project_id: int, name: str) -> Records:
    if (snapshot := _named(session, project_id, name)) is None:
        raise NotFoundError(f"The project has no snapshot {name!r}")
    return Records(
        snapshot.project_name,
        stored_project(session, project_id).unit,
        dict(zip(snapshot.label_ids, snapshot.label_names, strict=True)),
        partial(_unpacked, session, snapshot.id, "frames"),
        partial(_unpacked, session, snapshot.id, "answers"),
    )


def remove_snapshot(session: Session, project_id: int, snapshot_id: int) -> None:
    snapshot = session.get(Snapshot, snapshot_id)
    if snapshot is None or snapshot.project_id != project_id:
        raise NotFoundError(f"The project has no snapshot {snapshot_id}")
    session.execute(delete(SnapshotPart).filter_by(snapshot_id=snapshot_id))
    session.delete(snapshot)


def _named(session: Session, project_id: int, name: str) -> Snapshot | None:
    named = select(Snapshot).filter_by(project_id=project_id, name_key=name_key(name))
    return session.scalar(named)


def _require_free(session: Session, project_id: int, name: str) -> None:
    if _named(session, project_id, name):
        raise ConflictError(f"There is already a snapshot named {name!r}")


def _packed(kind: PartKind, rows: Iterator[Any]) -> tuple[int, list[SnapshotPart]]:
    count, parts = 0, list[SnapshotPart]()
    for chunk in batched(rows, _ROWS_PER_PART, strict=False):
        packed = zlib.compress(json.dumps(chunk).encode(), 1)
        parts.append(SnapshotPart(kind=kind, position=len(parts), rows=packed))
        count += len(chunk)
    return count, parts


def _unpacked(session: Session, snapshot_id: int, kind: PartKind) -> Iterator[Any]:
    parts = select(SnapshotPart.rows).filter_by(snapshot_id=snapshot_id, kind=kind)
    ordered = parts.order_by(SnapshotPart.position).execution_options(yield_per=1)
    for packed in session.scalars(ordered):
        yield from json.loads(zlib.decompress(packed))
