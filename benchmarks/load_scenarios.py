"""The load benchmark's scenarios. Each prints its figures beside their targets."""

import asyncio
import shutil
import subprocess
import time
from collections.abc import Callable, Coroutine, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil
import uvloop
from sqlalchemy import func, select

from benchmarks.load_clients import Annotator, Record
from benchmarks.load_data import ROWS_A_FRAME, Truth
from nearplane import masks
from nearplane.store import Store
from tests.support.media import counting_video
from tests.support.server import NEARPLANE, Server, wait_for

TEAM = 200
PACE_S = 5


@dataclass(frozen=True)
class Bench:
    server: Server
    store: Store
    truth: Truth
    tokens: list[str]
    pictures: Path
    unit: str
    seconds: float
    soak_s: float
    batch_size: int
    clickers: list[int]

    def annotators(self, record: Record, tokens: Iterable[str]) -> list[Annotator]:
        return [Annotator(self.server.url, token, self.truth, record) for token in tokens]

    def label(self, people: int, seconds: float, every_s: float = 0, batch_size: int = 1) -> Record:
        record, until = Record(), time.monotonic() + seconds
        team = self.annotators(record, self.tokens[:people])
        api = psutil.Process(self.server.process.pid)
        before, others_before = sum(api.cpu_times()[:2]), self._others_s()
        _together(each.label(until, every_s, batch_size) for each in team)
        used_ms, answers = 1000 * (sum(api.cpu_times()[:2]) - before), len(record.ms["answer"])
        print(
            f"  {answers:,} answers, {len(record.model_versions)} model versions served, "
            f"{used_ms / answers:.1f} ms of the API's processor time for each answer; "
            f"other programs took {(self._others_s() - others_before) / seconds:.1f} cores"
        )
        return record

    def _others_s(self) -> float:
        """Processor time of all but the benchmark and the server. It includes PostgreSQL's."""
        machine, own = psutil.cpu_times(), psutil.Process()
        ours = (sum(each.cpu_times()[:2]) for each in (own, *own.children(recursive=True)))
        return machine.user + machine.nice + machine.system - sum(ours)

    def memory_gb(self) -> np.ndarray:
        """Of each process: without mapped files, and with. Shared pages count once."""
        server = psutil.Process(self.server.process.pid)
        each = (it.memory_full_info() for it in (server, *server.children(recursive=True)))
        return np.array([(it.rss - it.shared, it.pss) for it in each]) / 1e9


def show(what: str, value: float, unit: str = "", *, under: float = 0, least: float = 0) -> None:
    target = f"under {under:g}" if under else f"at least {least:g}" if least else ""
    is_met = value < under if under else value >= least
    verdict = f"{target}: {'met' if is_met else 'MISSED'}" if target else ""
    print(f"  {what:<52}{value:>9,.{0 if value == round(value) else 2}f} {unit:<5}{verdict}")


def one_client(bench: Bench) -> None:
    """One client with no pause, then with half a second between frames"""
    for every_s in (0, 0.5):
        record = bench.label(1, bench.seconds / 2, every_s)
        show("Batch of 1, median", record.percentile("batch", 50), "ms", under=15)
        show("Answer, median", record.percentile("answer", 50), "ms", under=10)
    show("Tasks that came with a seed", 100 * record.seeded / record.leases.total(), "%")
    record = bench.label(1, bench.seconds, batch_size=10)
    show("Batch of 10, median", record.percentile("batch", 50), "ms", under=15)


def no_pause(bench: Bench) -> None:
    """20 clients with no pause"""
    started = time.monotonic()
    record = bench.label(20, bench.seconds)
    rate = len(record.ms["answer"]) / (time.monotonic() - started)
    show("Cycles of a batch of 1 and its answer", rate, "/s", least=100)
    _show_faults(record)


def team(bench: Bench) -> None:
    """200 annotators, one answer each 5 s"""
    _show_team(bench.label(TEAM, 1.5 * bench.seconds, PACE_S, bench.batch_size), under=100)


def importing(bench: Bench) -> None:
    """The same, during an import"""
    api, folder = bench.server.api, bench.server.data.with_name("import")
    shutil.copytree(bench.pictures / "images", folder, dirs_exist_ok=True)
    before = api.project(1)["counts"]["ready"]
    job = api.call("POST", "/projects/1/imports", {"path": str(folder)})
    record = bench.label(TEAM, 3 * bench.seconds, PACE_S, bench.batch_size)
    _show_team(record, under=250)
    show("Frames that became ready meanwhile", api.project(1)["counts"]["ready"] - before)
    print("  The import is", api.call("GET", f"/jobs/{job['id']}")["state"])


def clicks(bench: Bench) -> None:
    """People who click every 1.5 s, three times a frame, beside 20 who answer each 5 s"""
    if bench.unit != "region":
        return
    bench.server.api.call("POST", "/frames/1/segment", {"points": [{"x": 9, "y": 9}]})
    for people in bench.clickers:
        clicking, others = Record(), Record()
        until = time.monotonic() + bench.seconds * 0.75
        _together(
            [each.click(until) for each in bench.annotators(clicking, bench.tokens[:people])]
            + [each.label(until, PACE_S) for each in bench.annotators(others, bench.tokens[-20:])]
        )
        print(f"  {people} clicking; refused: {dict(clicking.errors) or 'none'}")
        for mask in ("first mask", "final mask"):
            show(f"From a click to the {mask}, median", clicking.percentile(mask, 50), "ms")
            show(
                f"From a click to the {mask}, 95th percentile", clicking.percentile(mask, 95), "ms"
            )
        _show_team(others, under=100)


def restart(bench: Bench) -> None:
    """From kill -9 to the first batch"""
    bench.server.kill()
    started = time.perf_counter()
    bench.server.start()
    assert bench.server.api.batch(1, 1)["tasks"]
    show("Restart to first batch", time.perf_counter() - started, "s", under=10)


def footprint(bench: Bench) -> None:
    """Memory, disk and the command line"""
    if bench.unit == "region":
        _load_every_model(bench)
    own, total = bench.memory_gb().sum(axis=0)
    show("Memory of all processes", own, "GB", under=3)
    show("The same, with mapped files", total, "GB", under=3)
    frames = bench.server.api.project(1)["counts"]["frames"]
    rows = frames * (ROWS_A_FRAME if bench.unit == "region" else 1)
    index, vectors = _size(bench.store.vectors, "*/index/*"), _size(bench.store.vectors)
    show("The index with its vectors, for each row", index / rows / 1e3, "KB", under=1.3)
    rest = vectors - index + _database_size(bench)
    show("The database and all else, for each frame", rest / frames / 1e3, "KB", under=10)
    times = []
    for _ in range(5):
        started = time.perf_counter()
        subprocess.run([*NEARPLANE, "--help"], check=True, capture_output=True)
        times.append(time.perf_counter() - started)
    show("nearplane --help, median", float(np.median(times)), "s", under=0.3)


def soak(bench: Bench) -> None:
    """200 annotators and one who clicks, with every model loaded"""
    if bench.unit == "region":
        _load_every_model(bench)
    samples = []
    with ThreadPoolExecutor(1) as beside:
        if bench.unit == "region":
            (clicker,) = bench.annotators(Record(), bench.tokens[-1:])
            beside.submit(_together, [clicker.click(time.monotonic() + bench.soak_s)])
        for _ in range(10):
            record = bench.label(TEAM - 1, bench.soak_s / 10, PACE_S, bench.batch_size)
            samples.append((each := bench.memory_gb()).sum(axis=0))
            print(
                f"    {samples[-1][0]:.2f} GB {each[:, 0].round(2)}, "
                f"{samples[-1][1]:.2f} with mapped files; "
                f"95th percentiles {record.percentile('batch', 95):.0f} and "
                f"{record.percentile('answer', 95):.0f} ms; {record.errors.total()} errors"
            )
    own, total = np.transpose(samples)
    show("Memory of all processes, at most", own.max(), "GB", under=3)
    show("The same, with mapped files", total.max(), "GB", under=3)
    show("Growth over the second half", 100 * (own[-1] / own[4] - 1), "%", under=5)


SCENARIOS: dict[str, Callable[[Bench], None]] = {
    "one": one_client,
    "team": team,
    "no-pause": no_pause,
    "clicks": clicks,
    "import": importing,
    "footprint": footprint,
    "restart": restart,
    "soak": soak,
}


def _together(work: Iterable[Coroutine]) -> None:
    async def gathered() -> None:
        await asyncio.gather(*work)

    uvloop.run(gathered())


def _show_team(record: Record, under: float) -> None:
    show("Batch, 95th percentile", record.percentile("batch", 95), "ms", under=under)
    show("Answer, 95th percentile", record.percentile("answer", 95), "ms", under=under)
    _show_faults(record)


def _show_faults(record: Record) -> None:
    show(f"Errors {dict(record.errors) or ''}", record.errors.total(), under=1)
    show("Frames leased twice", record.double_leases, under=1)


def _load_every_model(bench: Bench) -> None:
    """Tracks a mask through a short video, in a project of its own."""
    api = bench.server.api
    project_id = api.call("POST", "/projects", {"name": f"{time.time()}", "unit": "frame"})["id"]
    counting_video(video := bench.server.data.with_name("clip.mp4"), 3, step_ms=1000)
    api.upload(project_id, {video.name: video.read_bytes()})
    wait_for(lambda: api.project(project_id)["counts"]["frames"] > 1, "the video's frames")
    frame = api.all_items(f"/projects/{project_id}/frames")[0]
    mask = masks.encode(np.tri(frame["height"], frame["width"], dtype=bool))
    assert api.call("POST", f"/frames/{frame['id']}/track", {"masks": [mask], "frames": 1})["items"]


def _size(folder: Path, pattern: str = "**/*") -> int:
    return sum(file.stat().st_size for file in folder.glob(pattern) if file.is_file())


def _database_size(bench: Bench) -> int:
    if not bench.store.settings.database_url:
        return _size(bench.server.data, "nearplane.sqlite*")
    with bench.store.database.read() as session:
        return session.execute(select(func.pg_database_size(func.current_database()))).scalar_one()
