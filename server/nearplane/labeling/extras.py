"""Which of the things that most batches can ignore a project has, in one query and not in six."""

import time
from typing import NamedTuple

from sqlalchemy import Integer, bindparam, exists, func, select
from sqlalchemy.orm import Session

from nearplane.crowd.tables import GoldFrame
from nearplane.exchange.tables import ImportedSeed
from nearplane.labeling.tables import QueuedFrame, Task
from nearplane.seeding.tables import SeedRecord

# Where PostgreSQL expects a match, it looks for it by reading the table from the start. So it is
# told which project is meant, and tasks are counted.
_PROJECT = bindparam("project_id", type_=Integer, literal_execute=True)
_TASKS = select(func.count()).where(Task.project_id == _PROJECT)
_EXTRAS = select(
    _TASKS.where(Task.state == "open", Task.expires_at <= bindparam("now")).scalar_subquery() > 0,
    _TASKS.where(Task.state == "returned").scalar_subquery() > 0,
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
