"""Imports and their jobs."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import TypeAdapter, ValidationError
from sqlalchemy import select
from sqlalchemy.orm import Session
from starlette.datastructures import FormData, UploadFile

from nearplane.accounts.access import Admin, project_for, require_admin
from nearplane.errors import InvalidInputError, NotFoundError
from nearplane.media import service
from nearplane.media.discovery import readable_name
from nearplane.media.progress import job_view
from nearplane.media.schemas import Failure, FolderImport, JobView, VideoFps
from nearplane.media.tables import ImportJob, Source
from nearplane.projects.routes import get_project
from nearplane.projects.schemas import ProjectView
from nearplane.settings import MAX_VIDEO_FPS
from nearplane.sources import service as feeds
from nearplane.sources.archives import is_archive
from nearplane.store import Store
from nearplane.web.common import Cursor, Id, Limit, Page, StoreDep, page_of, paged
from nearplane.web.forms import posted_files
from nearplane.web.repeats import Repeat, RepeatDep

router = APIRouter(tags=["Import"], dependencies=[Depends(require_admin)])

_UPLOAD_FORM: dict[str, Any] = {
    "type": "object",
    "required": ["files"],
    "properties": {
        "files": {"type": "array", "items": {"type": "string", "format": "binary"}},
        "video_fps": TypeAdapter(VideoFps).json_schema(),
    },
}


@router.post(
    "/projects/{project_id}/media",
    status_code=202,
    openapi_extra={"requestBody": {"content": {"multipart/form-data": {"schema": _UPLOAD_FORM}}}},
)
async def upload_media(
    project: Annotated[ProjectView, Depends(get_project)],
    request: Request,
    store: StoreDep,
    repeat: RepeatDep,
) -> JobView:
    """Imports images, videos, zips and tars. A name may hold folders: `street/0001.jpg`."""
    # FastAPI would spool a declared form to disk before asking who sent it.
    async with posted_files(request, store.settings.data) as form:
        return await run_in_threadpool(_import_form, store, project.id, form, repeat)


@router.get("/import-folders")
def list_import_folders(store: StoreDep) -> Page[str]:
    """The server's folders that the operator allows imports from."""
    return Page(items=[readable_name(str(folder)) for folder in store.settings.import_folders])


@router.post("/projects/{project_id}/imports", status_code=202)
def import_folder(project_id: Id, body: FolderImport, admin: Admin, store: StoreDep) -> JobView:
    """Imports a folder, a file, a zip or a tar that is on the server."""
    path = service.importable_path(store.settings, body.path)
    video_fps = body.video_fps or store.settings.video_fps
    with store.database.write() as session:
        project = project_for(session, admin, project_id)
        if is_archive(path.name) and path.is_file():
            return job_view(feeds.import_archive(session, project.id, path, video_fps))
        return job_view(service.import_paths(session, project.id, [path], video_fps, confined=True))


@router.get("/projects/{project_id}/jobs")
def list_jobs(
    project_id: Id, admin: Admin, store: StoreDep, cursor: Cursor = None, limit: Limit = 50
) -> Page[JobView]:
    """Newest first."""
    jobs = select(ImportJob).filter_by(project_id=project_id)
    query = paged(jobs, ImportJob.id, cursor, limit, newest_first=True)
    with store.database.read() as session:
        project_for(session, admin, project_id)
        return page_of([job_view(job) for job in session.scalars(query)], limit, lambda job: job.id)


@router.get("/jobs/{job_id}")
def get_job(job_id: Id, store: StoreDep) -> JobView:
    with store.database.read() as session:
        return job_view(_job(session, job_id))


@router.post("/jobs/{job_id}/retry")
def retry_job(job_id: Id, store: StoreDep) -> JobView:
    """Continues a failed job from where it stopped."""
    with store.database.write() as session:
        job = _job(session, job_id)
        service.retry(job)
        return job_view(job)


@router.post("/jobs/{job_id}/cancel")
def cancel_job(job_id: Id, store: StoreDep) -> JobView:
    """Stops fetching from URLs, S3 or Commons. What has arrived is imported."""
    with store.database.write() as session:
        job = _job(session, job_id)
        feeds.cancel(job)
        return job_view(job)


@router.get("/projects/{project_id}/failures")
def list_failures(
    project_id: Id, admin: Admin, store: StoreDep, cursor: Cursor = None, limit: Limit = 100
) -> Page[Failure]:
    """The files that could not be read, each with its cause."""
    failed = select(Source).filter_by(project_id=project_id, state="failed")
    query = paged(failed, Source.id, cursor, limit)
    with store.database.read() as session:
        project_for(session, admin, project_id)
        failures = [Failure.model_validate(source) for source in session.scalars(query)]
    return page_of(failures, limit, lambda failure: failure.id)


def posted_video_fps(store: Store, form: FormData) -> float:
    try:
        given = form.get("video_fps") or store.settings.video_fps
        return TypeAdapter(VideoFps).validate_python(given)
    except ValidationError:
        raise InvalidInputError(f"video_fps must be above 0 and at most {MAX_VIDEO_FPS}") from None


def _job(session: Session, job_id: int) -> ImportJob:
    if (job := session.get(ImportJob, job_id)) is None:
        raise NotFoundError(f"There is no job {job_id}")
    return job


def _import_form(store: Store, project_id: int, form: FormData, repeat: Repeat) -> JobView:
    with store.database.read() as session:
        if earlier := repeat.earlier(session, JobView):
            return earlier
    uploads = [part for part in form.getlist("files") if isinstance(part, UploadFile)]
    if not uploads:
        raise InvalidInputError("Send the files as multipart/form-data, in the field `files`")
    video_fps = posted_video_fps(store, form)
    files = service.keep_uploads(store, [(part.filename or "", part.file) for part in uploads])
    with store.database.write() as session:
        return repeat.once(
            session,
            JobView,
            lambda: job_view(feeds.import_uploads(session, project_id, files, video_fps)),
        )
