"""Gold frames: mixed into a person's work unseen, or shown in a qualifying round."""

import numpy as np
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from nearplane.accounts.tables import User
from nearplane.crowd.opinions import AGREED, Opinion
from nearplane.crowd.shapes import agreement, by_label
from nearplane.crowd.tables import GoldFrame
from nearplane.labeling.tables import Answer, Task, TaskKind, Verdict
from nearplane.projects.tables import Project


def truth_of(verdict: Verdict | None) -> Opinion:
    """The part of a verdict that a reviewer has decided."""
    if verdict is None:
        return Opinion(0, frozenset(), [])
    whole = Opinion(0, frozenset(verdict.label_ids), verdict.objects)
    return whole.only(frozenset(verdict.reviewed_label_ids))


def is_right(said: Opinion, truth: Opinion) -> bool:
    """Whether it has just the true labels, and for each, objects that match the true ones."""
    shared = said.label_ids & truth.label_ids
    ours, true = by_label(said.about(shared)), by_label(truth.about(shared))
    return all(agreement(ours[key], true[key]) >= AGREED for key in ours.keys() | true.keys())


def first_try_is_right(session: Session, task: Task) -> bool:
    answer = session.scalar(select(Answer).filter_by(task_id=task.id, revision=1))
    truth = truth_of(session.get(Verdict, task.frame_id))
    return answer is not None and is_right(
        Opinion(task.user_id, frozenset(answer.label_ids), answer.objects), truth
    )


def due_tasks(
    session: Session,
    project: Project,
    user: User,
    label_ids: frozenset[int],
    size: int,
    rng: np.random.Generator,
) -> list[Task]:
    """The gold tasks for a batch of this size, which keep the person's share of them."""
    if not (project.gold_share and size):
        return []
    own = select(func.count(), func.count().filter(Task.kind == "gold")).where(
        Task.project_id == project.id,
        Task.state.in_(("open", "answered")),
        Task.user_id == user.id,
        Task.kind.in_(("work", "gold")),
    )
    served, golden = session.execute(own).one()
    # The chance terms keep gold from coming at fixed places, or all at once to make up for
    # the time before there was any.
    due = int(project.gold_share * (served + size) + rng.random()) - golden
    count = min(due, int(2 * project.gold_share * size + rng.random()), size)
    return unseen_tasks(session, project, user, "gold", count, label_ids) if count > 0 else []


def unseen_tasks(
    session: Session,
    project: Project,
    user: User,
    kind: TaskKind,
    count: int,
    label_ids: frozenset[int] | None = None,
) -> list[Task]:
    tasks: list[Task] = []
    for frame_id, reviewed in session.execute(_unseen(project, user)).all():
        asked = sorted(label_ids.intersection(reviewed)) if label_ids else reviewed
        if asked and len(tasks) < count:
            tasks.append(Task(frame_id=frame_id, label_ids=asked, kind=kind))
    return tasks


def _unseen(project: Project, user: User) -> Select[int, list[int]]:
    seen = select(Task.id).where(
        Task.frame_id == GoldFrame.frame_id,
        Task.user_id == user.id,
        Task.state.not_in(("released", "expired")),
    )
    return (
        select(GoldFrame.frame_id, Verdict.reviewed_label_ids)
        .join(Verdict, Verdict.frame_id == GoldFrame.frame_id)
        .where(GoldFrame.project_id == project.id, ~seen.exists())
        .order_by(func.random())
    )
