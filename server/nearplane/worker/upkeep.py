"""Weighs each project's people as answers come."""

import time
from collections import defaultdict

from sqlalchemy import func, select

from nearplane.crowd.weighing import weigh_people
from nearplane.labeling.tables import StaleFrame
from nearplane.labeling.verdicts import settle
from nearplane.projects.tables import Project
from nearplane.worker.workshop import Workshop

_WEIGHING_REST = 9  # While answers keep coming, weighing takes at most a tenth of the time.


class Upkeep:
    """It uses no backbone and no pool, so it takes no turn."""

    def __init__(self, workshop: Workshop) -> None:
        self._workshop = workshop
        self._weigh_at: defaultdict[int, float] = defaultdict(float)
        self._stale: dict[int, int] = {}

    def __call__(self) -> None:
        store = self._workshop.store
        due = select(Project.id, Project.weighed_sequence < Project.verdict_sequence)
        due = due.where(self._workshop.claims.keeps(Project.id))
        stale = select(StaleFrame.project_id, func.count()).group_by(StaleFrame.project_id)
        with store.database.read() as session:
            projects = dict(session.execute(due).all())
            earlier, self._stale = self._stale, dict(session.execute(stale).all())
        for given_up in set(self._workshop.learners) - projects.keys():
            self._workshop.forget(given_up)
        for project_id, is_due in projects.items():
            if count := self._stale.get(project_id):
                if count == earlier.get(project_id):  # Otherwise a request is still at it.
                    settle(store, project_id, in_worker=True)
            elif (started := time.monotonic()) >= self._weigh_at[project_id] and is_due:
                weigh_people(store, project_id)
                ended = time.monotonic()
                self._weigh_at[project_id] = ended + _WEIGHING_REST * (ended - started)
