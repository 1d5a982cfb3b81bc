import asyncio
from collections.abc import AsyncIterable
from typing import Annotated

from anyio import from_thread
from fastapi import APIRouter, Depends, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.sse import EventSourceResponse
from sqlalchemy import String, cast, exists

from nearplane.accounts import access
from nearplane.accounts.access import Admin, Caller, project_for
from nearplane.errors import NotFoundError
from nearplane.labeling.tables import Answer, Task
from nearplane.labeling.verdicts import mark_stale, overlap_of, settle_and_wait
from nearplane.projects import service
from nearplane.projects.labels import Labels, add_labels, remove_label, rename_label
from nearplane.projects.schemas import (
    LabelChange,
    NewLabels,
    NewProject,
    ProjectChange,
    ProjectView,
)
from nearplane.projects.tables import Label, Project
from nearplane.web.common import Cursor, Id, Limit, Page, StoreDep, page_of, paged
from nearplane.web.repeats import RepeatDep

router = APIRouter(tags=["Projects"])
_EVENT_POLL_S = 0.5


@router.get("/projects")
def list_projects(
    user: Caller, store: StoreDep, cursor: Cursor = None, limit: Limit = 100
) -> Page[ProjectView]:
    query = paged(access.reachable_projects(user), Project.id, cursor, limit)
    with store.database.read() as session:
        projects = session.scalars(query).all()
        views = [service.project_view(session, project, user) for project in projects]
    return page_of(views, limit, lambda view: view.id)


@router.post("/projects", status_code=201)
def create_project(
    body: NewProject, admin: Admin, store: StoreDep, repeat: RepeatDep
) -> ProjectView:
    def create() -> ProjectView:
        project = service.create_project(session, store.settings, body)
        return service.project_view(session, project, admin)

    with store.database.write() as session:
        return repeat.once(session, ProjectView, create)


@router.get("/projects/{project_id}")
def get_project(project_id: Id, user: Caller, store: StoreDep) -> ProjectView:
    with store.database.read() as session:
        return service.project_view(session, project_for(session, user, project_id), user)


@router.patch("/projects/{project_id}")
def change_project(
    project_id: Id, body: ProjectChange, admin: Admin, store: StoreDep
) -> ProjectView:
    with store.database.write() as session:
        project = project_for(session, admin, project_id, lock=True)
        overlap = overlap_of(project)
        service.change_project(session, project, body)
        if overlap_of(project) != overlap:
            mark_stale(session, project)
    settle_and_wait(store, project_id)
    return get_project(project_id, admin, store)


@router.post("/projects/{project_id}/labels")
def create_labels(project_id: Id, body: NewLabels, admin: Admin, store: StoreDep) -> ProjectView:
    """Adds the labels that the project lacks. Answered frames can then be asked about them.
    A removed label comes back with its answers."""
    with store.database.write() as session:
        project = project_for(session, admin, project_id, lock=True)
        if add_labels(session, project.id, body.names):
            mark_stale(session, project)
    settle_and_wait(store, project_id)
    return get_project(project_id, admin, store)


@router.patch("/projects/{project_id}/labels")
def change_label(project_id: Id, body: LabelChange, admin: Admin, store: StoreDep) -> ProjectView:
    """Renames a label, or sets its threshold. Answers under the old name are still taken."""
    with store.database.write() as session:
        project = project_for(session, admin, project_id, lock=True)
        label = session.get_one(Label, Labels(session, project.id).id_of(body.label))
        if body.name:
            rename_label(session, label, body.name)
            project.verdict_sequence += 1  # The name `important` changes what is learnt.
        if body.threshold is not None:
            label.threshold = body.threshold
        return service.project_view(session, project, admin)


@router.delete("/projects/{project_id}/labels")
def delete_label(project_id: Id, label: str, admin: Admin, store: StoreDep) -> ProjectView:
    """Takes a label out of the verdicts, the model and the export. Its answers are kept."""
    with store.database.write() as session:
        project = project_for(session, admin, project_id, lock=True)
        label_id = Labels(session, project.id).id_of(label)
        remove_label(session, session.get_one(Label, label_id))
        # The two databases share no way to look into a JSON list, but both can search its text.
        has_it = cast(Answer.label_ids, String).regexp_match(f"[^0-9]{label_id}[^0-9]")
        mark_stale(session, project, exists().where(Answer.task_id == Task.id, has_it))
    settle_and_wait(store, project_id)
    return get_project(project_id, admin, store)


@router.get("/projects/{project_id}/events", response_class=EventSourceResponse)
async def follow_project(
    first: Annotated[ProjectView, Depends(get_project)],
    request: Request,
    store: StoreDep,
    bearer: access.Bearer,
) -> AsyncIterable[ProjectView]:
    """Server-sent events: the project now, and again each time it changes."""

    def look_again() -> ProjectView | None:
        # The stream must not outlive the caller's access.
        user = from_thread.run(access.find_caller, request, store, bearer)
        try:
            return get_project(first.id, user, store) if user else None
        except NotFoundError:
            return None

    sent, current = None, first
    while True:
        if current != sent:
            yield (sent := current)
        await asyncio.sleep(_EVENT_POLL_S)
        if request.app.state.stopping.is_set() or not (view := await run_in_threadpool(look_again)):
            return
        current = view
