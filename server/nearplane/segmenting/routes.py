import math

import numpy as np
from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import select

from nearplane import masks
from nearplane.errors import InvalidInputError, TooManyAttemptsError
from nearplane.labeling.schemas import Mask
from nearplane.labeling.tables import Task
from nearplane.learning.tables import FrameRegions
from nearplane.media.frame_routes import ReachableFrame
from nearplane.media.neighbours import neighbours
from nearplane.media.pictures import load_picture
from nearplane.media.tables import Frame
from nearplane.segmenting.messages import FrameRef, Segment, Track
from nearplane.segmenting.schemas import Clicks, MasksToTrack, Point, Segmented, TrackedFrame
from nearplane.segmenting.segmenter import SegmenterDep, running_segmenter
from nearplane.store import Store
from nearplane.vision import rough
from nearplane.vision.candidates import Candidates
from nearplane.vision.fields import Box
from nearplane.vision.prompts import Click
from nearplane.web.common import Page, StoreDep

router = APIRouter(tags=["Masks"], lifespan=running_segmenter)
_ONE_ROUGH_MASK = CapacityLimiter(1)  # They are made in this process, beside batches and answers.
_MOST_ROUGH_WAITING = 64


@router.post("/frames/{frame_id}/segment")
async def segment(
    frame: ReachableFrame, body: Clicks, store: StoreDep, segmenter: SegmenterDep
) -> Segmented:
    """The mask that the clicks or the box mean. A mask alone comes back with a crisp outline."""
    counts = _counts(body.mask, frame, may_be_empty=True) if body.mask else None
    work = Segment(
        frame=FrameRef.model_validate(frame),
        clicks=tuple(_click(point, frame) for point in body.points),
        box=_box(body.box, frame) if body.box else None,
        counts=counts,
        is_seed=counts is not None and await run_in_threadpool(_is_seed, store, frame, counts),
        quick=body.quick,
    )
    size = [frame.height, frame.width]
    if not body.quick or segmenter.can_answer_at_once:
        reply = await segmenter.ask(work)
        if reply.counts:
            mask = Mask(size=size, counts=reply.counts[0][0])
            return Segmented(mask=mask, final=reply.final, rough=False)
    if _ONE_ROUGH_MASK.statistics().tasks_waiting >= _MOST_ROUGH_WAITING:
        raise TooManyAttemptsError("Too many clicks are waiting for a mask. Try again soon.")
    rle = await to_thread.run_sync(_without_model, store, frame, work, limiter=_ONE_ROUGH_MASK)
    mask = Mask(**rle)
    return Segmented(mask=mask, final=False, rough=True)


@router.post("/frames/{frame_id}/track")
async def track(
    frame: ReachableFrame, body: MasksToTrack, store: StoreDep, segmenter: SegmenterDep
) -> Page[TrackedFrame]:
    """The masks in the video's next sampled frames, nearest first. It stores nothing."""
    counts = [_counts(mask, frame, may_be_empty=False) for mask in body.masks]

    def find() -> list[Frame]:
        with store.database.read() as session:
            return neighbours(session, frame, body.frames)

    if not (others := await run_in_threadpool(find)):
        return Page(items=[])
    frames = [FrameRef.model_validate(each) for each in (frame, *others)]
    reply = await segmenter.ask(Track(frames=frames, counts=counts))
    return Page(
        items=[
            TrackedFrame(frame_id=other.id, masks=[_unless_empty(each, other) for each in found])
            for other, found in zip(others, reply.counts, strict=True)
        ]
    )


def _counts(mask: Mask, frame: Frame, *, may_be_empty: bool) -> str:
    rle = masks.Rle(size=mask.size, counts=mask.counts)
    return masks.checked(rle, frame.width, frame.height, may_be_empty=may_be_empty)["counts"]


def _unless_empty(counts: str, frame: Frame) -> Mask | None:
    rle = masks.Rle(size=[frame.height, frame.width], counts=counts)
    return Mask(**rle) if masks.area(rle) else None


def _click(point: Point, frame: Frame) -> Click:
    if not Box(0, 0, frame.width, frame.height).holds(point.x, point.y):
        raise InvalidInputError(
            f"The point ({point.x:g}, {point.y:g}) is outside the "
            f"{frame.width} x {frame.height} frame"
        )
    x, y = min(math.floor(point.x), frame.width - 1), min(math.floor(point.y), frame.height - 1)
    return Click(x + 0.5, y + 0.5, point.include)


def _box(box: list[float], frame: Frame) -> Box:
    x, y, width, height = box
    inside = Box(x, y, x + width, y + height).grown(0, Box(0, 0, frame.width, frame.height))
    if min(inside.width, inside.height) <= 0:
        raise InvalidInputError(
            f"The box {box} must be [x, y, width, height], and cover part of the "
            f"{frame.width} x {frame.height} frame"
        )
    return inside


def _is_seed(store: Store, frame: Frame, counts: str) -> bool:
    is_same = (Task.seed_counts == counts) | (Task.better_seed_counts == counts)
    offered = select(Task.id).where(Task.frame_id == frame.id, is_same)
    with store.database.read() as session:
        return session.scalar(offered.limit(1)) is not None


def _without_model(store: Store, frame: Frame, work: Segment) -> masks.Rle:
    with store.database.read() as session:
        stored = session.scalar(select(FrameRegions.candidates).filter_by(frame_id=frame.id))
    prompt = work.prompt
    replaces_seed = work.is_seed and any(click.include for click in prompt.clicks)
    start = np.zeros((frame.height, frame.width), bool, order="F")
    if work.counts and not replaces_seed:
        start = masks.decode({"size": list(start.shape), "counts": work.counts})
    candidates = Candidates.from_bytes(stored) if stored else None
    picture = load_picture(store, frame, rough.PICTURE_PX)
    return masks.encode(rough.rough_mask(picture, candidates, prompt, start))
