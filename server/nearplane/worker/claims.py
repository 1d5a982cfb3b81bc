"""Shares the work among workers: each project has one keeper, and each import step its items."""

import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import ColumnElement, Select, SQLColumnExpression, delete, insert, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from nearplane.media.tables import Frame, Source
from nearplane.projects.service import lock_project
from nearplane.projects.tables import Project
from nearplane.store import Store
from nearplane.worker.tables import Claim, ClaimKind, Worker


class Claims:
    def __init__(self, store: Store, worker_id: str) -> None:
        self.worker_id = worker_id
        self.keeps_house = False  # One worker does the chores that belong to no project.
        self._store = store
        self._ended_tickets: set[str] = set()

    def keeps(self, project_id: SQLColumnExpression[int]) -> ColumnElement[bool]:
        """Whether this worker trains the project's models."""
        own = select(Claim.item_id).filter_by(kind="project", worker_id=self.worker_id)
        return project_id.in_(own)

    @contextmanager
    def take[Item: (Source, Frame)](
        self,
        kind: ClaimKind,
        project_id: int,
        wanted: Select[Item],
        narrow: Callable[[Sequence[Item]], Sequence[Item]] = list,
    ) -> Iterator[Sequence[Item]]:
        """Those of the wanted rows that no other step has, for as long as the block lasts."""
        table = wanted.column_descriptions[0]["entity"]
        free = wanted.where(~select(Claim).filter_by(kind=kind, item_id=table.id).exists())
        with self._store.database.read() as session:
            is_any_free = session.scalar(free.limit(1)) is not None
        if not is_any_free:
            yield []
            return
        claim = {"kind": kind, "worker_id": self.worker_id, "ticket": uuid.uuid4().hex}
        try:
            with self._store.database.write() as session:
                lock_project(session, project_id)
                if items := narrow(session.scalars(free).all()):
                    session.execute(insert(Claim), [{**claim, "item_id": it.id} for it in items])
            yield items
        finally:
            self._ended_tickets.add(claim["ticket"])
            self._release()

    def share_duties(self) -> None:
        """Takes up projects that have no keeper, and keeps at most one more than any worker."""
        self._release()
        with self._store.database.read() as session:
            keepers = _keepers(session, "project")
            housekeeper = _keepers(session, "housekeeping").get(0)
            projects = set(session.scalars(select(Project.id)))
            loads = Counter(dict.fromkeys(session.scalars(select(Worker.id)), 0))
        loads.update(keepers[key] for key in projects & keepers.keys())
        own = {key for key, keeper in keepers.items() if keeper == self.worker_id}
        own_load = loads.pop(self.worker_id, 0)
        room = min(loads.values(), default=len(projects)) + 1 - own_load
        if wanted := sorted(projects - keepers.keys())[: max(room, 0)]:
            self._take_up("project", wanted)
        if dropped := [*(own - projects), *sorted(own & projects)[: room < 0]]:
            duties = delete(Claim).filter_by(kind="project", worker_id=self.worker_id)
            with self._store.database.write() as session:
                session.execute(duties.where(Claim.item_id.in_(dropped)))
        if housekeeper is None:
            self.keeps_house = self._take_up("housekeeping", [0])
        else:
            self.keeps_house = housekeeper == self.worker_id

    def _take_up(self, kind: ClaimKind, item_ids: list[int]) -> bool:
        """False if another worker was quicker."""
        claims = [Claim(kind=kind, item_id=key, worker_id=self.worker_id) for key in item_ids]
        try:
            with self._store.database.write() as session:
                session.add_all(claims)
        except IntegrityError:
            return False
        return True

    def _release(self) -> None:
        """During an outage this fails, and the next call makes up for it."""
        if tickets := self._ended_tickets.copy():
            with self._store.database.write() as session:
                session.execute(delete(Claim).where(Claim.ticket.in_(tickets)))
            self._ended_tickets -= tickets


def _keepers(session: Session, kind: ClaimKind) -> dict[int, str]:
    return dict(session.execute(select(Claim.item_id, Claim.worker_id).filter_by(kind=kind)).all())
