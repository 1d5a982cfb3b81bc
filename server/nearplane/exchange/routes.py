from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from sqlalchemy import select
from starlette.background import BackgroundTask
from starlette.datastructures import FormData, UploadFile

from nearplane.accounts.access import Admin, project_for, require_admin
from nearplane.errors import InvalidInputError
from nearplane.exchange import snapshots
from nearplane.exchange.bundle import bundle_of
from nearplane.exchange.detection import Contents
from nearplane.exchange.exporting import start_export
from nearplane.exchange.importing import import_document, read_document
from nearplane.exchange.schemas import (
    ExportOptions,
    ImportOptions,
    ImportReport,
    NewSnapshot,
    SnapshotView,
)
from nearplane.exchange.tables import Snapshot
from nearplane.projects.routes import get_project
from nearplane.projects.schemas import ProjectView
from nearplane.store import Store
from nearplane.web.common import Cursor, Id, Limit, Page, StoreDep, page_of, paged
from nearplane.web.downloads import download
from nearplane.web.forms import posted_files

router = APIRouter(tags=["Formats"], dependencies=[Depends(require_admin)])
OpenProject = Annotated[ProjectView, Depends(get_project)]

_FILES = {"type": "array", "items": {"type": "string", "format": "binary"}}
_FORM: dict[str, Any] = {"type": "object", "required": ["files"], "properties": {"files": _FILES}}
_MEDIA_TYPES = ("application/json", "application/zip", "text/csv", "application/x-ndjson")


@router.post(
    "/projects/{project_id}/annotations",
    openapi_extra={"requestBody": {"content": {"multipart/form-data": {"schema": _FORM}}}},
)
async def import_annotations(
    project: OpenProject,
    options: Annotated[ImportOptions, Query()],
    request: Request,
    store: StoreDep,
) -> ImportReport:
    """Imports another tool's labels for frames that the project has, and replies when they are
    stored. Send one file, a zip or tar, or files whose names hold their folders."""
    # FastAPI would spool a declared form to disk before asking who sent it.
    async with posted_files(request, store.settings.data) as form:
        return await run_in_threadpool(_import_form, store, project, options, form)


@router.get(
    "/projects/{project_id}/export",
    response_class=StreamingResponse,
    responses={200: {"content": {media_type: {} for media_type in _MEDIA_TYPES}}},
)
def export_labels(
    project: OpenProject, options: Annotated[ExportOptions, Query()], store: StoreDep
) -> StreamingResponse:
    """Every answered frame. It holds nothing of the model's."""
    export = start_export(store, project.id, options)
    response = download(export.chunks, export.file_name, export.media_type)
    response.background = BackgroundTask(export.chunks.close)  # Also if the download is cancelled.
    return response


@router.post("/projects/{project_id}/snapshots", status_code=201)
def take_snapshot(project: OpenProject, body: NewSnapshot, store: StoreDep) -> SnapshotView:
    """Keeps the labels as they are now, for `export?snapshot=NAME`."""
    return SnapshotView.model_validate(snapshots.take_snapshot(store, project.id, body.name))


@router.get("/projects/{project_id}/snapshots")
def list_snapshots(
    project: OpenProject, store: StoreDep, cursor: Cursor = None, limit: Limit = 100
) -> Page[SnapshotView]:
    """Newest first."""
    own = select(Snapshot).filter_by(project_id=project.id)
    query = paged(own, Snapshot.id, cursor, limit, newest_first=True)
    with store.database.read() as session:
        views = [SnapshotView.model_validate(s) for s in session.scalars(query)]
    return page_of(views, limit, lambda view: view.id)


@router.delete("/projects/{project_id}/snapshots/{snapshot_id}", status_code=204)
def remove_snapshot(project_id: Id, snapshot_id: Id, admin: Admin, store: StoreDep) -> None:
    with store.database.write() as session:
        project = project_for(session, admin, project_id, lock=True)
        snapshots.remove_snapshot(session, project.id, snapshot_id)


def _import_form(
    store: Store, project: ProjectView, options: ImportOptions, form: FormData
) -> ImportReport:
    uploads = [part for part in form.getlist("files") if isinstance(part, UploadFile)]
    if not uploads:
        raise InvalidInputError("Send the files as multipart/form-data, in the field `files`")
    if others := sorted(form.keys() - {"files"}):
        raise InvalidInputError(f"Options go in the address, not in the form: {others[0]}")
    files = [(part.filename or "upload", part.file, part.size or 0) for part in uploads]
    with bundle_of(files, store.settings.max_archive_mb) as bundle:
        format, document = read_document(Contents(bundle, options.format), options, project.labels)
        return import_document(store, project.id, format, document, options)
