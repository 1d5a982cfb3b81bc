"""This worker's place among the others: its heartbeat, and retiring those that have none."""

import logging
import socket
import time
import uuid
from collections.abc import Callable

from sqlalchemy import Connection, delete, event, select, text, update
from sqlalchemy.orm import Session

from nearplane.media.tables import Source
from nearplane.settings import Settings
from nearplane.store import Store
from nearplane.worker.tables import Claim, Worker

_log = logging.getLogger(__name__)
_BEATS_PER_TIMEOUT = 10
_END_ITS_SESSIONS = text(
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = :name"
)


def new_worker_id() -> str:
    return f"nearplane-worker-{uuid.uuid4().hex[:16]}"


def enrol(store: Store, worker_id: str) -> None:
    with store.database.write() as session:
        session.merge(Worker(id=worker_id, host=socket.gethostname()))


def working_hosts(session: Session, settings: Settings) -> list[str]:
    """One for each worker that has beaten lately, as far as this machine's clock can tell."""
    lately = Worker.beat_at > time.time() - settings.worker_timeout_s
    return list(session.scalars(select(Worker.host).where(lately)))


def fence(store: Store, worker_id: str, on_retired: Callable[[], None]) -> None:
    """A worker that only seemed dead may wake up. By then its work is another's, so it stops."""
    # The lock keeps the row from being deleted until this commit is through.
    own = select(Worker.id).filter_by(id=worker_id).with_for_update(read=True, key_share=True)

    @event.listens_for(store.database.engine, "commit")
    def confirm(connection: Connection) -> None:
        if not connection.get_execution_options().get("writes"):
            return
        if connection.scalar(own) is None and connection.info.pop("retires", None) != worker_id:
            on_retired()


def retire(store: Store, worker_id: str, *, crashed: bool) -> None:
    """Frees all that the worker had claimed."""
    with store.database.write() as session:
        session.connection().info["retires"] = worker_id
        if crashed:
            _clear_up_after(session, worker_id)
        session.execute(delete(Worker).filter_by(id=worker_id))


def _clear_up_after(session: Session, worker_id: str) -> None:
    if session.connection().dialect.name == "postgresql":
        # A machine that vanished closes no connection, and its locks would stay for hours.
        session.execute(_END_ITS_SESSIONS, {"name": worker_id})
    reading = select(Claim.item_id).filter_by(kind="source", worker_id=worker_id)
    suspects = update(Source).where(Source.id.in_(reading))
    session.execute(suspects.values(unfinished_reads=Source.unfinished_reads + 1))


class Heartbeat:
    """It counts its own beats while another's stand still.

    So no two clocks need agree, and a database outage makes nobody look dead.
    """

    def __init__(self, store: Store, worker_id: str) -> None:
        self.every_s = store.settings.worker_timeout_s / _BEATS_PER_TIMEOUT
        self._store, self._id = store, worker_id
        self._last_change: dict[tuple[str, int], int] = {}
        self._beats = 0

    def __call__(self) -> None:
        beat = update(Worker).values(beats=Worker.beats + 1, beat_at=time.time())
        with self._store.database.write() as session:
            session.execute(beat.filter_by(id=self._id))
            seen = session.execute(select(Worker.id, Worker.beats).where(Worker.id != self._id))
            self._last_change = {
                (other, beats): self._last_change.get((other, beats), self._beats)
                for other, beats in seen
            }
        self._beats += 1
        for (other, _), changed_at in self._last_change.items():
            if self._beats - changed_at > _BEATS_PER_TIMEOUT:
                _log.warning("%s has gone silent. Its work is taken over.", other)
                retire(self._store, other, crashed=True)
