"""The load benchmark's project: a real import of a few hundred pictures, repeated to full size.

Each repeat has its picture, candidates and seed. Its vectors are the picture's own, moved towards
those of other pictures, so that no two frames are near-duplicates.
"""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from PIL import Image
from sqlalchemy import delete, func, insert, make_url, select, update
from sqlalchemy.orm import Session

from nearplane import masks
from nearplane.accounts import credentials
from nearplane.accounts.tables import Membership, User
from nearplane.active.arrays import Floats, Ints, run_starts
from nearplane.active.segment import Segment
from nearplane.backups.rows import copy_rows
from nearplane.database import Database, Table
from nearplane.learning.encoder import Encoder
from nearplane.learning.learner import Learner
from nearplane.learning.tables import FrameRegions, Generation, SegmentFile, VsnVersion
from nearplane.media.pictures import picture_key
from nearplane.media.tables import Frame, Source
from nearplane.projects.tables import Project
from nearplane.settings import Settings
from nearplane.storage.pairing import MARK_KEY
from nearplane.store import Store, migrate, open_store
from nearplane.vision.candidates import Candidates
from tests.support.postgres import find_programs, running_postgres
from tests.support.server import Server

ROWS_A_FRAME = 10
EARLIER_ANSWERS = 600
_SHIFT = 0.4


class Truth:
    """What a simulated annotator answers: the picture's mask, or yes for a fifth of them."""

    def __init__(self, pictures: Path, unit: str) -> None:
        files = sorted((pictures / "masks").iterdir())
        self._objects: dict[str, list[dict]] = {}
        for place, file in enumerate(files):
            mask = np.asarray(Image.open(file).convert("L")) > 127
            is_there = mask.any() if unit == "region" else place < len(files) / 5
            shape = {"mask": masks.encode(mask)} if unit == "region" else {}
            self._objects[file.stem] = [{"label": "important", **shape}] if is_there else []

    def objects(self, task: dict) -> list[dict]:
        return self._objects[Path(task["frame"]["name"]).stem]


def cached_project(pictures: Path, cache: Path, unit: str, frames: int) -> Path:
    """The data folder, which is built the first time."""
    built = cache / f"{pictures.name}-{unit}-{frames}"
    if not built.exists():
        shutil.rmtree(data := cache / "unfinished", ignore_errors=True)
        cache.mkdir(parents=True, exist_ok=True)
        with Server(data, pictures / "images", "--unit", unit) as server:
            server.api.wait_for_import(1)
        _repeat_frames(open_store(Settings(data=data)), frames)
        with Server(data) as server:
            _answer_some(server, Truth(pictures, unit))
        with closing(sqlite3.connect(data / "nearplane.sqlite")) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        data.rename(built)
    return built


@contextmanager
def working_copy(built: Path, data: Path, database: str) -> Iterator[dict[str, str]]:
    """Yields the environment that serves the copy. Files that never change are only linked."""

    def copy(source: str, target: str) -> None:
        (shutil.copy if Path(source).parent == built else os.link)(source, target)

    shutil.copytree(built, data, copy_function=copy)
    if database == "sqlite":
        yield {}
        return
    with running_postgres(find_programs()) as url:
        _copy_tables(open_store(Settings(data=data)).database, Database(make_url(url)))
        for file in (data / MARK_KEY, *data.glob("nearplane.sqlite*")):
            file.unlink()
        yield {"NEARPLANE_DATABASE_URL": url}


def add_annotators(store: Store, count: int) -> list[str]:
    """Their tokens. Hashing this many passwords through the API would take a while."""
    tokens = []
    with store.database.write() as session:
        for number in range(count):
            name = f"simulated {number}"
            user = User(username=name, username_key=name, password_hash="none", role="annotator")
            session.add(user)
            session.flush()
            session.add(Membership(user_id=user.id, project_id=1))
            tokens.append(credentials.issue(session, "token", user)[1])
        if not store.settings.is_on_sqlite:  # As PostgreSQL does by itself within a minute.
            session.connection().exec_driver_sql("ANALYZE")
    return tokens


def _repeat_frames(store: Store, count: int) -> None:
    learner = Learner(store, Encoder(store), 1)
    learner.catch_up()
    real = learner.published.pool.raw_segment()
    originals = np.arange(count) % len(real.frame_ids)
    with store.database.write() as session:
        _repeat_rows(store, session, real.frame_ids[originals].tolist())
        for table in (Generation, SegmentFile):
            session.execute(delete(table))
        session.add(file := SegmentFile(project_id=1, file="segment-all.npz"))
        session.flush()
        _repeated_vectors(real, originals).save(store.vectors / file.file)
        counts = {"frame_count": count, "described_count": count, "last_segment_id": file.id}
        session.execute(update(Project).values(generation_id=None, **counts))
        session.execute(update(VsnVersion).values(pool_size=count))
    Learner(store, Encoder(store), 1).refit()
    with store.database.write() as session:
        session.execute(delete(SegmentFile))  # As the worker does a minute after a refit.
    (store.vectors / file.file).unlink()


def _repeat_rows(store: Store, session: Session, original_ids: list[int]) -> None:
    """Frame n + 1 repeats the frame `original_ids[n]`, and has a source of its own."""
    sources, frames, regions = (
        {row[0]: row._asdict() for row in session.execute(select(table.__table__))}
        for table in (Source, Frame, FrameRegions)
    )
    newest_vsn = session.scalar(select(func.max(VsnVersion.id)))
    for row in regions.values():
        kept = Candidates(Candidates.from_bytes(row["candidates"]).masks[:ROWS_A_FRAME])
        row.update(candidates=kept.to_bytes(), vsn_id=newest_vsn)
    for table in (FrameRegions, Frame, Source):
        session.execute(delete(table))
    earlier = store.picture_folder.rename(store.picture_folder.with_name("originals"))
    new: dict[type[Table], list[dict]] = {Source: [], Frame: [], FrameRegions: []}
    for number, original in enumerate(original_ids, start=1):
        frame = frames[original]
        source, name = sources[frame["source_id"]], f"{number}/{frame['name']}"
        own = {"name": name, "claimed_name": name, "digest": f"{number:064x}"}
        new[Source].append(source | own | {"id": number})
        new[Frame].append(frame | {"id": number, "source_id": number, "name": name})
        if regions:
            new[FrameRegions].append(regions[original] | {"frame_id": number})
        (picture := store.picture_folder / picture_key(number, 0)).parent.mkdir(
            parents=True, exist_ok=True
        )
        os.link(earlier / picture_key(source["id"], 0), picture)
    shutil.rmtree(earlier)
    for table, rows in new.items():
        if rows:
            session.execute(insert(table.__table__), rows)


def _repeated_vectors(real: Segment, originals: Ints) -> Segment:
    rng = np.random.default_rng(0)

    def shifted(vectors: Floats, chosen: Ints) -> Floats:
        vectors = vectors.astype(np.float32)
        parts = []
        for part in np.array_split(chosen, 100):
            towards, away = rng.integers(len(vectors), size=(2, len(part)))
            moved = vectors[part] + _SHIFT * (vectors[towards] - vectors[away])
            parts.append(moved.astype(np.float16))
        return np.concatenate(parts)

    frame_ids, frames = np.arange(len(originals)) + 1, shifted(real.frame_vectors, originals)
    if real.rows_are_frames:
        return Segment.of_frames(frame_ids, frames)
    rows = run_starts(real.row_counts)[originals, None] + np.arange(ROWS_A_FRAME)
    counts = np.full(len(originals), ROWS_A_FRAME)
    return Segment(frame_ids, frames, counts, shifted(real.row_vectors, rows.ravel()))


def _answer_some(server: Server, truth: Truth) -> None:
    for _ in range(EARLIER_ANSWERS // 100):
        tasks = server.api.batch(1, 100)["tasks"]
        answers = [{"task_id": task["id"], "objects": truth.objects(task)} for task in tasks]
        server.api.call("PUT", "/answers", {"answers": answers})
        server.api.wait_for_training(1)
    server.api.wait_for_curve(1)


def _copy_tables(source: Database, target: Database) -> None:
    migrate(target)
    with source.read() as reading, target.write() as writing:
        copy_rows(reading.connection(), writing.connection())
    for database in (source, target):
        database.engine.dispose()
