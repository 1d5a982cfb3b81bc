import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support.damage import cut_off
from tests.support.media import noise
from tests.support.postgres import Postgres, find_programs
from tests.support.s3 import S3
from tests.support.server import Server, run_cli
from tests.support.team import Team, stored_answers

EXPORTS = ("/projects/1/export", "/projects/1/export?format=jsonl", "/projects/1/predictions")


def succeed(*arguments, env=None):
    done = run_cli(*arguments, env=env)
    assert (done.returncode, done.stderr) == (0, "")


def refusal(*arguments):
    done = run_cli(*arguments)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    return done.stderr


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A server with two backups: `busy` from while people labelled, and `whole` from afterwards."""
    folder = tmp_path_factory.mktemp("original")
    with Server(folder / "data", "--project", "pets", "--unit", "frame") as server:
        server.api.upload(1, {f"{n}.jpg": noise(n) for n in range(60)})
        server.api.wait_for_import(1)
        with Team([server], 1, people=2, pause_s=0.5, upload_every_s=5) as team:
            team.wait_for_answers()
            server.acknowledged = set(team.answers.values())
            succeed("backup", folder / "busy", "--data", server.data)
        team.check(server.api)
        server.api.answer(server.api.batch(1, 1)["tasks"][0])
        server.removed_id = server.api.all_items("/projects/1/frames")[-1]["id"]
        server.api.call("POST", "/projects/1/frames/remove", {"frame_ids": [server.removed_id]})
        server.api.wait_for_curve(1)
        shutil.copytree(folder / "busy", folder / "whole")
        succeed("backup", folder / "whole", "--data", server.data)
        server.answers, server.folder = set(team.answers.values()), folder
        server.exports = [server.api.get(path).raise_for_status().text for path in EXPORTS]
    return server


def test_a_backup_made_during_labelling_has_all_that_came_before_it(original, tmp_path):
    succeed("restore", original.folder / "busy", "--data", tmp_path / "data")
    with Server(tmp_path / "data") as server:
        assert original.acknowledged <= set(stored_answers(server.api, 1)) <= original.answers
        counts = server.api.wait_for_import(1)["counts"]
        assert (counts["ready"], counts["failed"]) == (counts["frames"], 0)


def test_a_move_to_postgresql_and_s3_and_back_changes_nothing(
    original, with_postgres_and_s3, tmp_path
):
    with Postgres(find_programs()) as postgres, S3(tmp_path / "s3") as s3:
        env = {"NEARPLANE_DATABASE_URL": postgres.url, **s3.env()}
        succeed("restore", original.folder / "whole", "--data", tmp_path / "first", env=env)
        succeed("backup", tmp_path / "again", "--data", tmp_path / "second", env=env)
        succeed("restore", tmp_path / "again", "--data", tmp_path / "back")
        for server in (Server(tmp_path / "third", env=env), Server(tmp_path / "back")):
            server.token = original.token
            with server:
                assert [server.api.get(path).text for path in EXPORTS] == original.exports
                server.api.upload(1, {"new.jpg": noise(999)})
                server.api.wait_for_import(1)
                newest = server.api.all_items("/projects/1/frames")[-1]
                assert (newest["name"], newest["id"] > original.removed_id) == ("new.jpg", True)
                server.api.answer(server.api.batch(1, 1)["tasks"][0])
                server.api.wait_for_training(1)


def test_neither_command_overwrites_what_is_not_its_own(original, tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    assert "is not empty" in refusal("backup", tmp_path, "--data", original.data)
    assert "is not empty" in refusal("backup", original.data, "--data", original.data)
    assert "no data folder" in refusal("backup", tmp_path / "new", "--data", tmp_path / "typo")
    assert "no data folder" in refusal("backup", tmp_path / "new", "--data", tmp_path)
    assert "never overwrites" in refusal(
        "restore", original.folder / "whole", "--data", original.data
    )
    assert "not a finished backup" in refusal("restore", tmp_path, "--data", tmp_path / "data")


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("backup.sqlite", "cut off or damaged"),
        ("pictures/0/0/1-0.jpg", "1-0.jpg is missing or cut"),
    ],
)
def test_a_damaged_backup_is_refused_whole(original, tmp_path, file, cause):
    backup = shutil.copytree(original.folder / "whole", tmp_path / "backup")
    cut_off(backup / file)
    assert cause in refusal("restore", backup, "--data", tmp_path / "data")
    succeed("restore", original.folder / "whole", "--data", tmp_path / "data")
    export = run_cli("export", "--data", tmp_path / "data").stdout
    assert json.loads(export) == json.loads(original.exports[0])


def test_damage_to_the_files_does_not_reach_an_earlier_backup(original, tmp_path):
    data, backup = shutil.copytree(original.data, tmp_path / "data"), tmp_path / "backup"
    shutil.copytree(original.folder / "whole", backup)
    *gone, cut = (
        path.relative_to(data)
        for path in (next(data.glob("uploads/*.jpg")), *data.glob("pictures/0/0/[12]-0.jpg"))
    )
    whole = {key: (data / key).read_bytes() for key in (*gone, cut)}
    for key in gone:
        (data / key).unlink()
    cut_off(data / cut)
    assert ": 2, such as" in run_cli("backup", tmp_path / "first", "--data", data).stderr
    report = run_cli("backup", backup, "--data", data).stderr
    assert (": 3, such as" in report, "keeps its earlier copies" in report) == (True, True)
    succeed("restore", backup, "--data", tmp_path / "again")
    assert {key: (tmp_path / "again" / key).read_bytes() for key in whole} == whole


def test_a_backup_of_a_newer_release_is_refused(original, tmp_path):
    backup = shutil.copytree(original.folder / "whole", tmp_path / "backup")
    with closing(sqlite3.connect(backup / "backup.sqlite")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    assert "newer nearplane" in refusal("restore", backup, "--data", tmp_path / "data")
