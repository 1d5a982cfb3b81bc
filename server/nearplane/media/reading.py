"""An import's second stage: turns the next few files into stored pictures and frame rows."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict
from itertools import islice, takewhile
from pathlib import Path

from sqlalchemy import Select, select

from nearplane.digests import sha256_of
from nearplane.errors import NotFoundError, UnreadableMediaError
from nearplane.media import pictures
from nearplane.media.copies import Copy, copy_of_file
from nearplane.media.discovery import readable_name
from nearplane.media.images import MAX_SIDE
from nearplane.media.originals import has_gone, is_copy, is_within_reach, original_path
from nearplane.media.recording import Reading, find_duplicates, record
from nearplane.media.stillness import StillRun
from nearplane.media.tables import Frame, ImportJob, Source
from nearplane.media.videos import VideoPosition, sample_frames
from nearplane.outages import outage_of
from nearplane.store import Store

FRAMES_PER_TURN = 64
MAX_UNFINISHED_READS = 5


def next_pending(job: ImportJob) -> Select[Source]:
    pending = select(Source).filter_by(job_id=job.id, state="pending")
    return pending.order_by(Source.turn).limit(FRAMES_PER_TURN)


def read(
    store: Store, job: ImportJob, sources: Sequence[Source], pause: Callable[[], None]
) -> None:
    """Reads a few dozen frames of what `next_together` gave. Safe to repeat after a kill."""
    with ThreadPoolExecutor(store.settings.worker_threads) as threads:
        readings = list(threads.map(lambda source: _identify(store, source), sources))
        if any(reading.error for reading in readings):
            _stop_if_moved(job, sources)
        find_duplicates(store, job, readings)
        fresh = [reading for reading in readings if not (reading.error or reading.is_duplicate)]
        if sources[0].kind == "image":
            for _ in threads.map(lambda reading: _read_image(store, reading), fresh):
                pause()
        elif fresh:
            _read_video(store, fresh[0], job.video_fps, pause)
    with store.database.write() as session:
        record(session, job, readings)
    for reading in readings:
        if reading.is_duplicate and is_copy(reading.source.path):
            store.storage.delete(os.fsdecode(reading.source.path))


def next_together(sources: Sequence[Source]) -> Sequence[Source]:
    """A run of images, or one video, or one file that is suspected of crashing its decoder."""
    plain = takewhile(
        lambda source: source.kind == "image" and not source.unfinished_reads, sources
    )
    return list(plain) or sources[:1]


def _stop_if_moved(job: ImportJob, sources: Sequence[Source]) -> None:
    """Otherwise each file that is left would be listed as a failure of its own."""
    if any(map(is_within_reach, sources)):
        return
    for root in map(Path, job.paths):
        if has_gone(root) and Path(os.fsdecode(sources[0].path)).parent.is_relative_to(root):
            raise NotFoundError(
                f"The folder {readable_name(str(root))} has gone. "
                "Put it back and try again, or import it from its new place."
            )


def _identify(store: Store, source: Source) -> Reading:
    if source.unfinished_reads > MAX_UNFINISHED_READS:
        return Reading(source, error="The worker stopped each time that it read this file")
    if source.digest:
        return Reading(source, source.digest)
    try:
        return Reading(source, sha256_of(original_path(store, source)))
    except OSError as error:
        if outage_of(error):
            raise
        return Reading(source, error=f"The file cannot be opened: {error.strerror}")


def _read_image(store: Store, reading: Reading) -> None:
    try:
        _keep(store, reading, copy_of_file(original_path(store, reading.source)), 0, None, 0)
    except UnreadableMediaError as error:
        reading.error = str(error)


def _read_video(store: Store, reading: Reading, fps: float, pause: Callable[[], None]) -> None:
    before = reading.source.video_position
    after = VideoPosition(**before) if before else None
    run = _run_so_far(store, reading.source)
    try:
        with closing(sample_frames(original_path(store, reading.source), fps, after)) as samples:
            for position, image in islice(samples, FRAMES_PER_TURN):
                since = run.first_index(position.index, image)
                _keep(store, reading, Copy.of_image(image), position.index, position.time_s, since)
                if len(reading.frames) == FRAMES_PER_TURN:
                    reading.position = asdict(position)
                pause()
    except UnreadableMediaError as error:
        reading.error = str(error)


def _run_so_far(store: Store, source: Source) -> StillRun:
    """The still run that the last turn at this video ended in."""
    run = StillRun()
    changed = select(Frame).filter_by(source_id=source.id, unchanged_since=Frame.index_in_source)
    with store.database.read() as session:
        first = session.scalar(changed.order_by(Frame.index_in_source.desc()).limit(1))
    if first:
        run.first_index(first.index_in_source, pictures.load_picture(store, first, MAX_SIDE))
    return run


def _keep(
    store: Store,
    reading: Reading,
    copy: Copy,
    index: int,
    time_s: float | None,
    unchanged_since: int,
) -> None:
    source = reading.source
    pictures.save_picture(store, source.id, index, copy.jpeg)
    reading.frames.append(
        Frame(
            project_id=source.project_id,
            source_id=source.id,
            job_id=source.job_id,
            width=copy.width,
            height=copy.height,
            index_in_source=index,
            time_s=time_s,
            unchanged_since=unchanged_since,
        )
    )
