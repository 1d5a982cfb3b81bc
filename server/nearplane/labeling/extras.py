"""Which of the things that most batches can ignore a project has, in one query and not in six."""

import time
from typing import NamedTuple

from sqlalchemy import Integer, bindparam, exists, select
from sqlalchemy.orm import Session

from nearplane.crowd.tables import GoldFrame
from nearplane.exchange.tables import ImportedSeed
from nearplane.labeling.tables import QueuedFrame, Task
from nearplane.seeding.tables import SeedRecord

_PROJECT = bindparam("project_id", type_=Integer)
_EXTRAS = select(
    exists().where(
        Task.project_id == _PROJECT, Task.state == "open", Task.expires_at <= bindparam("now")
    ),
    exists().where(Task.project_id == _PROJECT, Task.state == "returned"),
    exists().where(QueuedFrame.project_id == _PROJECT),
    exists().where(GoldFrame.project_id == _PROJECT),
    exists().where(ImportedSeed.project_id == _PROJECT),
    exists().where(SeedRecord.project_id == _PROJECT, SeedRecord.withheld),
)


class Extras(NamedTuple):
    lapsed_leases: bool
    returned_tasks: bool
    queue: bool
    gold: bool
    imported_seeds: bool
    withheld_seeds: bool


def extras_of(session: Session, project_id: int) -> Extras:
    arguments = {"project_id": project_id, "now": time.time()}
    return Extras(*session.connection().execute(_EXTRAS, arguments).one())
