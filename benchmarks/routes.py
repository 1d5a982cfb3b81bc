"""Walks the routes, pages and commands on a small and a large project, and prints the slowest.

    python -m benchmarks.routes [--small N] [--large N] [--shown N] [--no-pages]

Every GET route in the OpenAPI document is called, and those that find nothing to show are named.
The project is that of `benchmarks.filled`. Batches, answers and clicks have their own benchmarks.
"""

import argparse
import json
import os
import re
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright
from sqlalchemy import select

from benchmarks.filled import SIZE, filled_store
from nearplane.media.pictures import picture_key
from nearplane.media.tables import Frame
from nearplane.store import Store
from nearplane.web.app import bare_app
from nearplane.web.common import API_PREFIX
from tests.browser.people import Visitor, launch_chromium, new_account
from tests.support.annotations import coco
from tests.support.media import noise
from tests.support.server import Api, Server, run_cli

Timing = tuple[str, float]

_ENDLESS = "/projects/1/events"
_QUERIES = {
    "/projects/1/gallery": (
        *("", "order=highest", "order=boundary&state=unlabeled", "state=positive"),
        *("person=7", "similar_to=1"),
    ),
    "/projects/1/sources": ("", "kind=video"),
    "/projects/1/export": ("format=coco", "format=jsonl", "format=csv", "format=yolo&val=0.2"),
    "/videos/1/frame": ("time_s=5",),
}
_PAGES = (
    *("", "/gallery", "/review", "/crowd", "/activity", "/explore", "/storyboards"),
    *("/formats", "/import", "/settings", "/label"),
)
_QUIET_S = 0.4


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started)


def add_pictures(store: Store) -> None:
    """Links to a few files, since a file takes only so many."""
    with store.database.read() as session:
        places = session.execute(select(Frame.source_id, Frame.index_in_source)).all()
    for number, place in enumerate(places):
        path = store.picture_folder / picture_key(*place)
        path.parent.mkdir(parents=True, exist_ok=True)
        if number % 10_000 == 0:
            (original := path).write_bytes(noise(number, SIZE))
        else:
            os.link(original, path)


def reads(api: Api, unreached: set[str]) -> Iterator[Timing]:
    """The median of three, after a first call, which is shown too if it was much slower."""
    for template, methods in bare_app().openapi()["paths"].items():
        path = re.sub(r"\{\w+\}", "1", template).removeprefix(API_PREFIX)
        if "get" not in methods or path == _ENDLESS or not template.startswith(API_PREFIX):
            continue
        for query in _QUERIES.get(path, ("",)):
            url, replies = f"{path}?{query}".rstrip("?"), []
            first, *ms = (timed(lambda u=url, r=replies: r.append(api.get(u))) for _ in range(4))
            if not replies[0].is_success:
                unreached.add(f"{url} ({replies[0].status_code})")
                continue
            yield f"GET {url}", statistics.median(ms)
            if first > 100 + 2 * max(ms):
                yield f"GET {url}, the first time", first


def pages(server: Server) -> Iterator[Timing]:
    """From the address until the page's last request has ended."""
    with sync_playwright() as playwright:
        api = new_account(server, "admin", "admin")
        visitor = Visitor(launch_chromium(playwright), server.url, "admin", api)
        visitor.sign_in_unseen()
        waiting, ended = set(), [0.0]

        def end(request: object) -> None:
            waiting.discard(request)
            ended.append(time.perf_counter())

        visitor.page.on("request", lambda it: it.url.endswith(_ENDLESS) or waiting.add(it))
        visitor.page.on("requestfinished", end)
        visitor.page.on("requestfailed", end)
        for path in ("/", "/people", "/tokens", *(f"/projects/1{page}" for page in _PAGES)):
            visitor.page.goto("about:blank")
            waiting.clear()
            started = time.perf_counter()
            visitor.open(path)
            while waiting or time.perf_counter() < ended[-1] + _QUIET_S:
                visitor.page.wait_for_timeout(20)
            yield f"Page {path}", 1000 * (ended[-1] - started)
        assert not visitor.faults, visitor.faults


def commands(data: Path, labels: Path) -> Iterator[Timing]:
    def run(*arguments: object) -> None:
        done = run_cli(*arguments, "--data", data)
        assert done.returncode == 0, done.stderr

    yield "nearplane token", timed(partial(run, "token"))
    yield "nearplane export", timed(partial(run, "export"))
    yield "nearplane snapshot", timed(partial(run, "snapshot", "by command"))
    yield "nearplane import, one answer", timed(partial(run, "import", labels))


def writes(api: Api, labels: Path) -> Iterator[Timing]:
    """Once each. Those that remove things come last."""
    some, others = ({"frame_ids": list(range(start, 500, 5))} for start in (1, 2))
    calls = [
        ("POST", "/projects/1/queue", others),
        ("POST", "/projects/1/review", some),
        ("POST", "/frames/1/accept", {}),
        ("PUT", "/frames/1/gold", None),
        ("POST", "/frames/6/fix", None),
        ("POST", "/tasks/3/send-back", {"comment": "Look again"}),
        ("POST", "/projects/1/test-set", {"frame_ids": list(range(3, 500, 5))}),
        ("POST", "/projects/1/snapshots", {"name": "by call"}),
        ("POST", "/projects/1/invites", {}),
        ("PATCH", "/projects/1", {"name": "renamed"}),
        ("POST", "/projects/1/labels", {"names": ["pan"]}),
        ("PATCH", "/projects/1/labels", {"label": "pan", "name": "pot"}),
        ("DELETE", "/projects/1/labels?label=pot", None),
        ("PATCH", "/projects/1/people/2", {"excluded": True}),
        ("DELETE", "/sources/1", None),
        ("POST", "/projects/1/frames/remove", others),
        ("DELETE", "/projects/1?name=renamed", None),
    ]
    files = {"files": (labels.name, labels.read_bytes())}
    send = partial(api.call, "POST", "/projects/1/annotations", files=files)
    yield "POST /projects/1/annotations, one answer", timed(send)
    for method, path, body in calls:
        yield f"{method} {path}", timed(partial(api.call, method, path, body))


def walk(frames: int, with_pages: bool, unreached: set[str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        add_pictures(filled_store(data := Path(scratch, "data"), frames))
        (labels := Path(scratch, "labels.json")).write_text(json.dumps(coco({"0/21.jpg": []})))
        with Server(data) as server:
            server.api.wait_for_curve(1)
            ms = dict(reads(server.api, unreached))
            ms.update(pages(server) if with_pages else ())
            ms.update(commands(data, labels))
            server.api.wait_for_curve(1)
            return ms | dict(writes(server.api, labels))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=int, default=1000)
    parser.add_argument("--large", type=int, default=100_000)
    parser.add_argument("--shown", type=int, default=30)
    parser.add_argument("--no-pages", action="store_true")
    options, unreached = parser.parse_args(), set()
    small, large = (
        walk(n, not options.no_pages, unreached) for n in (options.small, options.large)
    )
    print(f"| ms | {options.small:,} frames | {options.large:,} frames |\n|---|---|---|")
    slowest = sorted(large, key=large.get, reverse=True)
    for what in slowest[: options.shown]:
        before = small.get(what) or small[what.removesuffix(", the first time")]
        print(f"| `{what}` | {before:,.0f} | {large[what]:,.0f} |")
    if rest := slowest[options.shown :]:
        print(f"\nThe other {len(rest)} take at most {large[rest[0]]:,.0f} ms.")
    print(f"Nothing to show: {', '.join(sorted(unreached))}")


if __name__ == "__main__":
    main()
