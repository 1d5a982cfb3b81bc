"""Fetches an import's next few remote files, which are then read like any upload."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from sqlalchemy import Select, delete, func, select

from nearplane.errors import NearplaneError, UnavailableError, UnreadableMediaError
from nearplane.media.reading import FRAMES_PER_TURN
from nearplane.media.tables import ImportJob, Source
from nearplane.projects.service import lock_project
from nearplane.sources import buckets, commons
from nearplane.sources.fetching import BusyError, Fetcher
from nearplane.sources.tables import Feed, FeedKind
from nearplane.store import Store

_AT_ONCE_FOR_A_HOST = {"urls": 6, "s3": 16, "commons": commons.DOWNLOADS_AT_ONCE}
# These are not the file's fault, so they stop the job, which can be continued.
_STOPS_THE_JOB: dict[FeedKind, type[NearplaneError]] = {
    "s3": UnavailableError,
    "commons": BusyError,
}


def next_remote(job: ImportJob) -> Select[Source]:
    remote = select(Source).filter_by(job_id=job.id, state="remote")
    return remote.order_by(Source.turn).limit(FRAMES_PER_TURN)


def download(store: Store, job: ImportJob, sources: Sequence[Source]) -> bool:
    """False if the job has been cancelled. Safe to repeat after a kill."""
    with store.database.read() as session:
        kind = session.execute(select(Feed.kind).filter_by(job_id=job.id)).scalar_one()
        is_cancelled = session.get_one(ImportJob, job.id).fetching == "cancelled"
    if is_cancelled:
        _drop_unfetched(store, job.project_id, job.id)
        return False
    errors = asyncio.run(_download(store, kind, sources))
    stops = [error for error in errors if error and isinstance(error, _STOPS_THE_JOB.get(kind, ()))]
    with store.database.write() as session:
        lock_project(session, job.project_id)
        job = session.get_one(ImportJob, job.id)
        if job.fetching == "cancelled":  # Another worker may have dropped these rows.
            stored = set(session.scalars(select(Source.id).filter_by(job_id=job.id)))
            if any(source.id not in stored for source in sources):
                return False
        for source, error in zip(sources, errors, strict=True):
            if error in stops:
                continue
            session.add(source)
            source.state, source.url = "pending", None  # A signed URL is a secret.
            if error:
                source.state, source.error = "failed", str(error)
                job.failed_file_count += 1
                job.frames_expected -= 1
    if stops:
        raise stops[0]
    return True


def _drop_unfetched(store: Store, project_id: int, job_id: int) -> None:
    """They leave no row, so a later import of the same place fetches them."""
    unfetched = (Source.job_id == job_id) & (Source.state == "remote")
    with store.database.write() as session:
        lock_project(session, project_id)
        job = session.get_one(ImportJob, job_id)
        count = session.execute(select(func.count()).where(unfetched)).scalar_one()
        job.file_count -= count
        job.frames_expected -= count
        session.execute(delete(Source).where(unfetched))


async def _download(
    store: Store, kind: FeedKind, sources: Sequence[Source]
) -> list[NearplaneError | None]:
    settings = store.settings
    slots = defaultdict[str, asyncio.Semaphore](
        partial(asyncio.Semaphore, _AT_ONCE_FOR_A_HOST[kind])
    )
    open_bucket = cache(partial(buckets.open_bucket, settings))

    async def one(fetcher: Fetcher, source: Source) -> NearplaneError | None:
        url, path = source.url or "", settings.data / os.fsdecode(source.path)
        host = url.partition("//")[2].partition("/")[0]
        try:
            async with slots["" if kind == "commons" else host]:
                with path.open("wb") as file:
                    if kind == "s3":
                        await buckets.read_object(settings, open_bucket(host), url, file)
                    else:
                        headers = await fetcher.fetch(url, file)
                        file.flush()
                        _note_type(source, headers.get("content-type", "").lower(), path)
        except NearplaneError as error:
            path.unlink(missing_ok=True)
            return error
        source.size = path.stat().st_size
        await asyncio.to_thread(store.storage.publish, path)
        return None

    async with Fetcher(settings) as fetcher:
        return await asyncio.gather(*(one(fetcher, source) for source in sources))


def _note_type(source: Source, content_type: str, path: Path) -> None:
    """A URL need not end in its file's type."""
    if content_type.startswith("video/") and source.kind == "image":
        source.kind, source.name = "video", source.name.removesuffix(".jpg")
    elif content_type.startswith("text/html"):
        with path.open("rb") as file:  # Some servers call everything HTML.
            if file.read(1000).lstrip().startswith(b"<"):
                raise UnreadableMediaError("The URL leads to a web page, not to a picture")
