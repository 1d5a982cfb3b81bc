"""Writes a small data folder of today's format beside this file, with what it must give back.

    python -m tests.production.released.keep

Run it for each release that adds a migration. Never change or remove an earlier one.
"""

import json
import sqlite3
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

from tests.support.media import counting_video, noise
from tests.support.server import Server

LOGIN = {"username": "annotator", "password": "a long password"}
_KEPT = ("nearplane.sqlite", "installation", "pictures", "uploads", "vectors")
_CALLS = ("export", "export?format=jsonl", "export?snapshot=first", "predictions?label=cat")


def fill(api, unit, files):
    body = {"name": unit, "unit": unit, "labels": ["cat", "dog"]}
    project = api.call("POST", "/projects", body)["id"]
    for part in (files[:-1], files[-1:]):  # The last stays a segment.
        api.upload(project, dict(part))
        api.wait_for_import(project)
    for number, task in enumerate(api.batch(project, 9)["tasks"][:8]):
        found = {"label": ("cat", "dog")[number % 2], "description": f"é {number}"}
        if unit == "region":
            found |= {"mask": task["seed_mask"], "importance": number % 4}
        api.answer(task, [found] if number % 3 else [])
        if number == 4:
            api.call("POST", f"/projects/{project}/snapshots", {"name": "first"})
    api.wait_for_curve(project)
    return project


def main():
    with tempfile.TemporaryDirectory(prefix="nearplane") as scratch:
        data = Path(scratch, "data")
        files = [("clip.mp4", counting_video(Path(scratch, "clip.mp4"), 50).read_bytes())]
        files += [(f"{number}.jpg", noise(number, (32, 24))) for number in range(11)]
        with Server(data) as server:
            projects = [fill(server.api, unit, files) for unit in ("frame", "region")]
            server.api.call("POST", "/users", {**LOGIN, "project_ids": projects})
            paths = [f"/projects/{project}/{call}" for project in projects for call in _CALLS]
            replies = {path: server.api.get(path).raise_for_status().text for path in paths}
        (expected := Path(scratch, "expected.json")).write_text(json.dumps(replies))
        with closing(sqlite3.connect(data / "nearplane.sqlite", isolation_level=None)) as database:
            (version,) = database.execute("SELECT version_num FROM alembic_version").fetchone()
            if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'workers'").fetchone():
                database.execute("UPDATE workers SET host = 'host'")
            database.execute("VACUUM")
            assert database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone() == (0, 0, 0)
        with tarfile.open(Path(__file__).with_name(f"{version}.tar.xz"), "x:xz") as archive:
            archive.add(expected, expected.name)
            for name in filter(lambda name: (data / name).exists(), _KEPT):
                archive.add(data / name, f"data/{name}")


if __name__ == "__main__":
    main()
