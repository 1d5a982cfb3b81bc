"""Keeps a view's order in the database, so its pages neither skip nor repeat a frame while
scores and verdicts change, whichever process serves them."""

import hashlib
from typing import NamedTuple

import numpy as np
from sqlalchemy import LargeBinary, delete, func, select
from sqlalchemy.orm import Session

from nearplane.active.arrays import Ints
from nearplane.console.schemas import GalleryFilter
from nearplane.console.tables import GalleryOrder
from nearplane.projects.service import lock_project
from nearplane.store import Store

KEPT_ORDERS = 64  # The newest of each project.
_ID = np.dtype("<i4")


class Slice(NamedTuple):
    frame_ids: list[int]
    total: int
    key: str | None = None  # Of the order that it is from, if that is kept.


def snapshot_key(wanted: GalleryFilter) -> str:
    return _digest(wanted.model_dump_json(include=set(GalleryFilter.model_fields)).encode())


def read_slice(session: Session, project_id: int, key: str, start: int, count: int) -> Slice | None:
    first = min(start * _ID.itemsize, 2**30) + 1
    part = func.substr(GalleryOrder.frame_ids, first, count * _ID.itemsize, type_=LargeBinary)
    found = select(GalleryOrder.total, part).filter_by(project_id=project_id, key=key)
    if (row := session.execute(found).first()) is None:
        return None
    return Slice(np.frombuffer(row[1] or b"", _ID).tolist(), row.total, key)


def keep_slice(
    store: Store, project_id: int, key: str | None, frame_ids: Ints, start: int, count: int
) -> Slice:
    """If two processes keep an order under one key, the first stands. With no key, an order is
    named after its content, so that asking again and again writes nothing."""
    packed = frame_ids.astype(_ID).tobytes()
    key = key or _digest(packed)
    with store.database.read() as session:
        if kept := read_slice(session, project_id, key, start, count):
            return kept
    with store.database.write() as session:
        lock_project(session, project_id)
        if kept := read_slice(session, project_id, key, start, count):
            return kept
        own = select(GalleryOrder.id).filter_by(project_id=project_id)
        old = own.order_by(GalleryOrder.id.desc()).offset(KEPT_ORDERS - 1).correlate(None)
        session.execute(delete(GalleryOrder).where(GalleryOrder.id.in_(old)))
        total = len(frame_ids)
        session.add(GalleryOrder(project_id=project_id, key=key, total=total, frame_ids=packed))
    return Slice(frame_ids[start : start + count].tolist(), total, key)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
