import time

from fastapi import APIRouter
from sqlalchemy import select

from nearplane.accounts.access import Admin, Caller, project_for
from nearplane.errors import NotFoundError
from nearplane.labeling import answers, curation, leases
from nearplane.labeling.schemas import (
    Added,
    AnswerView,
    Batch,
    ChosenFrames,
    Lease,
    Marks,
    NewAnswer,
    NewAnswers,
    NewBatch,
    NewTestFrames,
    Skip,
    TaskIds,
    TaskView,
)
from nearplane.labeling.tables import Task
from nearplane.labeling.together import AnswerCall, BatchCall, answer_all, lease_all
from nearplane.learning.live import LiveProjectsDep
from nearplane.projects.labels import Labels
from nearplane.web.common import Cursor, Id, Limit, Page, StoreDep, page_of
from nearplane.web.convoys import Convoys
from nearplane.web.repeats import RepeatDep

router = APIRouter(tags=["Labelling"])
_RECENT_ANSWERS = 24
_batches, _answers = Convoys(lease_all), Convoys(answer_all)


@router.post("/projects/{project_id}/batches")
async def create_batch(
    project_id: Id, body: NewBatch, user: Caller, projects: LiveProjectsDep, repeat: RepeatDep
) -> Batch:
    """Leases the frames that are most worth labelling. Each call returns new tasks."""
    call = BatchCall(projects, project_id, user, body, repeat)
    return await _batches.join((projects, project_id), call)


@router.get("/projects/{project_id}/tasks")
def list_open_tasks(
    project_id: Id, user: Caller, store: StoreDep, cursor: Cursor = None, limit: Limit = 200
) -> Page[TaskView]:
    """The caller's open leases."""
    query = (
        select(Task)
        .filter_by(project_id=project_id, state="open", user_id=user.id)
        .where(Task.expires_at > time.time(), Task.id > int(cursor or 0))
        .order_by(Task.id)
        .limit(limit + 1)
    )
    with store.database.read() as session:
        labels = Labels(session, project_for(session, user, project_id).id)
        views = leases.task_views(session, session.scalars(query).all(), labels)
    return page_of(views, limit, lambda view: view.id)


@router.get("/projects/{project_id}/tasks/answered")
def list_answered_tasks(project_id: Id, user: Caller, store: StoreDep) -> Page[TaskView]:
    """The caller's latest answers, newest first. Answering one of them again corrects it."""
    query = (
        select(Task)
        .filter_by(project_id=project_id, state="answered", user_id=user.id)
        .where(Task.kind.in_(("work", "gold")))
        .order_by(Task.id.desc())
        .limit(_RECENT_ANSWERS)
    )
    with store.database.read() as session:
        labels = Labels(session, project_for(session, user, project_id).id)
        return Page(items=leases.task_views(session, session.scalars(query).all(), labels))


@router.get("/tasks/{task_id}")
def get_task(task_id: Id, user: Caller, store: StoreDep) -> TaskView:
    with store.database.read() as session:
        project, task = leases.own_task(session, user, task_id, lock=False)
        return leases.task_views(session, [task], Labels(session, project.id))[0]


@router.get("/tasks/{task_id}/answer")
def get_answer(task_id: Id, user: Caller, store: StoreDep) -> AnswerView:
    """The task's newest answer."""
    with store.database.read() as session:
        project, task = leases.own_task(session, user, task_id, lock=False)
        if (answer := answers.latest_answer(session, task)) is None:
            raise NotFoundError(f"Task {task_id} has no answer")
        return answers.answer_view(answer, task, Labels(session, project.id))


@router.put("/tasks/{task_id}/answer")
async def put_answer(task_id: Id, body: NewAnswer, user: Caller, store: StoreDep) -> AnswerView:
    """Stores the answer on disk, then replies. The same objects again store nothing more;
    different ones are a new revision. It is accepted after the lease has ended, too."""
    return await _answers.join(id(store), AnswerCall(store, task_id, user, body))


@router.put("/answers")
def put_answers(body: NewAnswers, user: Caller, store: StoreDep) -> Page[AnswerView]:
    """Stores several answers: all of them, or none."""
    calls = [AnswerCall(store, given.task_id, user, given) for given in body.answers]
    return Page(items=answer_all(calls) if calls else [])


@router.post("/tasks/{task_id}/skip")
def skip_task(task_id: Id, user: Caller, store: StoreDep, body: Skip | None = None) -> Lease:
    """Gives the frame back unanswered. It goes to others, and never to the caller again."""
    with store.database.write() as session:
        project, task = leases.own_task(session, user, task_id, lock=True)
        leases.skip(project, task, body.active_ms if body else 0)
        return Lease.model_validate(task)


@router.post("/tasks/release")
def release_tasks(body: TaskIds, user: Caller, store: StoreDep) -> Page[Lease]:
    """Ends leases early. The frames can go to anyone again."""
    with store.database.write() as session:
        owned = leases.own_tasks(session, [(user, key) for key in body.task_ids], lock=True)
        for _, task in owned:
            leases.release(task)
        return Page(items=[Lease.model_validate(task) for _, task in owned])


@router.post("/tasks/renew")
def renew_tasks(body: TaskIds, user: Caller, store: StoreDep) -> Page[Lease]:
    """Extends leases. One that ended becomes `open` again if its frame is still free."""
    with store.database.write() as session:
        owned = leases.own_tasks(session, [(user, key) for key in body.task_ids], lock=True)
        for project, task in owned:
            leases.renew(session, project, task)
        return Page(items=[Lease.model_validate(task) for _, task in owned])


@router.post("/projects/{project_id}/queue")
def send_to_front(
    project_id: Id, body: ChosenFrames, admin: Admin, store: StoreDep, projects: LiveProjectsDep
) -> Added:
    """The next batches start with these frames. Of more than 20, the audit keeps its share."""
    with projects.hold(project_id, admin) as live, store.database.write() as session:
        project = project_for(session, admin, project_id, lock=True)
        return curation.send_to_front(session, project, live.published.pool, body)


@router.post("/projects/{project_id}/marks")
def mark_frames(project_id: Id, body: Marks, admin: Admin, store: StoreDep) -> Added:
    """In a frame project, answers yes (or no) for these frames without leasing them."""
    with store.database.write() as session:
        return curation.mark(
            session, project_for(session, admin, project_id, lock=True), admin, body
        )


@router.post("/projects/{project_id}/test-set")
def add_test_frames(project_id: Id, body: NewTestFrames, admin: Admin, store: StoreDep) -> Added:
    """Adds frames to the fixed test set. They take up to half of each batch until all are
    answered, never train, and get their own line on the curve."""
    with store.database.write() as session:
        project = project_for(session, admin, project_id, lock=True)
        return curation.add_test_frames(session, project, body)
