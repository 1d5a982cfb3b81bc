"""The service under load, over HTTP, with 100,000 frames and while it retrains.

    python -m benchmarks.load PICTURES --cache DIR [--database postgresql] [SCENARIO...]

PICTURES has `images/` and `masks/`, with the same stems. The first run builds the project in the
cache, which takes a few minutes. Every run works on a copy.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.load_data import Truth, add_annotators, cached_project, working_copy
from benchmarks.load_scenarios import SCENARIOS, TEAM, Bench
from nearplane.settings import Settings
from nearplane.store import open_store
from tests.support.server import Server


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path)
    parser.add_argument("scenarios", nargs="*", help=f"Of {', '.join(SCENARIOS)}; all but soak")
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--database", choices=("sqlite", "postgresql"), default="sqlite")
    parser.add_argument("--unit", choices=("region", "frame"), default="region")
    parser.add_argument("--frames", type=int, default=100_000)
    parser.add_argument("--seconds", type=float, default=12, help="Scales each scenario's length")
    parser.add_argument("--soak-minutes", type=float, default=15)
    parser.add_argument("--batch-size", type=int, default=1, help="Of the 200 annotators")
    parser.add_argument("--clickers", type=int, nargs="+", default=[2, 30])
    options = parser.parse_intermixed_args()
    names = options.scenarios or [name for name in SCENARIOS if name != "soak"]
    scenarios = [SCENARIOS[name] for name in names]
    pictures, cache = options.pictures.resolve(), options.cache.resolve()
    built = cached_project(pictures, cache, options.unit, options.frames)
    with (
        tempfile.TemporaryDirectory(dir=cache) as scratch,
        working_copy(built, data := Path(scratch, "data"), options.database) as env,
    ):
        store = open_store(Settings(data=data, database_url=env.get("NEARPLANE_DATABASE_URL")))
        tokens = add_annotators(store, TEAM)
        with Server(data, "--import-folder", scratch, env=env) as server:
            bench = Bench(
                server,
                store,
                Truth(pictures, options.unit),
                tokens,
                pictures,
                options.unit,
                options.seconds,
                60 * options.soak_minutes,
                options.batch_size,
                options.clickers,
            )
            print("Warming up", flush=True)
            bench.label(1, 0.5)
            server.api.wait_for_training(1)
            for scenario in scenarios:
                print(scenario.__doc__, flush=True)
                scenario(bench)
            assert "Traceback" not in server.output, server.output


if __name__ == "__main__":
    main()
