"""Ways for an admin to find the first examples of a rare label."""

import time
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from cachetools import LRUCache
from fastapi import APIRouter, Depends, Query, Request
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import delete, select

from nearplane.accounts.access import Admin, require_admin
from nearplane.accounts.tables import User
from nearplane.active import explore
from nearplane.active.arrays import Floats
from nearplane.active.pool import Pool
from nearplane.errors import ConflictError, UnavailableError
from nearplane.learning.live import LiveProject, LiveProjects, LiveProjectsDep
from nearplane.learning.schemas import Cluster, SimilarFrame
from nearplane.learning.tables import ExamplePicture
from nearplane.media.frame_routes import ReachableFrame
from nearplane.media.picture_forms import PICTURE_FORM, posted_jpeg
from nearplane.media.schemas import FrameView, frame_view
from nearplane.media.tables import Frame
from nearplane.projects.routes import get_project
from nearplane.projects.schemas import ProjectView
from nearplane.store import Store
from nearplane.web.common import Id, Limit, Page, StoreDep

router = APIRouter(tags=["Explore"], dependencies=[Depends(require_admin)])
_EXAMPLE_PX = 960  # More than the backbone and the region finder look at.

_DESCRIBE_TIMEOUT_S = 60


@router.get("/frames/{frame_id}/similar")
def list_similar_frames(
    frame: ReachableFrame,
    admin: Admin,
    store: StoreDep,
    projects: LiveProjectsDep,
    limit: Limit = 60,
) -> Page[SimilarFrame]:
    """The frames most like this one."""
    return _similar(store, projects, admin, frame.project_id, frame.id, limit)


@router.post("/projects/{project_id}/similar", openapi_extra=PICTURE_FORM)
async def search_by_picture(
    project: Annotated[ProjectView, Depends(get_project)],
    request: Request,
    admin: Admin,
    store: StoreDep,
    projects: LiveProjectsDep,
    limit: Limit = 60,
) -> Page[SimilarFrame]:
    """The frames most like an example picture, which is not kept."""
    jpeg = await posted_jpeg(request, _EXAMPLE_PX)
    vector = await run_in_threadpool(_described_by_worker, store, project.id, jpeg)
    return await run_in_threadpool(_similar, store, projects, admin, project.id, vector, limit)


@router.get("/projects/{project_id}/clusters")
def list_clusters(
    project_id: Id,
    admin: Admin,
    store: StoreDep,
    projects: LiveProjectsDep,
    count: Annotated[int, Query(ge=1, le=500)] = 48,
    shown: Annotated[int, Query(ge=1, le=48, description="Frames listed for each")] = 12,
) -> Page[Cluster]:
    """Groups of frames that look alike, the largest first."""
    with projects.hold(project_id, admin) as live:
        pool = _pool(live)
        known = pool.derived(_known_clusters)
        groups = known.get((count, shown))
    if groups is None:
        groups = explore.clusters(pool, count, shown, live.lock)
        with live.lock:
            known[count, shown] = groups
    views = _frame_views(store, [frame_id for group in groups for frame_id in group.frame_ids])
    return Page(
        items=[
            Cluster(size=group.size, frames=frames)
            for group in groups
            if (frames := [views[frame_id] for frame_id in group.frame_ids if frame_id in views])
        ]
    )


def _known_clusters(_pool: Pool) -> LRUCache[tuple[int, int], list[explore.Cluster]]:
    return LRUCache(8)


def _similar(
    store: Store,
    projects: LiveProjects,
    admin: User,
    project_id: int,
    example: Floats | int,
    limit: int,
) -> Page[SimilarFrame]:
    with projects.hold(project_id, admin) as live:
        frame_ids, similarities = explore.similar_frames(_pool(live), example, limit)
    views = _frame_views(store, frame_ids.tolist())
    return Page(
        items=[
            SimilarFrame(frame=views[frame_id], similarity=similarity)
            for frame_id, similarity in zip(frame_ids.tolist(), similarities.tolist(), strict=True)
            if frame_id in views  # The index outlasts a removed frame by a moment.
        ]
    )


def _pool(live: LiveProject) -> Pool:
    if live.published.pool is None:
        raise ConflictError("The project has no frames that are ready yet")
    return live.published.pool


def _frame_views(store: Store, frame_ids: Sequence[int]) -> dict[int, FrameView]:
    with store.database.read() as session:
        frames = session.scalars(select(Frame).where(Frame.id.in_(frame_ids)))
        return {frame.id: frame_view(frame) for frame in frames}


def _described_by_worker(store: Store, project_id: int, jpeg: bytes) -> Floats:
    """The picture's vector. Only the worker holds the backbone, so the tables carry it there."""
    asked = ExamplePicture(project_id=project_id, jpeg=jpeg)
    with store.database.write() as session:
        session.add(asked)
    try:
        deadline = time.monotonic() + _DESCRIBE_TIMEOUT_S
        while time.monotonic() < deadline:
            time.sleep(0.02)
            with store.database.read() as session:
                reply = session.get_one(ExamplePicture, asked.id)
            if reply.vector:
                return np.frombuffer(reply.vector, np.float32)
            if reply.error:
                raise UnavailableError(reply.error)
        raise UnavailableError("The worker is too busy to describe the picture. Try again soon.")
    finally:
        with store.database.write() as session:
            session.execute(delete(ExamplePicture).filter_by(id=asked.id))
