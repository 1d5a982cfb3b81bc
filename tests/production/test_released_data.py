"""Data folders of every released format open whole. `released/keep.py` made them."""

import json
import tarfile
from pathlib import Path

import pytest
from alembic.script import ScriptDirectory

from nearplane.store import alembic_config
from tests.production.released.keep import LOGIN
from tests.support.media import noise
from tests.support.server import Api, Server

ARCHIVES = sorted(Path(__file__).with_name("released").glob("*.tar.xz"))


def holds(reply, expected):
    """A later release may add fields, and another machine may round scores differently."""
    if isinstance(expected, dict):
        return all(key in reply and holds(reply[key], value) for key, value in expected.items())
    if isinstance(expected, list):
        return len(reply) == len(expected) and all(map(holds, reply, expected, strict=True))
    return reply == (pytest.approx(expected, abs=1e-3) if isinstance(expected, float) else expected)


def parsed(path, text):
    return list(map(json.loads, text.splitlines())) if "jsonl" in path else json.loads(text)


def test_today_s_format_is_among_them():
    newest = ScriptDirectory.from_config(alembic_config()).get_current_head()
    assert ARCHIVES[-1].name == f"{newest}.tar.xz"


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda archive: archive.name)
def test_it_opens_and_goes_on_learning(archive, tmp_path):
    with tarfile.open(archive) as packed:
        packed.extractall(tmp_path, filter="data")
    with Server(tmp_path / "data") as server, Api(server.url) as browser:
        api = server.api
        for path, expected in json.loads((tmp_path / "expected.json").read_text()).items():
            assert holds(parsed(path, api.get(path).text), parsed(path, expected)), path
        browser.call("POST", "/session", LOGIN, headers={"X-Requested-With": "nearplane"})
        for project in browser.all_items("/projects"):
            frames = api.all_items(f"/projects/{project['id']}/frames")
            assert all(api.get(f"/frames/{frame['id']}/image").is_success for frame in frames)
            of_video = next(frame for frame in frames if frame["name"].startswith("clip"))
            assert api.get(f"/frames/{of_video['id']}/clip").is_success
            api.upload(project["id"], {"new.jpg": noise(99)})
            assert api.wait_for_import(project["id"])["counts"]["ready"] == len(frames) + 1
            api.answer(api.batch(project["id"], 1)["tasks"][0])
            assert api.wait_for_training(project["id"])["model_version"] > project["model_version"]
        assert len(api.all_items("/projects/2/jobs")) == 3  # Nothing had to be rebuilt.
