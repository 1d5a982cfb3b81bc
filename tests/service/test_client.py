import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import numpy as np
import pytest
from pycocotools import mask as coco

from nearplane.client import ApiError, Client, NearplaneError, Object
from tests.support.loopback import lossy_proxy
from tests.support.media import noise

DOCS = (Path(__file__).parents[2] / "docs/client.md").read_text()
on_sqlite = pytest.mark.parametrize("server", ["sqlite"], indirect=True)


@pytest.fixture
def client(server):
    with Client(server.url, server.token) as made:
        yield made


@pytest.fixture
def run_example(server, photos, tmp_path):
    for subject in ("cat", "coins"):
        (tmp_path / "photos" / subject).mkdir(parents=True)
        for path in sorted((photos / subject).iterdir())[:6]:
            shutil.copy(path, tmp_path / "photos" / subject)
    env = {
        "NEARPLANE_URL": server.url,
        "NEARPLANE_TOKEN": server.token,
        "no_proxy": "127.0.0.1",
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }

    def run(language, *command):
        (text,) = re.findall(rf"```{language}\n(.*?)```", DOCS, re.DOTALL)
        ended = subprocess.run(
            [*command, text], cwd=tmp_path, env=os.environ | env, capture_output=True, text=True
        )
        assert ended.returncode == 0, ended.stderr
        labels = json.loads((tmp_path / "labels.json").read_text())
        names = {image["id"]: image["file_name"] for image in labels["images"]}
        found = {names[each["image_id"]] for each in labels["annotations"]}
        assert found == {name for name in names.values() if name.startswith("cat/")} != set()
        assert len((tmp_path / "predictions.jsonl").read_text().splitlines()) == 12
        assert (tmp_path / "model.zip").read_bytes().startswith(b"PK")
        return text, ended.stdout

    return run


@on_sqlite
def test_the_python_example_runs(run_example):
    text, output = run_example("python", sys.executable, "-c")
    assert len(text.splitlines()) <= 20
    assert "Most like a cat: cat/" in output


@on_sqlite
def test_the_curl_walk_through_runs(run_example):
    if not (shutil.which("curl") and shutil.which("jq")):
        pytest.skip("curl or jq is not installed")
    _, output = run_example("bash", "bash", "-euo", "pipefail", "-c")
    served, offline = map(float, output.splitlines()[-2:])
    assert served == pytest.approx(offline, abs=1e-5)
    assert served > 0


def test_the_client_imports_no_torch_and_no_server():
    code = "import sys, nearplane.client; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"torch", "fastapi", "sqlalchemy", "numba", "scipy", "onnxruntime", "av"}


def test_an_upload_reports_progress_and_bad_files(client, tmp_path, monkeypatch):
    monkeypatch.setattr("nearplane.client.uploads._FILES_AT_ONCE", 3)
    files = {"a/1.jpg": noise(1), "b/1.jpg": noise(2), "é 한글 #1%.JPG": noise(3), "cut.jpg": b"no"}
    for name, content in {**files, ".DS_Store": b"stray"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    project, seen = client.create_project("Uploads", unit="frame"), []
    uploaded = project.upload(tmp_path, progress=seen.append)
    assert (uploaded.frames, list(uploaded.failures)) == (3, ["cut.jpg"])
    sent = [each.done for each in seen if each.stage == "sending"]
    assert sent == sorted(sent)
    assert sent[-1] == sum(map(len, files.values()))
    assert (seen[-1].stage, seen[-1].done, seen[-1].total) == ("importing", 3, 3)

    again = client.project("uploads").upload(tmp_path / "a")
    assert (again.frames, again.known_files, again.failures) == (0, 1, {})
    # The tasks stay unanswered, and the loop must not wait for its own leases.
    names = [task.frame.name for batch in project.batches(2) for task in batch]
    assert sorted(names) == sorted(files.keys() - {"cut.jpg"})
    with pytest.raises(NearplaneError, match="does not exist"):
        project.upload(tmp_path / "nothing")


@on_sqlite
def test_numpy_masks_come_back_pixel_for_pixel(client, new_project, tmp_path):
    project = client.project(new_project(3, labels=["spot"]))
    mask = np.random.default_rng(0).random((48, 64)) > 0.5
    (tasks,) = project.batches(3, limit=1)
    assert tasks[0].image().size == (64, 48)
    for wrong, cause in (
        (mask * np.linspace(0.1, 1, 64), "Threshold it"),
        (np.where(mask, 1, -1), "Threshold it"),
        (mask[None], "height, width"),
        (mask.T, "the frame's"),
        (mask & False, "empty"),
    ):
        with pytest.raises(NearplaneError, match=cause):
            tasks[0].answer([Object("spot", wrong)])
    forms = (mask, np.asfortranarray(mask * np.uint8(255)), mask.astype(float))
    for task, form in zip(tasks, forms, strict=True):
        task.answer([Object("spot", form, box=np.array([1, 2, 3, 4]), importance=np.int64(2))])
    found = json.loads(project.export(tmp_path / "out.json").read_text())["annotations"]
    assert [(coco.decode(each["segmentation"]) == mask).all() for each in found] == [True] * 3
    assert list(project.batches()) == []


@on_sqlite
@pytest.mark.parametrize("fault", ["drop", "cut", 502])
def test_a_lost_reply_does_nothing_twice(server, api, tmp_path, fault):
    for number in range(4):
        (tmp_path / f"{number}.jpg").write_bytes(noise(number))
    with lossy_proxy(server.url) as proxy, Client(proxy.url, server.token) as client:

        def despite_fault(call):
            proxy.faults.append(fault)
            result = call()
            assert not proxy.faults
            return result

        project = despite_fault(lambda: client.create_project(f"lossy {fault}", unit="frame"))
        assert despite_fault(lambda: project.upload(tmp_path)).frames == 4
        tasks = despite_fault(lambda: next(project.batches(2, fresh=False)))
        leased = api.all_items(f"/projects/{project.id}/tasks")
        assert sorted(task.id for task in tasks) == [task["id"] for task in leased]
        despite_fault(lambda: tasks[0].answer(["important"], active_ms=1000))
        export = despite_fault(lambda: project.export(tmp_path / "labels.json"))
    assert len(json.loads(export.read_text())["annotations"]) == 1
    assert len(api.all_items(f"/projects/{project.id}/jobs")) == 1
    assert api.project(project.id)["labeling_s"] == 1


@on_sqlite
def test_what_is_unsafe_or_hopeless_is_not_repeated(server, new_project, tmp_path):
    project_id = new_project()
    with lossy_proxy(server.url) as proxy, Client(proxy.url, server.token, retry_s=0.5) as client:
        proxy.faults.append("drop")
        with pytest.raises(ApiError, match="No reply"):
            client.call("POST", "/tokens", {"name": "once"})
        with pytest.raises(ApiError, match="There is no project") as refusal:
            client.project(999_999)
        assert (refusal.value.status, proxy.calls) == (404, 2)

        project = client.project(project_id)
        (earlier := tmp_path / "labels.json").write_text("earlier")
        proxy.faults.extend(["cut"] * 100)
        with pytest.raises(ApiError):
            project.export(earlier)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_key_repeats_a_reply_only_to_its_own_token(server, api, new_project, new_annotator):
    project_id = new_project(6)
    path, key = f"/projects/{project_id}/batches", {"Idempotency-Key": "one"}

    def lease(caller):
        return caller.call("POST", path, {"size": 2}, headers=key)["tasks"][0]["id"]

    with ThreadPoolExecutor(5) as threads:
        (first,) = set(threads.map(lease, [api] * 5))
    assert lease(new_annotator(project_id)) != first
    assert httpx.post(f"{server.url}/api/v1{path}", json={}, headers=key).status_code == 401


def test_annotations_go_in_from_a_folder_and_a_snapshot_outlasts_them(
    client, new_project, tmp_path
):
    project = client.project(new_project(2, labels=["cup"]))
    (tmp_path / "set/labels").mkdir(parents=True)
    (tmp_path / "set/labels/0.txt").write_text("1 0.5 0.5 0.5 0.5")
    (tmp_path / "set/labels/9.txt").write_text("")
    project.take_snapshot("before")
    report = project.import_annotations(tmp_path / "set", label=["cup", "pan"])
    assert (report.matched, report.new_labels) == (1, ["pan"])
    assert report.unmatched[0].examples == ["labels/9.txt"]
    now, before = (
        json.loads(project.export(tmp_path / "out.json", **options).read_text())["images"]
        for options in ({}, {"snapshot": "before"})
    )
    assert ([image["file_name"] for image in now], before) == (["0.jpg"], [])
