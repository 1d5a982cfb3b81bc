"""Before an import reads anything: turns its feeds into sources. Safe to repeat after a kill."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session, undefer

from nearplane.errors import NotFoundError
from nearplane.media.originals import copy_key
from nearplane.media.scanning import record_found
from nearplane.media.tables import ImportJob, Source
from nearplane.projects.service import lock_project
from nearplane.sources import archives, buckets, commons, url_lists
from nearplane.sources.found import Found, Listed, Place, as_source, in_pages, local_path
from nearplane.sources.tables import Feed, FeedPlace
from nearplane.store import Store


def list_feeds(store: Store, job: ImportJob) -> None:
    if job.fetching == "cancelled":
        return
    unlisted = select(Feed).filter_by(job_id=job.id).where(Feed.request.is_not(None))
    with store.database.read() as session:
        feeds = session.scalars(unlisted.options(undefer(Feed.request)).order_by(Feed.id)).all()
    for feed in feeds:
        request = feed.request or {}
        for page in _pages(store, job, feed, request):
            with store.database.write() as session:
                sources = [as_source(store, job, found) for found in page.files]
                add_sources(session, job, sources, copies=True)
                session.merge(FeedPlace(feed_id=feed.id, place=page.place))
                if session.get_one(ImportJob, job.id).fetching == "cancelled":
                    return
        with store.database.write() as session:
            session.execute(delete(FeedPlace).filter_by(feed_id=feed.id))
            if has_files := session.get_one(ImportJob, job.id).file_count > 0:
                session.execute(update(Feed).filter_by(id=feed.id).values(request=None))
        if not has_files:
            raise NotFoundError(f"No images or videos were found for {job.title}")
        if request.get("uploaded"):
            store.storage.delete(store.storage.key_of(_uploaded_archive(store, request)))


def add_sources(session: Session, job: ImportJob, sources: list[Source], *, copies: bool) -> None:
    """Adds those that the project lacks, and counts them for the job."""
    lock_project(session, job.project_id)
    job = session.get_one(ImportJob, job.id)
    known = record_found(session, job, sources, copies=copies)
    added = [source for source in sources if source in session]
    failed = sum(source.state == "failed" for source in added)
    job.file_count += known + len(added)
    job.known_file_count += known
    job.failed_file_count += failed
    job.frames_expected += len(added) - failed


def unknown_files(store: Store, project_id: int, files: Sequence[Found]) -> list[Found]:
    """Those that the project has no row for."""
    by_path = {copy_key(local_path(store, project_id, found)): found for found in files}
    listed = select(Source.path).filter_by(project_id=project_id).where(Source.path.in_(by_path))
    with store.database.read() as session:
        known = set(session.scalars(listed))
    return [found for path, found in by_path.items() if path not in known]


def _pages(store: Store, job: ImportJob, feed: Feed, request: dict[str, Any]) -> Iterator[Listed]:
    with store.database.read() as session:
        place = session.scalar(select(FeedPlace.place).filter_by(feed_id=feed.id)) or {}
    match feed.kind:
        case "archive":
            path = Path(request["path"])
            if request.get("uploaded"):
                path = store.storage.fetch(_uploaded_archive(store, request))
            return _archive_pages(store, job, path, request["name"], place)
        case "urls":
            files = list(url_lists.found_files([url_lists.Link(*row) for row in request["links"]]))
            return in_pages(files[place.get("count", 0) :], place.get("count", 0))
        case "s3":
            return buckets.list_objects(store.settings, buckets.Prefix.parse(request["url"]), place)
        case "commons":
            return commons.search(store.settings, request["keywords"], request["limit"], place)


def _uploaded_archive(store: Store, request: dict[str, Any]) -> Path:
    """Another machine may have received it, into another data folder."""
    return store.uploads / Path(request["path"]).name


def _archive_pages(
    store: Store, job: ImportJob, path: Path, name: str, place: Place
) -> Iterator[Listed]:
    def key(found: Found) -> bytes:
        return copy_key(local_path(store, job.project_id, found))

    own = Source.project_id == job.project_id
    with store.database.write() as session:
        # What failed gets another try: the archive as a whole, and each file in it.
        session.execute(delete(Source).where(own, Source.path == key(archives.whole(path, name))))
        known = set(session.scalars(select(Source.path).where(own, Source.state != "failed")))
    return archives.expand(store, job.project_id, path, name, lambda it: key(it) in known, place)
