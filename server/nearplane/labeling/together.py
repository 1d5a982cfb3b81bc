"""Batches and answers that arrive together share their transaction, and so its lock and commit."""

from collections.abc import Sequence
from typing import NamedTuple

from nearplane.accounts.access import project_for
from nearplane.accounts.tables import User
from nearplane.labeling.answers import store_answers
from nearplane.labeling.batches import Round, lease_batch
from nearplane.labeling.leases import own_tasks
from nearplane.labeling.schemas import AnswerView, Batch, NewAnswer, NewBatch
from nearplane.learning.live import LiveProjects
from nearplane.projects.labels import Labels
from nearplane.store import Store
from nearplane.web.repeats import Repeat


class BatchCall(NamedTuple):
    projects: LiveProjects
    project_id: int
    user: User
    wanted: NewBatch
    repeat: Repeat


class AnswerCall(NamedTuple):
    store: Store
    task_id: int
    user: User
    given: NewAnswer


def lease_all(calls: Sequence[BatchCall]) -> list[Batch]:
    """The calls are for one project."""
    first = calls[0]
    with first.projects.leasing(first.project_id, first.user) as (session, project, live):
        for user in {call.user.id: call.user for call in calls[1:]}.values():
            if user.role != "admin":
                project_for(session, user, project.id)
        shared = Round(session, project)

        def lease(call: BatchCall) -> Batch:
            return call.repeat.once(
                session,
                Batch,
                lambda: lease_batch(session, project, live, call.user, call.wanted, shared),
            )

        batches = list(map(lease, calls))
        project.selection_s += shared.seconds
        return batches


def answer_all(calls: Sequence[AnswerCall]) -> list[AnswerView]:
    views: dict[int, AnswerView] = {}
    with calls[0].store.database.write() as session:
        owned = own_tasks(session, [(call.user, call.task_id) for call in calls], lock=True)
        for project in {project.id: project for project, _ in owned}.values():
            places = [place for place, (its, _) in enumerate(owned) if its is project]
            given = [(owned[place][1], calls[place].given) for place in places]
            stored = store_answers(session, project, Labels(session, project.id), given)
            views.update(zip(places, stored, strict=True))
    return [views[place] for place in range(len(calls))]
