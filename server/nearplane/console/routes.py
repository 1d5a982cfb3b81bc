from typing import Annotated

from fastapi import APIRouter, Depends, Query
from sqlalchemy import func, select

from nearplane.accounts.access import Admin, project_for, require_admin
from nearplane.console import activity, gallery, removal
from nearplane.console.schemas import (
    Gallery,
    GalleryFilter,
    GalleryQuery,
    Leases,
    Removed,
    SourceView,
    Version,
)
from nearplane.errors import InvalidInputError, NotFoundError
from nearplane.labeling.schemas import MAX_CHOSEN_FRAMES, FrameIds
from nearplane.labeling.tables import Verdict
from nearplane.learning.curve import overall_accuracy
from nearplane.learning.live import LiveProjectsDep
from nearplane.learning.routes import NamedLabel
from nearplane.learning.tables import ModelVersion
from nearplane.media.discovery import MediaKind
from nearplane.media.tables import Frame, Source
from nearplane.names import name_key
from nearplane.web.common import Cursor, Id, Limit, Page, StoreDep, page_of, paged

router = APIRouter(tags=["Console"], dependencies=[Depends(require_admin)])


@router.get("/projects/{project_id}/gallery")
def list_gallery(
    project_id: Id,
    wanted: Annotated[GalleryQuery, Query()],
    admin: Admin,
    store: StoreDep,
    projects: LiveProjectsDep,
) -> Gallery:
    """The frames that match, with their verdicts and scores. `next_cursor` keeps their order."""
    live, cursor = projects.caught_up(project_id, admin), wanted.cursor or ""
    shown = gallery.matching_slice(store, project_id, live, wanted, cursor, wanted.limit)
    end = int(cursor.partition(".")[0] or 0) + wanted.limit
    with store.database.read() as session:
        return Gallery(
            items=gallery.gallery_items(session, project_id, live, shown.frame_ids, wanted.label),
            next_cursor=f"{end}.{shown.key}" if end < shown.total else None,
            total=shown.total,
        )


@router.get("/projects/{project_id}/gallery/ids")
def list_gallery_ids(
    project_id: Id,
    wanted: Annotated[GalleryFilter, Query()],
    admin: Admin,
    store: StoreDep,
    projects: LiveProjectsDep,
) -> Page[int]:
    """The ids of the first 10,000 frames that match, which is the most that one call acts on."""
    live = projects.caught_up(project_id, admin)
    first = gallery.matching_slice(store, project_id, live, wanted, "", MAX_CHOSEN_FRAMES)
    return Page(items=first.frame_ids)


@router.get("/projects/{project_id}/leases")
def list_leases(
    project_id: Id,
    label: NamedLabel,
    admin: Admin,
    store: StoreDep,
    projects: LiveProjectsDep,
    limit: Limit = 100,
) -> Leases:
    """The newest of the frames that are being asked about now."""
    live = projects.caught_up(project_id, admin)
    with store.database.read() as session:
        return activity.open_leases(session, project_id, live, label[0], limit)


@router.get("/projects/{project_id}/models")
def list_models(
    project_id: Id, admin: Admin, store: StoreDep, cursor: Cursor = None, limit: Limit = 50
) -> Page[Version]:
    """Newest first. Only the versions that the curve keeps have an accuracy."""
    own = select(ModelVersion).filter_by(project_id=project_id)
    query = paged(own, ModelVersion.version, cursor, limit, newest_first=True)
    with store.database.read() as session:
        project_for(session, admin, project_id)
        versions = [
            Version(
                version=row.version,
                answers=row.answers,
                labeling_s=row.labeling_s,
                average_precision=overall_accuracy(row),
                created_at=row.created_at,
            )
            for row in session.scalars(query)
        ]
    return page_of(versions, limit, lambda version: version.version)


@router.get("/projects/{project_id}/sources")
def list_sources(
    project_id: Id,
    admin: Admin,
    store: StoreDep,
    kind: MediaKind | None = None,
    cursor: Cursor = None,
    limit: Limit = 200,
) -> Page[SourceView]:
    """The files that the project's frames came from."""
    frames = select(func.count(Frame.id)).where(Frame.source_id == Source.id)
    query = (
        select(
            Source.id,
            Source.claimed_name.label("name"),
            Source.kind,
            frames.scalar_subquery().label("frames"),
            frames.join(Verdict).scalar_subquery().label("labeled"),
        )
        .where(Source.project_id == project_id, Source.claimed_name.is_not(None))
        .where(*([Source.kind == kind] if kind else []))
    )
    query = paged(query, Source.id, cursor, limit)
    with store.database.read() as session:
        project_for(session, admin, project_id)
        sources = [SourceView.model_validate(row) for row in session.execute(query)]
    return page_of(sources, limit, lambda source: source.id)


@router.post("/projects/{project_id}/frames/remove")
def remove_frames(project_id: Id, body: FrameIds, admin: Admin, store: StoreDep) -> Removed:
    """Removes frames for good, with their answers. The index and the model are then rebuilt."""
    with store.database.write() as session:
        project = project_for(session, admin, project_id, lock=True)
        return removal.remove_frames(session, project, Frame.id.in_(body.frame_ids))


@router.delete("/sources/{source_id}")
def remove_source(source_id: Id, admin: Admin, store: StoreDep) -> Removed:
    """Removes all the frames of a video or an image. The original file stays."""
    with store.database.write() as session:
        if (source := session.get(Source, source_id)) is None:
            raise NotFoundError(f"There is no source {source_id}")
        project = project_for(session, admin, source.project_id, lock=True)
        return removal.remove_frames(session, project, Frame.source_id == source_id)


@router.delete("/projects/{project_id}")
def remove_project(
    project_id: Id,
    name: Annotated[str, Query(description="The project's name, to confirm")],
    admin: Admin,
    store: StoreDep,
) -> Removed:
    """Removes the project for good, with all that it holds. Original files stay."""
    with store.database.write() as session:
        project = project_for(session, admin, project_id, lock=True)
        if name_key(name) != project.name_key:
            raise InvalidInputError(f"To confirm, give the project's name: {project.name!r}")
        return removal.remove_project(session, project)
