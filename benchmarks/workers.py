"""How import speed grows with workers, on PostgreSQL and S3.

    python -m benchmarks.workers PICTURES [--unit frame] [--frames 1000] [--workers 1 2]

Each worker has one thread. With more workers than cores, they can only share the same cores.
"""

import argparse
import random
import shutil
import tempfile
import time
from pathlib import Path

import psutil

from tests.support.cluster import Cluster
from tests.support.server import run_cli, wait_for

FIRST_FRAMES = 300  # One worker makes a project's first index and VSN. That is timed apart.


def processor_s(processes: list[psutil.Process]) -> float:
    return sum(sum(each.cpu_times()[:2]) for each in processes)


def timed_import(cluster: Cluster, project_id: int, pictures: list[Path]) -> float:
    folder = Path(tempfile.mkdtemp(dir=cluster.folder / "import"))
    for number, picture in enumerate(pictures):
        shutil.copy(picture, folder / f"{folder.name}-{number}{picture.suffix}")
    api, started = cluster.servers[0].api, time.monotonic()
    api.call("POST", f"/projects/{project_id}/imports", {"path": str(folder)})
    while api.project(project_id)["importing"]:
        time.sleep(0.25)
    return time.monotonic() - started


def add_workers(cluster: Cluster, count: int) -> None:
    while len(cluster.workers) < count:
        worker = cluster.add_worker()
    check = ("worker", "--check", "--data", worker.data)
    wait_for(lambda: f"in all: {count}" in run_cli(*check, env=worker.env).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path)
    parser.add_argument("--unit", choices=["frame", "region"], default="frame")
    parser.add_argument("--frames", type=int, default=1000)
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2])
    options = parser.parse_args()
    found = sorted([*options.pictures.rglob("*.jpg"), *options.pictures.rglob("*.png")])
    pictures = random.Random(0).sample(found, FIRST_FRAMES + options.frames)
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "import").mkdir()
        env = {"NEARPLANE_WORKER_THREADS": "1", "NEARPLANE_IMPORT_FOLDERS": f'["{scratch}/import"]'}
        with Cluster(scratch, servers=1, workers=0, env=env) as cluster:
            for count in options.workers:
                add_workers(cluster, count)
                body = {"name": f"{count} workers", "unit": options.unit}
                project_id = cluster.servers[0].api.call("POST", "/projects", body)["id"]
                first_s = timed_import(cluster, project_id, pictures[:FIRST_FRAMES])
                workers = [worker.child() for worker in cluster.workers]
                before_s = processor_s(workers)
                seconds = timed_import(cluster, project_id, pictures[FIRST_FRAMES:])
                print(
                    f"{count} workers: {options.frames / seconds:.1f} frames a second, "
                    f"{1000 * (processor_s(workers) - before_s) / options.frames:.0f} ms of their "
                    f"processor time a frame. The first {FIRST_FRAMES} took {first_s:.0f} s.",
                    flush=True,
                )


if __name__ == "__main__":
    main()
