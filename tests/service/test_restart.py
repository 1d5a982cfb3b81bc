"""Servers of their own, since these tests start, kill and restart them."""

import json
import sqlite3
from contextlib import closing

import psutil
import pytest

from tests.support.media import counting_video, noise
from tests.support.server import Api, Server, run_cli, wait_for

OWN_PAGE = {"X-Requested-With": "nearplane"}


def write_pictures(folder, numbers):
    folder.mkdir(exist_ok=True, parents=True)
    for number in numbers:
        (folder / f"{number}.jpg").write_bytes(noise(number))
    return folder


def test_labelling_starts_early_and_a_killed_import_resumes(tmp_path):
    footage = write_pictures(tmp_path / "footage", range(350))
    counting_video(footage / "clip.mp4", 350)
    with Server(tmp_path / "data", footage, "--unit", "frame", "--fps", "25") as server:
        assert server.api.project(1)["name"] == "footage"
        server.api.wait_until(1, lambda project: project["counts"]["ready"])
        worker = server.worker()
        worker.suspend()  # However fast the machine, the import is now part of the way.
        project = server.api.project(1)
        assert project["importing"]
        assert project["import_progress"]["frames_expected"] == 700
        assert 0 < project["counts"]["ready"] < 700
        worker.kill()
        assert len(server.api.batch(1, 20)["tasks"]) == 20

        done = project["counts"]["ready"]
        server.api.wait_until(1, lambda project: project["counts"]["ready"] > done)
        server.kill()
        server.start()
        assert server.api.wait_for_import(1)["counts"]["ready"] == 700
        names = [frame["name"] for frame in server.api.all_items("/projects/1/frames")]
        assert len(set(names)) == len(names) == 700
        leased = [
            task["frame"]["name"] for _ in range(8) for task in server.api.batch(1, 100)["tasks"]
        ]
        assert len(set(leased)) == len(leased) == 680


def test_a_restart_brings_back_the_answers_the_model_and_the_index(tmp_path, photos):
    with Server(tmp_path / "data", photos, "--unit", "frame", "--label", "cat") as server:
        server.api.wait_for_import(1)
        server.api.upload(1, {"later.jpg": noise(0)})  # Joins the index without a refit.
        server.api.wait_for_import(1)
        for task in server.api.batch(1, 20)["tasks"]:
            server.api.answer(task, [{"label": "cat"}] if "cat" in task["frame"]["name"] else [])
        curve = server.api.wait_for_curve(1)
        paths = ("/projects/1", "/projects/1/predictions", "/projects/1/export")
        before = [server.api.call("GET", path) for path in paths]
        assert len(before[1]["items"]) == 121

        worker = server.worker()
        server.process.kill()
        wait_for(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
        server.kill()
        server.start()
        assert server.api.wait_for_curve(1) == curve
        server.api.wait_for_import(1)
        assert [server.api.call("GET", path) for path in paths] == before

        server.api.answer(server.api.batch(1, 1)["tasks"][0])
        server.kill()  # At once: what was acknowledged must be on disk.
        assert len(json.loads(run_cli("export", "--data", server.data).stdout)["images"]) == 21


def test_the_first_start_is_safe(tmp_path):
    with Server(tmp_path / "data") as server, Api(server.url) as browser:
        listening = psutil.Process(server.process.pid).net_connections()
        assert {each.laddr.ip for each in listening if each.status == "LISTEN"} == {"127.0.0.1"}
        assert browser.call("GET", "/session") == {"user": None, "needs_setup": True}
        login = {"username": "admin", "password": "a long password"}
        setup = {**login, "token": server.setup_link.split("=")[1]}
        assert (
            browser.post("/setup", json={**setup, "token": "x"}, headers=OWN_PAGE).status_code
            == 403
        )
        admin = browser.call("POST", "/setup", setup, headers=OWN_PAGE)["user"]
        again = browser.post("/setup", json={**setup, "username": "second"}, headers=OWN_PAGE)
        assert again.status_code == 403
        assert (
            server.api.patch(f"/users/{admin['id']}", json={"role": "annotator"}).status_code == 409
        )

        with closing(sqlite3.connect(server.data / "nearplane.sqlite")) as database:
            stored = "\n".join(database.iterdump())
        assert "$argon2id$" in stored
        for secret in (login["password"], server.token, *browser.cookies.values()):
            assert secret not in stored

        second = run_cli("serve", "--data", server.data, "--port", "0")
        assert (second.returncode, "Another `nearplane serve`" in second.stderr) == (1, True)
        server.kill()
        server.start()
        assert server.setup_link is None


def test_a_missing_model_fails_the_job_with_its_cause(tmp_path):
    footage = write_pictures(tmp_path / "footage", range(2))
    env = {"NEARPLANE_BACKBONE": str(tmp_path / "no model here")}
    with Server(tmp_path / "data", footage, env=env) as server:
        assert server.api.wait_for_import(1)["counts"]["ready"] == 0
        (job,) = server.api.all_items("/projects/1/jobs")
        assert (job["state"], "no model here" in job["error"]) == ("failed", True)


def test_the_import_command_needs_no_server(tmp_path):
    footage = write_pictures(tmp_path / "footage", range(3))
    (footage / "[red]empty.jpg").touch()
    done = run_cli("import", footage, "--data", tmp_path / "data", "--project", "street")
    assert done.returncode == 0, done.stderr
    assert "3 frames imported" in done.stdout
    assert "[red]empty.jpg: The file is empty" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["serve", "no such folder"], "does not exist"),
        (["serve", "--label", "cat"], "give a PATH"),
        (["serve", "--fps", "0"], "greater than 0"),
        (["export"], "no data folder"),
    ],
)
def test_a_mistaken_command_gets_one_clear_line(tmp_path, arguments, cause):
    done = run_cli(*arguments, "--data", tmp_path / "data")
    assert (done.returncode, done.stderr.count("\n"), cause in done.stderr) == (1, 1, True)
