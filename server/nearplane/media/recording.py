"""Enters what was read in the tables: each file once, and under a name of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import PurePosixPath
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from nearplane.media.tables import Frame, ImportJob, Source
from nearplane.projects.service import lock_project
from nearplane.store import Store


@dataclass
class Reading:
    """What came of one turn at a file."""

    source: Source
    digest: str | None = None
    is_duplicate: bool = False
    frames: list[Frame] = field(default_factory=list)
    position: dict[str, Any] | None = None  # Set while a video has more to give.
    error: str | None = None


def find_duplicates(store: Store, job: ImportJob, readings: Sequence[Reading]) -> None:
    """Marks files that the project has, so they are not decoded. `record` has the last word."""
    with store.database.read() as session:
        owners = _digest_owners(session, job, readings)
    for reading in readings:
        reading.is_duplicate = owners.get(reading.digest, reading.source.id) != reading.source.id


def _digest_owners(
    session: Session, job: ImportJob, readings: Sequence[Reading]
) -> dict[str | None, int]:
    digests = [reading.digest for reading in readings if reading.digest]
    owners = select(Source.digest, Source.id).filter_by(project_id=job.project_id)
    return dict(session.execute(owners.where(Source.digest.in_(digests))).all())


def record(session: Session, job: ImportJob, readings: Sequence[Reading]) -> None:
    project = lock_project(session, job.project_id)
    job = session.get_one(ImportJob, job.id)
    owners = _digest_owners(session, job, readings)
    claimed = _taken_names(session, job, [reading.source.name for reading in readings])
    for reading in readings:
        source = session.merge(reading.source, load=False)
        if reading.frames and owners.setdefault(reading.digest, source.id) != source.id:
            reading.is_duplicate, reading.frames, reading.position = True, [], None
        if reading.frames and source.claimed_name is None:
            source.claimed_name = _free_name(session, job, source.name, claimed)
            source.digest = reading.digest
        for frame in reading.frames:
            place = "" if frame.time_s is None else f"/{frame.index_in_source:06d}.jpg"
            frame.name = f"{source.claimed_name}{place}"
        session.add_all(reading.frames)

        frames_left = max(1, source.frames_left - len(reading.frames)) if reading.position else 0
        job.frames_expected += len(reading.frames) + frames_left - source.frames_left
        job.frames_read += len(reading.frames)
        project.frame_count += len(reading.frames)
        source.frames_left, source.video_position = frames_left, reading.position
        source.unfinished_reads = 0
        if reading.is_duplicate:
            source.state = "duplicate"
            job.known_file_count += 1
            if source.credit and (owner := session.get(Source, owners.get(reading.digest, 0))):
                owner.credit = owner.credit or source.credit
        elif reading.error:
            source.state, source.error = "failed", reading.error
            job.failed_file_count += 1
        elif reading.position:
            source.turn += 1  # Behind every other file, so that all are sampled early.
        else:
            source.state = "imported"


def _taken_names(session: Session, job: ImportJob, names: Sequence[str]) -> set[str | None]:
    taken = select(Source.claimed_name).filter_by(project_id=job.project_id)
    return set(session.scalars(taken.where(Source.claimed_name.in_(names))))


def _free_name(session: Session, job: ImportJob, name: str, claimed: set[str | None]) -> str:
    """`a.jpg`, or `a (2).jpg` if another file has that name: exports tell frames apart by name."""
    suffix = PurePosixPath(name).suffix
    numbered = (f"{name.removesuffix(suffix)} ({number}){suffix}" for number in count(2))
    if name in claimed:
        name = next(
            other
            for other in numbered
            if other not in claimed and not _taken_names(session, job, [other])
        )
    claimed.add(name)
    return name
