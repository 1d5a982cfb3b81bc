"""Imports and exports many answers through the command line, with time and peak memory.

    python -m benchmarks.formats [--answers N] [--formats NAME...] [--back NAME...]

Each answer is one mask, an ellipse 60 to 240 pixels across, on a 640 x 480 frame without a picture.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np
from sqlalchemy import insert, select

import nearplane.web.app  # noqa: F401  It imports every feature's tables.
from nearplane.exchange.formats import ExportFormat
from nearplane.exchange.geometry import ellipse_mask
from nearplane.exchange.records import Size
from nearplane.media.tables import Frame, ImportJob, Source
from nearplane.projects.schemas import NewProject
from nearplane.projects.service import create_project, lock_project
from nearplane.settings import Settings
from nearplane.store import Store, open_store

SIZE = Size(640, 480)
LABELS = ["cup", "pan", "knife"]


def add_frames(
    store: Store, names: Sequence[str], size: tuple[int, int], labels: Sequence[str], unit: str
) -> int:
    """A new project, as an import would leave it. `v.mp4/000003.jpg` is a video's frame."""
    places = {}
    for name in names:
        video, found, index = name.partition(".mp4/")
        places[name] = (f"{video}.mp4", int(index[:6])) if found else (name, None)
    with store.database.write() as session:
        new = NewProject(name=uuid.uuid4().hex, unit=unit, labels=labels)
        project = create_project(session, store.settings, new)
        job = ImportJob(project_id=project.id, title="", paths=[], confined=False, state="done")
        job.video_fps, job.workflow_id = 1, new.name
        session.add(job)
        session.flush()
        owners = {"project_id": project.id, "job_id": job.id}
        file = {"path": b"", "size": 0, "modified_ns": 0, "kind": "image", "state": "imported"}
        files = dict.fromkeys(source for source, _ in places.values())
        rows = [{"name": name, "claimed_name": name} for name in files]
        session.connection().execute(insert(Source).values(**owners, **file, turn=0), rows)
        ids = dict(session.execute(select(Source.name, Source.id).filter_by(job_id=job.id)).all())
        frame = {"width": size[0], "height": size[1], "described": True, "unchanged_since": 0}
        rows = [
            {"name": name, "source_id": ids[source], "index_in_source": n or 0, "time_s": n}
            for name, (source, n) in places.items()
        ]
        session.connection().execute(insert(Frame).values(**owners, **frame), rows)
        project.frame_count = project.described_count = len(rows)
    return project.id


def write_coco(path: Path, names: Sequence[str]) -> None:
    rng = np.random.default_rng(0)
    shapes = [
        ellipse_mask(rng.uniform(120, 360, 2), rng.uniform(30, 120, 2), rng.uniform(0, 90), SIZE)
        for _ in range(1000)
    ]
    coco = {
        "images": [{"id": n, "file_name": name, **SIZE._asdict()} for n, name in enumerate(names)],
        "categories": [{"id": n, "name": name} for n, name in enumerate(LABELS)],
        "annotations": [
            {"id": n, "image_id": n, "category_id": n % 3, "segmentation": shapes[n % 1000]}
            for n in range(len(names))
        ],
    }
    with path.open("w") as file:
        json.dump(coco, file)


def run(what: str, *arguments: object) -> None:
    # A child's peak memory starts at its parent's, so a small process stands in between.
    between = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", between, sys.executable, "-m", "nearplane", *arguments]
    started, before = time.perf_counter(), os.times()
    done = subprocess.run([*map(str, command)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    wall_s, cpu_s = time.perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4])
    peak_mb = int(done.stdout.split()[-1]) * 1024 / 1e6
    print(f"| {what} | {wall_s:.1f} s | {cpu_s:.1f} s | {peak_mb:.0f} MB |", flush=True)


def report_waits(store: Store, importing: Callable[[], None]) -> None:
    """How long another process waits to write, as an annotator's answer would."""
    ms = []
    with ThreadPoolExecutor(1) as threads:
        work = threads.submit(importing)
        while not work.done():
            time.sleep(0.05)
            started = time.perf_counter()
            with store.database.write() as session:
                lock_project(session, 1)
            ms.append(1000 * (time.perf_counter() - started))
        work.result()
    print(
        f"\nThat writer waited {np.quantile(ms, 0.95):.0f} ms (95%) and {max(ms):.0f} ms at most."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=100_000)
    parser.add_argument("--formats", nargs="*", default=get_args(ExportFormat))
    parser.add_argument("--back", nargs="*", default=[], help="the exports to import again")
    arguments = parser.parse_args()
    names = [f"{n // 1000}/{n:06d}.jpg" for n in range(arguments.answers)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def empty_project(data: str) -> tuple[object, ...]:
            add_frames(open_store(Settings(data=folder / data)), names, SIZE, LABELS, "region")
            return "--data", folder / data

        data = empty_project("data")
        write_coco(folder / "given.json", names)
        print("| Command | Time | Processor time | Peak memory |\n|---|---|---|---|")
        run("Import COCO", "import", folder / "given.json", *data)
        for format in arguments.formats:
            out = folder / f"{format}.{ {'coco': 'json', 'csv': 'csv'}.get(format, 'zip') }"
            run(f"Export `{format}`", "export", "--format", format, "--out", out, *data)
            if format in arguments.back:
                run(f"Import `{format}`", "import", out, *empty_project(format))
        run("Take a snapshot", "snapshot", "one", *data)
        run("Export it as COCO", "export", "--snapshot", "one", "--out", folder / "one", *data)
        again = ("Import COCO beside a writer", "import", folder / "given.json")
        importing = partial(run, *again, *empty_project("shared"))
        report_waits(open_store(Settings(data=folder / "shared")), importing)


if __name__ == "__main__":
    main()
