"""The index beside its baselines, on a million DINOv2 patch vectors.

    python -m benchmarks.index PICTURES OTHER_PICTURES --cache DIR [--only PART ...]

Each folder has a subfolder of pictures for each class. The first run describes them.
"""

import argparse
import copy
import tempfile
import time
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_info

from benchmarks import index_baselines as baselines
from benchmarks import index_pools as pools
from benchmarks.index_baselines import Query
from benchmarks.index_pools import BATCH, Array, Plane, Selector
from benchmarks.index_timing import Stopwatch, Timing, Workload
from nearplane_hashing import HyperplaneIndex

QUALITY = 0.9
LABELS = 10
PARTS = ["speed", "changes", "learning", "scaling"]


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.pool = pools.load_pool(options.pictures, options.cache, options.rows)
        self.rows = self.pool.rows
        self.common = [self.pool.classes == label for label in range(LABELS)]
        self.stopwatch = Stopwatch(self.rows)

    @cached_property
    def index(self) -> HyperplaneIndex:
        return timed("Build", lambda: HyperplaneIndex.build(self.rows))

    @cached_property
    def workload(self) -> Workload:
        rare = [label & self.pool.central for label in self.common[::2]]
        planes = pools.query_planes(self.rows, self.common + rare, self.cache_path("planes"))
        return Workload.of(self.rows, planes)

    def cache_path(self, name: str) -> Path:
        options = self.options
        return Path(options.cache, f"{options.pictures.name}-{options.rows}-{name}.npy")

    def show(self, name: str, timing: Timing) -> None:
        slow = np.quantile(timing.seconds, 0.9)
        ratio = np.median(timing.scan_seconds) / timing.median
        figures = f"{timing.median * 1e3:.3f} | {slow * 1e3:.3f} | {ratio:.1f}x | {timing.near:.1%}"
        print(f"| {name} | {figures} |", flush=True)

    def run(self, name: str, query: Query, workload: Workload | None = None) -> None:
        self.show(name, self.stopwatch.time(query, workload or self.workload))

    def good_enough(self, ladder: baselines.Ladder) -> tuple[str, Query]:
        """The cheapest set-up that reaches QUALITY, or else the dearest."""
        for rung in ladder:
            picks = [rung[1](w, b) for w, b in self.workload.planes]
            if self.workload.near_share(picks) >= QUALITY:
                break
        return rung

    def speed(self) -> None:
        self.run("Exact scan", baselines.exact_scan(self.rows))
        self.run("The index", self.index.nearest)
        self.run(
            "Textbook H-Hash, as built",
            HyperplaneIndex.build(self.rows, hashing="textbook").nearest,
        )
        inverted = {lists: baselines.InvertedFile(self.rows, lists) for lists in (512, 1024, 2048)}
        ladders = {
            "Textbook H-Hash": baselines.textbook_tables(self.rows),
            "Random subsample": baselines.subsamples(self.rows),
            "faiss IVF1024,Flat": inverted[1024].ladder("Flat", BATCH),
            **{f"faiss IVF{n},SQ8": file.ladder("SQ8", 2 * BATCH) for n, file in inverted.items()},
            "faiss IVF1024,SQ4": inverted[1024].ladder("SQ4", 16 * BATCH, error=0.012),
        }
        for name, ladder in ladders.items():
            setting, query = self.good_enough(ladder)
            self.run(f"{name}, {setting}", query)

    def changes(self) -> None:
        self.run("As built", self.index.nearest)
        self.run("k = 200 (its first 32)", partial(self.index.nearest, k=200))
        excluded = np.random.default_rng(0).choice(len(self.rows), len(self.rows) // 5, False)
        self.run(f"{len(excluded):,} ids excluded", partial(self.index.nearest, exclude=excluded))
        with tempfile.TemporaryDirectory(dir=self.options.cache) as folder:
            timed("Save", lambda: self.index.save(folder))
            stored = sum(file.stat().st_size for file in Path(folder).iterdir())
            row_bytes = (stored - self.rows.nbytes) / len(self.rows)
            print(f"Bytes a row, besides the vectors: {row_bytes:.0f}")
            loaded = timed("Load", lambda: HyperplaneIndex.load(folder))
            self.run("Just loaded", loaded.nearest)
        self._removal()
        self._doubling()

    def _removal(self) -> None:
        gone, timings = len(self.rows) // 10, []
        for plane in self.workload.planes[::3]:
            index = copy.copy(self.index)  # It shares the table, and removes for itself.
            index._removed = index._removed.copy()
            index.remove(np.argpartition(pools.distances(self.rows, [plane])[0], gone)[:gone])
            timings.append(
                self.stopwatch.time(index.nearest, Workload.of(self.rows, [plane], gone))
            )
        seconds = np.concatenate([timing.seconds for timing in timings])
        near = float(np.mean([timing.near for timing in timings]))
        scans = np.concatenate([timing.scan_seconds for timing in timings])
        self.show(f"The nearest {gone:,} removed", Timing(seconds, near, scans))

    def _doubling(self) -> None:
        half = len(self.rows) // 2
        other = pools.load_pool(self.options.other, self.options.cache, half, self.pool.centre)
        index = HyperplaneIndex.build(self.rows[:half])
        timed(
            "Doubling by adds of 500",
            lambda: list(map(index.add, np.split(other.rows, half // 500))),
        )
        rows = np.vstack([self.rows[:half], other.rows])
        classes = np.concatenate([np.full(half, -1), other.classes])
        labels = [classes == label for label in np.unique(other.classes)[::10]]
        self.run("Doubled, old labels", index.nearest, Workload.of(rows, self.workload.planes))
        planes = pools.query_planes(
            rows, labels, self.cache_path(f"{self.options.other.name}-planes")
        )
        self.run("Doubled, new labels", index.nearest, Workload.of(rows, planes))

    def learning(self) -> None:
        rng = np.random.default_rng(0)

        def by_index(index: HyperplaneIndex) -> Selector:
            return lambda planes, known: [
                index.nearest(w, b, BATCH, ids) for (w, b), ids in zip(planes, known, strict=True)
            ]

        def by_subsample(planes: list[Plane], known: list[list[int]]) -> list[Array]:
            ids = rng.choice(len(self.rows), round(0.032 * len(self.rows)), replace=False)
            within = [list(np.flatnonzero(np.isin(ids, each))) for each in known]
            return [ids[batch] for batch in pools.exact_selector(self.rows[ids])(planes, within)]

        selectors = {
            "Exact scan": pools.exact_selector(self.rows),
            "The index": by_index(self.index),
            "Random subsample, drawn anew for each batch": by_subsample,
            "Textbook H-Hash": by_index(HyperplaneIndex.build(self.rows, hashing="textbook")),
            "Random picks": lambda planes, _: list(
                rng.integers(len(self.rows), size=(len(planes), BATCH))
            ),
        }
        print("| Selection | AP after 800 labels | Less the exact scan's | Standard error |")
        precisions = {}
        for name, select in selectors.items():
            planes = pools.learn(self.rows, self.common * self.options.starts, select)[-1]
            precisions[name] = np.array(
                [self.pool.average_precision(run % LABELS, w) for run, (w, _) in enumerate(planes)]
            )
            gaps = precisions[name] - precisions["Exact scan"]
            error = gaps.std(ddof=1) / np.sqrt(len(gaps))
            print(f"| {name} | {precisions[name].mean():.3f} | {gaps.mean():+.3f} | {error:.3f} |")

    def scaling(self) -> None:
        largest = 10 * len(self.rows)
        blended = pools.blended_pool(self.rows, largest, self.cache_path("blended"))
        for size in (largest // 100, largest // 10, largest):
            index = timed(f"Build of {size:,}", partial(HyperplaneIndex.build, blended[:size]))
            self.run(
                f"{size:,} blended rows",
                index.nearest,
                Workload.of(blended[:size], self.workload.planes),
            )


def timed[Result](name: str, work: Callable[[], Result]) -> Result:
    start = time.perf_counter()
    result = work()
    print(f"{name}: {time.perf_counter() - start:.3f} s", flush=True)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path, help="the pool; it needs ten classes or more")
    parser.add_argument("other", type=Path, help="different footage, which doubles the pool")
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--starts", type=int, default=8, help="learning runs for each label")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    for library in threadpool_info():
        print(library["prefix"], library.get("architecture", ""), library["num_threads"], "threads")
    benchmark = Benchmark(options)
    print("| Query | Median, ms | 90th percentile, ms | Against the exact scan | Near |")
    for part in options.only:
        getattr(benchmark, part)()


if __name__ == "__main__":
    main()
