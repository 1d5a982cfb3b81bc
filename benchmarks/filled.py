"""A data folder with a frame project in which every list is long."""

from itertools import count
from pathlib import Path

import numpy as np
from sqlalchemy import insert, update
from sqlalchemy.orm import Session

from benchmarks.formats import add_frames
from nearplane.accounts.tables import Credential, User
from nearplane.active.segment import Segment
from nearplane.database import Table
from nearplane.exchange.tables import Snapshot
from nearplane.labeling.tables import Answer, Task, Verdict
from nearplane.learning.encoder import Encoder
from nearplane.learning.learner import Learner
from nearplane.learning.tables import SegmentFile
from nearplane.media.tables import ImportJob, Source
from nearplane.projects.tables import Project
from nearplane.settings import Settings
from nearplane.store import Store, open_store
from nearplane.webhooks.tables import Delivery, Webhook

PEOPLE = 20
SIZE = (640, 480)
_VIDEO_FRAMES = 20


def filled_store(data: Path, frames: int, dimensions: int = 384) -> Store:
    """Project 1. A fifth of its frames are of videos, and a fifth have a simulated answer. It has
    a failed file for every 20 frames, and a job, snapshot, token and delivery for every 100."""
    store = open_store(Settings(data=data, database_url=None))
    names = [
        f"{n // _VIDEO_FRAMES}.mp4/{n % _VIDEO_FRAMES:06d}.jpg"
        if n // _VIDEO_FRAMES % 5 == 0
        else f"{n // 1000}/{n}.jpg"
        for n in range(frames)
    ]
    add_frames(store, names, SIZE, ["cup"], "frame")
    rows = np.random.default_rng(0).standard_normal((frames, dimensions), np.float32)
    Segment.of_frames(np.arange(frames) + 1, rows).save(store.vectors / "segment-all.npz")
    with store.database.write() as session:
        session.execute(update(Source).where(Source.name.endswith(".mp4")).values(kind="video"))
        session.add(SegmentFile(project_id=1, file="segment-all.npz"))
        _add_answers(session, rows[::5, 0] > 0.5)
        _add_records(session, frames // 100)
    Learner(store, Encoder(store), 1).refit()
    return store


def add_rows(session: Session, table: type[Table], rows: list[dict], **shared: object) -> None:
    session.connection().execute(insert(table).values(**shared), rows)


def _add_answers(session: Session, truth: np.ndarray) -> None:
    yes = {"label_id": 1, "origin": "drawn"} | dict.fromkeys(
        ("mask", "box", "importance", "description")
    )
    people = [{"username": f"p{n}", "username_key": f"p{n}"} for n in range(PEOPLE)]
    add_rows(session, User, people, role="annotator")
    said = list(zip(count(1, 5), truth.tolist()))
    own = {"project_id": 1, "label_ids": [1]}
    tasks = [{"frame_id": key, "user_id": n % PEOPLE + 1} for n, (key, _) in enumerate(said)]
    add_rows(session, Task, tasks, **own, state="answered", model_version=0, expires_at=0)
    answers = [{"task_id": n, "objects": [yes] * says} for n, (_, says) in enumerate(said, 1)]
    add_rows(session, Answer, answers, revision=1, label_ids=[1], active_ms=1000)
    verdicts = [
        {"frame_id": key, "objects": [yes] * says, "found_label_ids": [1] * says}
        for key, says in said
    ]
    add_rows(session, Verdict, verdicts, **own, sequence=1, has_unchanged_seed=False)
    counts = {"labeled_count": len(said), "answer_count": len(said), "verdict_sequence": 1}
    session.execute(update(Project).values(last_segment_id=1, **counts))


def _add_records(session: Session, many: int) -> None:
    def numbered(*columns: str, times: int = 1) -> list[dict]:
        return [dict.fromkeys(columns, f"number {n}") for n in range(many * times)]

    job = {"paths": [], "confined": False, "video_fps": 1, "state": "done", "finished_at": 1}
    add_rows(session, ImportJob, numbered("title", "workflow_id"), project_id=1, **job)
    file = {"job_id": 1, "path": b"", "size": 0, "modified_ns": 0, "kind": "image", "turn": 0}
    failed = numbered("name", "error", times=5)
    add_rows(session, Source, failed, project_id=1, state="failed", **file)
    empty = {"label_ids": [], "label_names": [], "frames": 0, "answers": 0, "project_name": ""}
    add_rows(session, Snapshot, numbered("name", "name_key"), project_id=1, **empty)
    add_rows(session, Credential, numbered("name", "secret_hash"), kind="token", user_id=1)
    add_rows(session, Webhook, [{"events": []}], project_id=1, url="", secret="", seen={})
    sent = {"event": "ping", "body": "{}", "state": "delivered"}
    add_rows(session, Delivery, numbered("message_id"), webhook_id=1, **sent)
