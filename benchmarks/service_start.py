"""From `nearplane serve FOOTAGE` on an empty data folder to a seed mask on screen in Chromium.

    python -m benchmarks.service_start FOOTAGE...

Each FOOTAGE gets a run of its own. The backbone should already be downloaded.
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from tests.browser.people import PASSWORD, Visitor
from tests.support.server import Api, Server


def cold_start(browser: Browser, footage: Path, data: Path) -> str:
    started = time.perf_counter()
    with Server(data, footage.resolve()) as server:
        listening_s = time.perf_counter() - started
        user = server.api.call(
            "POST", "/users", {"username": "first", "password": PASSWORD, "project_ids": [1]}
        )
        token = server.api.call("POST", "/tokens", {"name": "first", "user_id": user["id"]})
        visitor = Visitor(browser, server.url, "first", Api(server.url, token["token"]))
        visitor.sign_in_unseen()
        editor = visitor.label(1)
        editor.objects.first.wait_for()
        first_task_s = time.perf_counter() - started
        assert editor.task["seed_mask"]
        frames = server.api.wait_for_import(1)["counts"]["ready"]
        visitor.context.close()
        return (
            f"{footage}: listening after {listening_s:.1f} s, first seed mask on screen after "
            f"{first_task_s:.1f} s, all {frames} frames after {time.perf_counter() - started:.1f} s"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", type=Path, nargs="+")
    options = parser.parse_args()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for footage in options.footage:
            with tempfile.TemporaryDirectory() as scratch:
                print(cold_start(browser, footage, Path(scratch, "data")), flush=True)


if __name__ == "__main__":
    main()
