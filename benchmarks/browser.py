"""Times Enter to the next frame painted, in Chromium, against a real server that keeps training.

Usage: python -m benchmarks.browser [--submits 15]
"""

import argparse
import io
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from nearplane.media.sample import write_sample
from tests.browser.people import Visitor, launch_chromium, new_account, ready_project
from tests.support.server import Server

THINKING_MS = 1000
PAGE_OF_FRAMES = 12

# The time runs from the key's own timestamp to the first task after the browser has rendered
# an animation frame in which the next task and all its pictures are on the page.
_WATCH = """() => {
    const main = () => document.querySelector("main");
    const before = main().dataset.task;
    const shown = () => {
        if (!main() || main().dataset.task === before) return false;
        const canvas = main().querySelector(".canvas");
        if (canvas) return canvas.style.visibility === "visible";
        return [...main().querySelectorAll(".tile")].every((it) => it.querySelector("canvas"));
    };
    window.painted = new Promise((done) => {
        addEventListener("keydown", async ({ timeStamp }) => {
            do await new Promise(requestAnimationFrame); while (!shown());
            setTimeout(() => done(performance.now() - timeStamp));
        }, { once: true });
    });
}"""


def pictures(folder: Path, count: int, size: tuple[int, int]) -> dict[str, bytes]:
    files = {}
    for path in sorted(folder.glob("*/*.jpg"), key=lambda path: path.name)[:count]:
        Image.open(path).resize(size).save(data := io.BytesIO(), "JPEG", quality=90)
        files[path.relative_to(folder).as_posix()] = data.getvalue()
    return files


def time_submits(visitor: Visitor, project_id: int, submits: int) -> list[float]:
    place, times_ms = visitor.label(project_id), []
    for _ in range(submits):
        if place.tiles.count():
            place.tiles.first.click()
        place.page.wait_for_timeout(THINKING_MS)
        place.page.evaluate(_WATCH)
        place.press("Enter")
        times_ms.append(place.page.evaluate("painted"))
        place.wait(after=place.task)
    return times_ms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--submits", type=int, default=15)
    submits = parser.parse_args().submits
    cases = [
        ("Editor, 640 x 480", "region", submits + 2, (640, 480)),
        ("Editor, 3840 x 2160", "region", submits + 2, (3840, 2160)),
        ("Grid, 12 frames", "frame", (submits + 2) * PAGE_OF_FRAMES, (640, 480)),
    ]
    with (
        tempfile.TemporaryDirectory() as scratch,
        Server(Path(scratch, "data")) as server,
        sync_playwright() as playwright,
    ):
        write_sample(sample := Path(scratch, "sample"))
        admin = new_account(server, "admin", "admin")
        visitor = Visitor(launch_chromium(playwright), server.url, "admin", admin)
        visitor.sign_in_unseen()
        print("| Page | Median | Slowest |\n|---|---|---|")
        for name, unit, count, size in cases:
            project_id = ready_project(admin, pictures(sample, count, size), name=name, unit=unit)
            times_ms = time_submits(visitor, project_id, submits)
            print(f"| {name} | {np.median(times_ms):.0f} ms | {max(times_ms):.0f} ms |", flush=True)


if __name__ == "__main__":
    main()
