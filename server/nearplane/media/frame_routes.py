"""Frames and their pictures."""

import threading
from collections.abc import Callable
from typing import Annotated, Any

from anyio import CapacityLimiter, to_thread
from cachetools import LRUCache, cached
from fastapi import APIRouter, Depends, Query, Request, Response
from sqlalchemy import select

from nearplane.accounts.access import Admin, Caller, project_for
from nearplane.errors import ConflictError, NotFoundError
from nearplane.media import pictures
from nearplane.media.clips import clip_of
from nearplane.media.copies import to_jpeg
from nearplane.media.schemas import FrameView, frame_view
from nearplane.media.tables import Frame
from nearplane.projects.tables import Project
from nearplane.store import Store
from nearplane.web.common import Cursor, Id, Limit, Page, StoreDep, page_of, paged

router = APIRouter(tags=["Frames"])
_JPEG: dict[int | str, dict[str, Any]] = {200: {"content": {"image/jpeg": {}}}}
_WEBM: dict[int | str, dict[str, Any]] = {200: {"content": {"video/webm": {}}}}
_ONE_CLIP_AT_A_TIME = CapacityLimiter(1)  # Or clips would take the cores and threads of answers.
_THUMBNAIL_CACHE_BYTES = 64_000_000

ClipSeconds = Annotated[float, Query(ge=0, le=180)]


def _reachable_frame(frame_id: Id, user: Caller, store: StoreDep) -> Frame:
    missing = NotFoundError(f"There is no frame {frame_id} that you can open")
    with store.database.read() as session:
        if (frame := session.get(Frame, frame_id)) is None:
            raise missing
        try:
            project_for(session, user, frame.project_id)
        except NotFoundError:
            raise missing from None
        return frame


ReachableFrame = Annotated[Frame, Depends(_reachable_frame)]


@router.get("/projects/{project_id}/frames")
def list_frames(
    project_id: Id, admin: Admin, store: StoreDep, cursor: Cursor = None, limit: Limit = 200
) -> Page[FrameView]:
    query = paged(select(Frame).filter_by(project_id=project_id), Frame.id, cursor, limit)
    with store.database.read() as session:
        project_for(session, admin, project_id)
        frames = session.scalars(query)
        return page_of([frame_view(frame) for frame in frames], limit, lambda view: view.id)


@router.get("/frames/{frame_id}")
async def get_frame(frame: ReachableFrame) -> FrameView:
    return frame_view(frame)


@router.get("/frames/{frame_id}/image", response_class=Response, responses=_JPEG)
def get_image(frame: ReachableFrame, request: Request, store: StoreDep) -> Response:
    """The upright frame at full size. Every coordinate refers to this picture."""
    return _jpeg_response(request, store, frame, pictures.picture_bytes)


@router.get("/frames/{frame_id}/thumbnail", response_class=Response, responses=_JPEG)
def get_thumbnail(frame: ReachableFrame, request: Request, store: StoreDep) -> Response:
    return _jpeg_response(request, store, frame, _thumbnail)


@router.get("/frames/{frame_id}/clip", response_class=Response, responses=_WEBM)
async def get_clip(
    frame: ReachableFrame,
    store: StoreDep,
    before_s: ClipSeconds = 2,
    after_s: ClipSeconds = 2,
    speed: Annotated[float, Query(ge=1, le=32)] = 1,
) -> Response:
    """The video around a frame as silent WebM, whatever the original's codec."""
    if frame.time_s is None:
        raise ConflictError(f"{frame.name} is a picture, not a frame of a video")
    span = (max(0.0, frame.time_s - before_s), frame.time_s + after_s)
    webm = await to_thread.run_sync(
        clip_of, store, frame, *span, speed, limiter=_ONE_CLIP_AT_A_TIME
    )
    return Response(webm, media_type="video/webm")


@cached(
    LRUCache(_THUMBNAIL_CACHE_BYTES, getsizeof=len),
    key=lambda store, frame: (store.settings.data, frame.id),  # Ids are never used again.
    lock=threading.Lock(),
)
def _thumbnail(store: Store, frame: Frame) -> bytes:
    return to_jpeg(pictures.load_picture(store, frame, pictures.THUMBNAIL_PX), quality=85)


def _jpeg_response(
    request: Request, store: Store, frame: Frame, jpeg: Callable[[Store, Frame], bytes]
) -> Response:
    # The browser must ask each time: after a sign-out it may not show the picture, and another
    # data folder served at this address gives the same ids to other pictures. A frame's picture
    # never changes, so the answer needs no look at it.
    with store.database.read() as session:
        born = session.scalar(select(Project.created_at).filter_by(id=frame.project_id))
    headers = {"Cache-Control": "private, no-cache", "ETag": f'"{born}-{frame.id}"'}
    if request.headers.get("if-none-match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    return Response(jpeg(store, frame), media_type="image/jpeg", headers=headers)
