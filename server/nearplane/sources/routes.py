"""Imports from URLs, S3 and Wikimedia Commons; watches; and the user's own vectors."""

import shutil
import tempfile
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import TypeAdapter
from sqlalchemy import select
from starlette.datastructures import FormData, UploadFile

from nearplane.accounts.access import Admin, project_for, require_admin
from nearplane.errors import InvalidInputError, NotFoundError
from nearplane.media.discovery import name_parts
from nearplane.media.progress import job_view
from nearplane.media.routes import posted_video_fps
from nearplane.media.schemas import JobView, VideoFps
from nearplane.media.service import importable_path
from nearplane.projects.routes import get_project
from nearplane.projects.schemas import ProjectView
from nearplane.sources import service, vectors
from nearplane.sources.buckets import importable_prefix
from nearplane.sources.schemas import (
    Crawl,
    NewWatch,
    PrefixImport,
    UrlImport,
    VectorsAdded,
    VectorsView,
    WatchView,
)
from nearplane.sources.tables import Watch
from nearplane.sources.url_lists import Link, read_links
from nearplane.sources.vector_files import read_vectors
from nearplane.store import Store
from nearplane.web.common import Cursor, Id, Limit, Page, StoreDep, page_of, paged

router = APIRouter(tags=["Sources"], dependencies=[Depends(require_admin)])
ReachedProject = Annotated[ProjectView, Depends(get_project)]

_FILE = {"type": "string", "format": "binary"}


def _form(**optional: Any) -> dict[str, Any]:
    """FastAPI would spool a declared form to disk before asking who sent it."""
    schema = {"type": "object", "required": ["file"], "properties": {"file": _FILE, **optional}}
    return {"requestBody": {"content": {"multipart/form-data": {"schema": schema}}}}


@router.post("/projects/{project_id}/urls", status_code=202)
def import_urls(project_id: Id, body: UrlImport, admin: Admin, store: StoreDep) -> JobView:
    """Fetches images and videos. A URL may come with its name, author, licence and source."""
    links = [Link(url) if isinstance(url, str) else Link(**dict(url)) for url in body.urls]
    title = "1 URL" if len(links) == 1 else f"{len(links):,} URLs"
    video_fps = body.video_fps or store.settings.video_fps
    with store.database.write() as session:
        project = project_for(session, admin, project_id)
        return job_view(service.import_links(session, project.id, title, links, video_fps))


@router.post(
    "/projects/{project_id}/url-lists",
    status_code=202,
    openapi_extra=_form(video_fps=TypeAdapter(VideoFps).json_schema()),
)
async def import_url_list(project: ReachedProject, request: Request, store: StoreDep) -> JobView:
    """Fetches the URLs in a CSV or a text file."""
    async with request.form(max_files=1) as form:
        return await run_in_threadpool(_import_url_list, store, project.id, form)


@router.get("/import-buckets")
def list_import_buckets(store: StoreDep) -> Page[str]:
    """The S3 prefixes that the operator allows imports from."""
    return Page(items=store.settings.import_buckets)


@router.post("/projects/{project_id}/s3", status_code=202)
def import_prefix(project_id: Id, body: PrefixImport, admin: Admin, store: StoreDep) -> JobView:
    """Imports the images and videos below an S3 prefix."""
    prefix = importable_prefix(store.settings, body.url)
    video_fps = body.video_fps or store.settings.video_fps
    with store.database.write() as session:
        project = project_for(session, admin, project_id)
        return job_view(service.import_prefix(session, project.id, prefix, video_fps))


@router.post("/projects/{project_id}/crawls", status_code=202)
def crawl(project_id: Id, body: Crawl, admin: Admin, store: StoreDep) -> JobView:
    """Imports the best matches on Wikimedia Commons, with their authors and licences."""
    with store.database.write() as session:
        project = project_for(session, admin, project_id)
        return job_view(service.crawl(session, project.id, body.keywords, body.limit))


@router.post("/projects/{project_id}/watches", status_code=201)
def create_watch(project_id: Id, body: NewWatch, admin: Admin, store: StoreDep) -> WatchView:
    """Imports what a folder or an S3 prefix holds, and from then on whatever arrives in it."""
    importable = importable_prefix if body.path.startswith("s3:") else importable_path
    place = importable(store.settings, body.path)
    video_fps = body.video_fps or store.settings.video_fps
    with store.database.write() as session:
        project = project_for(session, admin, project_id, lock=True)
        watch = service.watch(session, project.id, place, video_fps, confined=True)
        return WatchView.model_validate(watch)


@router.get("/projects/{project_id}/watches")
def list_watches(
    project: ReachedProject, store: StoreDep, cursor: Cursor = None, limit: Limit = 100
) -> Page[WatchView]:
    query = paged(select(Watch).filter_by(project_id=project.id), Watch.id, cursor, limit)
    with store.database.read() as session:
        watches = session.scalars(query)
        return page_of([WatchView.model_validate(it) for it in watches], limit, lambda it: it.id)


@router.delete("/watches/{watch_id}", status_code=204)
def delete_watch(watch_id: Id, store: StoreDep) -> None:
    """Stops watching. The frames stay."""
    with store.database.write() as session:
        if (watch := session.get(Watch, watch_id)) is None:
            raise NotFoundError(f"There is no watch {watch_id}")
        session.delete(watch)


@router.get("/projects/{project_id}/vectors")
def get_vectors(project_id: Id, admin: Admin, store: StoreDep) -> VectorsView:
    with store.database.read() as session:
        return vectors.vectors_view(session, project_for(session, admin, project_id))


@router.post("/projects/{project_id}/vectors", openapi_extra=_form(names=_FILE))
async def add_vectors(project: ReachedProject, request: Request, store: StoreDep) -> VectorsAdded:
    """Takes vectors in place of the backbone's: Parquet, or .npy with a text file of `names`.
    A project's first vectors must come before its first pictures."""
    async with request.form(max_files=2) as form:
        return await run_in_threadpool(_add_vectors, store, project.id, form)


def _posted_file(form: FormData) -> tuple[UploadFile, str]:
    if not isinstance(part := form.get("file"), UploadFile):
        raise InvalidInputError("Send the file as multipart/form-data, in the field `file`")
    return part, "/".join(name_parts(part.filename or "")) or "upload"


def _import_url_list(store: Store, project_id: int, form: FormData) -> JobView:
    part, title = _posted_file(form)
    links, video_fps = read_links(part.file.read()), posted_video_fps(store, form)
    with store.database.write() as session:
        return job_view(service.import_links(session, project_id, title, links, video_fps))


def _add_vectors(store: Store, project_id: int, form: FormData) -> VectorsAdded:
    part, title = _posted_file(form)
    names = form.get("names")
    listed = names.file.read() if isinstance(names, UploadFile) else (names or "").encode()
    with tempfile.NamedTemporaryFile(dir=store.uploads) as copy:  # A .npy is mapped from a path.
        shutil.copyfileobj(part.file, copy)
        copy.flush()
        given = read_vectors(Path(copy.name), listed or None)
        return vectors.add_vectors(store, project_id, title, given)
