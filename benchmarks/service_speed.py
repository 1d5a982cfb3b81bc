"""The service over HTTP, with a million rows and 5,000 answers from a simulated annotator.

    python -m benchmarks.service_speed PICTURES --cache DIR [--rows N] [--labels N]

The rows are the index benchmark's patch vectors. Each is entered as a frame without a picture.
"""

import argparse
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
from sqlalchemy import insert

from benchmarks.index_pools import Array, load_pool
from nearplane.active.segment import Segment
from nearplane.learning.encoder import Encoder
from nearplane.learning.learner import Learner
from nearplane.learning.tables import SegmentFile
from nearplane.media.service import import_uploads
from nearplane.media.tables import Frame, Source
from nearplane.projects.schemas import NewProject
from nearplane.projects.service import create_project
from nearplane.settings import Settings
from nearplane.store import open_store
from tests.support.server import Api, Server

ANSWERS = 5000
ROUNDS = 60

times: defaultdict[str, list[float]] = defaultdict(list)


@contextmanager
def timed(what: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    times[what].append(1000 * (time.perf_counter() - started))


def fill_data_folder(data: Path, rows: Array, labels: list[str]) -> None:
    """As an import of one long video would leave it. Frame n + 1 has row n."""
    store = open_store(Settings(data=data))
    Segment.of_frames(np.arange(len(rows)) + 1, rows).save(store.vectors / "segment-all.npz")
    with store.database.write() as session:
        new = NewProject(name="large", unit="frame", labels=labels)
        project = create_project(session, store.settings, new)
        import_uploads(session, project.id, [], 1).state = "done"
        owners = {"project_id": 1, "job_id": 1}
        file = {"name": "v.mp4", "path": b"", "size": 0, "modified_ns": 0, "kind": "video"}
        session.add(Source(**owners, **file, state="imported", turn=0))
        session.add(SegmentFile(project_id=1, file="segment-all.npz"))
        frame = {**owners, "source_id": 1, "width": 14, "height": 14, "described": True}
        session.execute(
            insert(Frame),
            [
                {**frame, "name": f"v.mp4/{n}.jpg", "index_in_source": n, "unchanged_since": n}
                for n in range(len(rows))
            ],
        )
        project.frame_count = project.described_count = len(rows)
        project.last_segment_id = 1
    with timed("Fit the centring and the index"):
        Learner(store, Encoder(store), 1).refit()


def objects(task: dict, classes: Array) -> list[dict]:
    label = str(classes[task["frame"]["id"] - 1])
    return [{"label": label}] if label in task["labels"] else []


def label_in_bulk(api: Api, classes: Array) -> None:
    for _ in range(ANSWERS // 100):
        with timed("Batch of 100"):
            tasks = api.batch(1, 100)["tasks"]
        answers = [{"task_id": task["id"], "objects": objects(task, classes)} for task in tasks]
        with timed("100 answers in one call"):
            api.call("PUT", "/answers", {"answers": answers})
        api.wait_for_training(1)


def label_one_by_one(api: Api, classes: Array) -> None:
    pauses = np.random.default_rng(0).uniform(0, 0.5, ROUNDS)
    (task,) = api.batch(1, 1)["tasks"]
    for pause_s in pauses:
        time.sleep(pause_s)  # So that answers fall anywhere in the worker's cycle.
        with timed("From an answer to a batch whose model has learnt it"):
            with timed("Answer"):
                api.answer(task, objects(task, classes))
            api.wait_for_training(1)
            with timed("Batch of 1"):
                (task,) = api.batch(1, 1)["tasks"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--labels", type=int, default=1)
    options = parser.parse_args()
    pool = load_pool(options.pictures, options.cache, options.rows)
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch, "data")
        fill_data_folder(data, pool.rows, [str(label) for label in range(options.labels)])
        with Server(data) as server:
            label_in_bulk(server.api, pool.classes)
            label_one_by_one(server.api, pool.classes)
            for path in ("curve", "export", "predictions?label=0", "predictions/best?label=0"):
                for _ in range(5):
                    with timed(f"GET {path}"):
                        server.api.call("GET", f"/projects/1/{path}")
            processes = (psutil.Process(server.process.pid), server.worker())
            memory_mb = sum(process.memory_full_info().pss for process in processes) / 1e6
            server.kill()
            with timed("From a restart to the first batch"):
                server.start()
                assert server.api.batch(1, 1)["tasks"]
    for what, ms in times.items():
        print(f"{what}: median {np.median(ms):,.0f} ms, worst {max(ms):,.0f} ms, of {len(ms)}")
    print(f"Server and worker memory, mapped files included: {memory_mb:,.0f} MB")


if __name__ == "__main__":
    main()
