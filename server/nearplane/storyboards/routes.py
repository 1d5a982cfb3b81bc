"""Videos and their storyboards."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, UploadFile
from fastapi.responses import StreamingResponse
from PIL import Image

from nearplane.accounts.access import Admin, project_for
from nearplane.media.pictures import load_picture
from nearplane.media.schemas import FrameView, frame_view
from nearplane.media.tables import Frame, Source
from nearplane.storyboards import service
from nearplane.storyboards.document import Keyframe
from nearplane.storyboards.gpx import read_track
from nearplane.storyboards.page import PICTURE_PX, page_text
from nearplane.storyboards.schemas import (
    KeyframeChange,
    Length,
    StoryboardChange,
    StoryboardView,
    VideoView,
)
from nearplane.storyboards.videos import VIDEOS, Video, frame_from, video_view
from nearplane.web.common import Cursor, Id, Limit, Page, StoreDep, page_of, paged
from nearplane.web.downloads import download

router = APIRouter(tags=["Storyboards"])
_STORYBOARD = "/videos/{video_id}/storyboard"


@router.get("/projects/{project_id}/videos")
def list_videos(
    project_id: Id, admin: Admin, store: StoreDep, cursor: Cursor = None, limit: Limit = 50
) -> Page[VideoView]:
    query = paged(VIDEOS.where(Source.project_id == project_id), Source.id, cursor, limit)
    with store.database.read() as session:
        project_for(session, admin, project_id)
        videos = session.scalars(query).all()
        return page_of([video_view(session, it) for it in videos], limit, lambda view: view.id)


@router.get("/videos/{video_id}")
def get_video(video: Video, store: StoreDep) -> VideoView:
    with store.database.read() as session:
        return video_view(session, video)


@router.get("/videos/{video_id}/frame")
def get_frame_at(
    video: Video, store: StoreDep, time_s: Annotated[float, Query(ge=0, allow_inf_nan=False)]
) -> FrameView:
    """The first frame from that time on, or else the last."""
    with store.database.read() as session:
        return frame_view(frame_from(session, video, time_s))


@router.post(_STORYBOARD, status_code=202)
def build_storyboard(video: Video, store: StoreDep) -> VideoView:
    """Builds it in the background, or rebuilds it. Pins, drops, its length and its track stay."""
    with store.database.write() as session:
        service.ask_for_build(session, video)
        return video_view(session, video)


@router.get(_STORYBOARD)
def get_storyboard(video: Video, store: StoreDep, frames: Length | None = None) -> StoryboardView:
    with store.database.read() as session:
        return service.storyboard_view(session, video, frames)


@router.patch(_STORYBOARD)
def change_storyboard(video: Video, body: StoryboardChange, store: StoreDep) -> StoryboardView:
    with store.database.write() as session:
        service.built_storyboard(session, video, lock=True).length = body.length
        return service.storyboard_view(session, video)


@router.put(_STORYBOARD + "/keyframes/{frame_id}")
def change_keyframe(
    video: Video, frame_id: Id, body: KeyframeChange, store: StoreDep
) -> StoryboardView:
    """Pins, drops or swaps in any frame of the video. The next in rank takes a dropped place."""
    with store.database.write() as session:
        board = service.built_storyboard(session, video, lock=True)
        service.change_keyframe(session, board, frame_id, body)
        return service.storyboard_view(session, video)


@router.get(_STORYBOARD + "/keyframes/{frame_id}/alternatives")
def list_alternatives(video: Video, frame_id: Id, store: StoreDep) -> Page[Keyframe]:
    """Frames of the same event that could take this one's place, the likeliest first."""
    with store.database.read() as session:
        board = service.built_storyboard(session, video)
        return Page(items=service.alternatives(session, board, frame_id))


@router.delete(_STORYBOARD + "/dropped")
def restore_dropped_keyframes(video: Video, store: StoreDep) -> StoryboardView:
    with store.database.write() as session:
        service.restore_dropped(session, service.built_storyboard(session, video, lock=True))
        return service.storyboard_view(session, video)


@router.put(_STORYBOARD + "/track")
def put_track(
    video: Video,
    store: StoreDep,
    file: UploadFile,
    offset_s: Annotated[
        float, Form(allow_inf_nan=False, description="From the track's start to the video's")
    ] = 0,
) -> StoryboardView:
    """Draws the events along a GPX track."""
    track = read_track(file.file, offset_s)
    with store.database.write() as session:
        service.set_track(service.built_storyboard(session, video, lock=True), track)
        return service.storyboard_view(session, video)


@router.delete(_STORYBOARD + "/track")
def remove_track(video: Video, store: StoreDep) -> StoryboardView:
    with store.database.write() as session:
        service.built_storyboard(session, video, lock=True).track = None
        return service.storyboard_view(session, video)


@router.get(
    _STORYBOARD + "/export",
    response_class=StreamingResponse,
    responses={200: {"content": {"text/html": {}, "application/json": {}}}},
)
def export_storyboard(
    video: Video,
    store: StoreDep,
    format: Literal["html", "json"] = "html",
    frames: Length | None = None,
) -> StreamingResponse:
    """The same page and JSON that `nearplane storyboard` writes."""
    with store.database.read() as session:
        board = service.built_storyboard(session, video)
        document = service.document_of(session, video, board, frames)
        file_name = document.video.rpartition("/")[2]

        def picture(keyframe: Keyframe) -> Image.Image:
            return load_picture(store, session.get_one(Frame, keyframe.frame_id), PICTURE_PX)

        if format == "json":
            text, media_type = document.model_dump_json(), "application/json"
        else:
            text, media_type = page_text(document, picture, file_name), "text/html"
    return download(iter([text]), f"{file_name}.storyboard.{format}", media_type)
