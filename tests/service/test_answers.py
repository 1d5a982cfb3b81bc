import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO

from nearplane import masks
from tests.support.media import noise

KNOWN_MASK = {"size": [2, 3], "counts": "2111"}


@pytest.fixture
def task(api, new_project):
    project_id = new_project({"tiny.png": noise(0, (3, 2), "PNG")}, unit="region")
    return api.batch(project_id, 1)["tasks"][0]


def test_the_same_answer_is_stored_once_and_a_correction_is_a_revision(api, task):
    objects = [{"label": "important", "mask": KNOWN_MASK}]
    with ThreadPoolExecutor(8) as threads:
        replies = list(threads.map(lambda _: api.answer(task, objects, 700), range(8)))
    assert all(reply == replies[0] for reply in replies)
    correction = api.answer(task, [], 300)
    assert (replies[0]["revision"], correction["revision"]) == (1, 2)
    assert api.call("GET", f"/tasks/{task['id']}/answer") == correction
    project = api.project(task["project_id"])
    assert (project["answers"], project["counts"]["labeled"], project["labeling_s"]) == (1, 1, 1.0)
    exported = api.call("GET", f"/projects/{task['project_id']}/export")
    assert (len(exported["images"]), exported["annotations"]) == (1, [])


def test_the_export_is_what_pycocotools_expects(api, task, tmp_path):
    words = '=1+1 <b>"é"</b>\n\0'
    drawn = {"label": "important", "mask": KNOWN_MASK, "importance": 2, "description": words}
    api.answer(task, [drawn, {"label": "important", "box": [0, 0, 1.5, 2]}])
    (tmp_path / "coco.json").write_bytes(api.get(f"/projects/{task['project_id']}/export").content)
    coco = COCO(tmp_path / "coco.json")
    assert (list(coco.imgs), list(coco.cats), list(coco.anns)) == ([1], [1], [1, 2])
    first, second = coco.anns.values()
    assert coco.annToMask(first).tolist() == [[0, 1, 1], [0, 0, 1]]
    assert (first["segmentation"], first["iscrowd"]) == (KNOWN_MASK, 0)
    assert first["bbox"] == coco_mask.toBbox(KNOWN_MASK).tolist()
    assert first["area"] == coco_mask.area(KNOWN_MASK)
    assert (first["attributes"]["importance"], first["attributes"]["description"]) == (2, words)
    assert (second["bbox"], second["area"]) == ([0, 0, 1.5, 2], 3)
    assert api.wait_for_training(task["project_id"])["answers"] == 1


def test_only_an_unchanged_seed_counts_as_one(api, new_project):
    (task,) = api.batch(new_project(1, unit="region"), 1)["tasks"]
    edited = masks.decode(task["seed_mask"]).copy()
    edited[0, 0] ^= True
    objects = [
        {"label": "important", "mask": task["seed_mask"]},
        {"label": "important", "mask": masks.encode(edited), "origin": "seed"},
    ]
    assert [found["origin"] for found in api.answer(task, objects)["objects"]] == ["seed", "drawn"]


def test_a_bad_answer_is_refused_with_its_cause_and_stores_nothing(api, task):
    causes = {
        "sum to 4": {"mask": {"size": [2, 3], "counts": "211"}},
        "[2, 3]": {"mask": masks.encode(np.ones((3, 2), bool))},
        "inside the 3 x 2 frame": {"box": [1, 1, 9, 1]},
        "importance": {"importance": 4},
        "no label 'other'": {"label": "other"},
        "masks": {"masks": KNOWN_MASK},
        "finite": {"box": [0, 0, float("nan"), 1]},
        "unicode": {"description": "\ud800"},
    }
    for cause, fields in causes.items():
        reply = api.put(
            f"/tasks/{task['id']}/answer",
            content=json.dumps({"objects": [{"label": "important", **fields}]}),
            headers={"Content-Type": "application/json"},
        )
        assert reply.headers["content-type"] == "application/problem+json"
        assert reply.status_code == reply.json()["status"] == 422
        assert cause in reply.json()["detail"]
    assert api.project(task["project_id"])["answers"] == 0
    assert api.call("GET", f"/tasks/{task['id']}")["state"] == "open"


def test_a_page_of_answers_is_stored_whole_or_not_at_all(api, new_project):
    project_id = new_project(3)
    page = [{"task_id": task["id"], "objects": []} for task in api.batch(project_id, 3)["tasks"]]
    spoiled = [*page[:2], {**page[2], "objects": [{"label": "other"}]}]
    assert api.put("/answers", json={"answers": spoiled}).status_code == 422
    assert api.project(project_id)["answers"] == 0
    assert len(api.call("PUT", "/answers", {"answers": page})["items"]) == 3
    assert api.project(project_id)["counts"]["labeled"] == 3
