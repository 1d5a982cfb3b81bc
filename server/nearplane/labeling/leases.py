"""A task's life between the batch and the answer."""

import time
from collections.abc import Sequence

from sqlalchemy import bindparam, exists, select, update
from sqlalchemy.orm import Session

from nearplane.accounts.tables import Membership, User
from nearplane.crowd.opinions import Wanted
from nearplane.crowd.tables import Standing
from nearplane.errors import ConflictError, NotFoundError
from nearplane.labeling.answers import latest_answer
from nearplane.labeling.objects import from_stored
from nearplane.labeling.schemas import Mask, TaskView
from nearplane.labeling.tables import Task, Verdict
from nearplane.labeling.verdicts import overlap_of
from nearplane.media.schemas import frame_view
from nearplane.media.tables import Frame
from nearplane.projects.labels import Labels
from nearplane.projects.tables import Project

_EXPIRE = (
    update(Task)
    .where(Task.project_id == bindparam("project"), Task.state == "open")
    .where(Task.expires_at <= bindparam("now"))
    .values(state="expired")
)
_FRAMES = select(Frame).where(Frame.id.in_(bindparam("frame_ids", expanding=True)))
_ASKED = Task.id.in_(bindparam("task_ids", expanding=True))
_OF_THE_CALLERS = Task.user_id.in_(bindparam("user_ids", expanding=True))
_THEIR_PROJECTS = (
    select(Project)
    .where(Project.id.in_(select(Task.project_id).where(_ASKED, _OF_THE_CALLERS)))
    .order_by(Project.id)  # Locks taken in one order cannot deadlock.
)
_LOCK_THEIR_PROJECTS = _THEIR_PROJECTS.with_for_update()
_TASKS = select(
    Task,
    exists().where(Membership.user_id == Task.user_id, Membership.project_id == Task.project_id),
).where(_ASKED)


def own_tasks(
    session: Session, asked: Sequence[tuple[User, int]], *, lock: bool
) -> list[tuple[Project, Task]]:
    """Each user's task. They are read after the locks are taken, so that none can be stale."""
    ids = {"task_ids": [key for _, key in asked], "user_ids": [user.id for user, _ in asked]}
    found = session.scalars(_LOCK_THEIR_PROJECTS if lock else _THEIR_PROJECTS, ids)
    projects = {project.id: project for project in found}
    tasks = {task.id: (task, is_member) for task, is_member in session.execute(_TASKS, ids)}
    owned = []
    for user, task_id in asked:
        task, is_member = tasks.get(task_id, (None, False))
        is_own = task and task.user_id == user.id and (is_member or user.role == "admin")
        if not (task and is_own and task.project_id in projects):
            raise NotFoundError(f"You have no task {task_id}")
        owned.append((projects[task.project_id], task))
    return owned


def own_task(session: Session, user: User, task_id: int, *, lock: bool) -> tuple[Project, Task]:
    return own_tasks(session, [(user, task_id)], lock=lock)[0]


def expire_leases(session: Session, project_id: int) -> None:
    session.connection().execute(_EXPIRE, {"project": project_id, "now": time.time()})


def release(task: Task) -> None:
    if task.state == "open":
        task.state = "released"


def release_all(session: Session, user: User, project_id: int | None = None) -> None:
    own = update(Task).filter_by(user_id=user.id, state="open").values(state="released")
    session.execute(own if project_id is None else own.filter_by(project_id=project_id))


def skip(project: Project, task: Task, active_ms: float) -> None:
    """The frame goes back to the pool, but never to this person."""
    if task.state in ("answered", "returned"):
        raise ConflictError(f"Task {task.id} is already answered")
    if task.state != "skipped":
        task.state, task.skipped_after_ms = "skipped", round(active_ms)
        project.labeling_ms += task.skipped_after_ms


def renew(session: Session, project: Project, task: Task) -> None:
    """Extends the lease. One that has ended is taken up again if nobody else has the frame."""
    if task.state in ("expired", "released") and _is_free(session, project, task):
        task.state, task.expires_at = "open", 0
    if task.state == "open":
        task.expires_at = max(task.expires_at, time.time() + project.lease_s)


def task_views(session: Session, tasks: Sequence[Task], labels: Labels) -> list[TaskView]:
    found = session.scalars(_FRAMES, {"frame_ids": [task.frame_id for task in tasks]})
    frames = {frame.id: frame for frame in found}
    return [_task_view(session, task, frames[task.frame_id], labels) for task in tasks]


def _task_view(session: Session, task: Task, frame: Frame, labels: Labels) -> TaskView:
    size = [frame.height, frame.width]
    lapsed = task.state == "open" and task.expires_at <= time.time()
    objects = task.start_objects
    if task.state in ("answered", "returned") and (answer := latest_answer(session, task)):
        objects = answer.objects
    return TaskView(
        id=task.id,
        state="expired" if lapsed else task.state,
        expires_at=task.expires_at,
        project_id=task.project_id,
        labels=labels.names_of(task.label_ids),
        frame=frame_view(frame),
        seed_mask=Mask(size=size, counts=task.seeds[-1]) if task.seeds else None,
        seed_label=labels.names.get(task.seed_label_id or 0),
        model_version=task.model_version,
        objects=None if objects is None else [from_stored(each, labels) for each in objects],
        comment=task.comment,
        qualifying=task.kind == "qualifying",
    )


def _is_free(session: Session, project: Project, task: Task) -> bool:
    standing = session.get(Standing, (project.id, task.user_id))
    others = session.scalars(select(Task).filter_by(frame_id=task.frame_id)).all()
    own = [other for other in others if other.user_id == task.user_id]
    if any(other.state == "open" or other.id > task.id for other in own):
        return False
    if task.kind == "review":
        return True
    if project.paused or (standing and standing.excluded):
        return False
    if task.kind != "work" or task.comment:
        return True
    verdict = session.get(Verdict, task.frame_id)
    seats = overlap_of(project).at_first
    if verdict and set(task.label_ids) <= set(verdict.label_ids):
        seats = Wanted(**verdict.wanted).count if verdict.wanted else 0
    return sum(other.state == "open" for other in others) < seats
