"""Breaks things while simulated annotators label and upload, then checks each acknowledged answer.

    python -m benchmarks.faults kills [--cluster] [--count 100]
    python -m benchmarks.faults outages
    python -m benchmarks.faults full-disk      as root, to mount a small disk of its own
    python -m benchmarks.faults files

A fault that loses or doubles anything, or leaves an import stuck, ends the run with an error.
"""

import argparse
import random
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from nearplane.settings import Settings
from nearplane.vision.weights import find_model
from tests.support.cluster import Cluster
from tests.support.damage import cut_off
from tests.support.media import noise
from tests.support.s3 import free_ports
from tests.support.server import Server, wait_for
from tests.support.team import Team

LONGEST_CALM_S = 10  # A worker needs a few seconds to load its models, so kills reach every stage.
OUTAGE_S = 20


@contextmanager
def at_work(servers: list[Server], title: str) -> Iterator[Team]:
    body = {"name": title, "unit": "frame", "labels": ["cat", "dog"], "lease_s": 86_400}
    project_id = servers[0].api.call("POST", "/projects", body)["id"]
    servers[0].api.upload(project_id, {f"{n}.jpg": noise(n) for n in range(300)})
    servers[0].api.wait_for_import(project_id)
    with Team(servers, project_id, pause_s=0.8, upload_every_s=4) as team:
        team.wait_for_answers()
        yield team
        team.wait_for_answers()
    team.check(servers[0].api)
    print(
        f"{title}: {len(team.answers):,} answers and {len(team.pictures):,} pictures acknowledged, "
        f"each stored once. Refusals: {dict(team.refusals)}",
        flush=True,
    )


def restart(process: Server) -> None:
    process.kill()
    process.start()


def kill_at_random(kills: dict[str, Callable[[], None]], count: int) -> None:
    rng, done = random.Random(0), Counter[str]()
    for _ in range(count):
        time.sleep(rng.uniform(0, LONGEST_CALM_S))
        kills[name := rng.choice(list(kills))]()
        done[name] += 1
    print(f"Killed: {dict(done)}")


def kills(folder: Path, options: argparse.Namespace) -> None:
    if options.cluster:
        with Cluster(folder) as cluster, at_work(cluster.servers, "kill -9 in a cluster"):
            victims = {
                "an API process": lambda: restart(random.choice(cluster.servers)),
                "a worker": lambda: restart(random.choice(cluster.workers)),
            }
            kill_at_random(victims, options.count)
        return
    with Server(folder / "data") as server, at_work([server], "kill -9 on SQLite"):
        victims = {"both": lambda: restart(server), "the worker": lambda: server.worker().kill()}
        kill_at_random(victims, options.count)


def outages(folder: Path, _options: argparse.Namespace) -> None:
    with Cluster(folder) as cluster:
        for title, stop, start in (
            ("PostgreSQL down", cluster.postgres.stop, cluster.postgres.start),
            ("S3 down", cluster.s3.kill, cluster.s3.start),
        ):
            with at_work(cluster.servers, title) as team:
                stop()
                time.sleep(OUTAGE_S)
                start()
                started = time.monotonic()
                team.wait_for_answers(1)
                print(f"The next answer came {time.monotonic() - started:.1f} s after it was back")


def full_disk(folder: Path, _options: argparse.Namespace) -> None:
    (disk := folder / "data").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", disk], check=True)
    try:
        with Server(disk) as server, at_work([server], "A full disk") as team:
            with suppress(OSError):
                (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).total))
            team.wait_for_refusal("disk is full")
            time.sleep(OUTAGE_S)
            (disk / "filler").unlink()
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


def files(folder: Path, _options: argparse.Namespace) -> None:
    """The models come from a folder, and the hub is a port where nothing listens."""
    model = shutil.copytree(
        find_model(Settings().backbone), folder / "models" / Settings().backbone
    )
    env = {
        "NEARPLANE_MODELS": str(folder / "models"),
        "HF_HOME": str(folder / "hub"),
        "HF_ENDPOINT": f"http://127.0.0.1:{free_ports(1)[0]}",
    }
    with Server(folder / "data", env=env) as server:

        def stop_and_resume(harm: Callable[[], object], mend: Callable[[], object]) -> None:
            server.kill()
            harm()
            server.start()
            project = f"/projects/{server.api.all_items('/projects')[-1]['id']}"

            def stopped() -> list[dict]:
                return [job for job in server.api.all_items(f"{project}/jobs") if job["error"]]

            print(f"The import says: {wait_for(stopped)[0]['error']}")
            mend()
            while jobs := stopped():
                for job in jobs:
                    server.api.call("POST", f"/jobs/{job['id']}/retry")
                time.sleep(5)

        for title, pattern in (
            ("index", "data/vectors/*/*/index.bin"),
            ("conversion", "hub/**/*.onnx"),
        ):
            with at_work([server], f"A cut-off {title}"):
                server.kill()
                for file in folder.glob(pattern):
                    cut_off(file)
                server.start()
        with at_work([server], "Cut-off weights"):
            whole = (model / "model.safetensors").read_bytes()
            weights = model / "model.safetensors"
            stop_and_resume(lambda: cut_off(weights), lambda: weights.write_bytes(whole))
        with at_work([server], "No model and no hub"):
            away = folder / "away"
            stop_and_resume(lambda: model.rename(away), lambda: away.rename(model))


def main() -> None:
    scenarios = {"kills": kills, "outages": outages, "full-disk": full_disk, "files": files}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario", choices=scenarios)
    parser.add_argument("--cluster", action="store_true", help="PostgreSQL, S3, 2 APIs, 2 workers")
    parser.add_argument("--count", type=int, default=100)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        try:
            scenarios[options.scenario](Path(scratch), options)
        except BaseException:
            for log in Path(scratch).glob("*.log"):
                print(f"--- {log.name}\n{log.read_text()[-5000:]}")
            raise


if __name__ == "__main__":
    main()
