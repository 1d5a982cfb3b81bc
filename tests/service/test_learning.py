import json

import numpy as np
from sklearn.metrics import average_precision_score

from nearplane import masks

ANIMATE = {"cat", "astronaut", "photographer", "flower"}


def subject(holder):
    return holder["frame"]["name"].split("/")[0]


def label_batch(api, project_id, size, objects_of):
    batch = api.batch(project_id, size)
    for task in batch["tasks"]:
        api.answer(task, objects_of(task))
    api.wait_for_training(project_id)
    return batch


def animate(task):
    return [{"label": "alive"}] if subject(task) in ANIMATE else []


def test_batches_cover_the_pool_with_no_answers_and_with_only_negatives(
    api, new_project, photo_files
):
    project_id = new_project(photo_files)
    seen = []
    for _ in range(3):
        batch = label_batch(api, project_id, 5, lambda task: [])
        assert (batch["model_version"], len(batch["tasks"])) == (0, 5)
        seen += map(subject, batch["tasks"])
    assert len(set(seen[:5])) == 5
    assert len(set(seen)) == 10
    assert api.get(f"/projects/{project_id}/predictions").status_code == 409
    assert api.call("GET", f"/projects/{project_id}/curve")["points"] == []


def test_the_loop_learns_and_measures_itself(api, new_project, photo_files):
    project_id = new_project(photo_files, labels=["alive"])
    label_batch(api, project_id, 10, animate)
    early = api.wait_for_curve(project_id)
    assert early["points"][-1]["answers"] == 10
    assert {point["average_precision"] for point in early["points"]} == {None}
    assert early["audit"]["missing"]

    versions = [label_batch(api, project_id, 10, animate)["model_version"] for _ in range(9)]
    assert versions == sorted(set(versions))
    predictions = api.all_items(f"/projects/{project_id}/predictions", label="alive", limit=50)
    assert sorted(each["frame"]["name"] for each in predictions) == sorted(photo_files)
    truth = np.array([subject(each) in ANIMATE for each in predictions])
    scores = np.array([each["score"] for each in predictions])
    assert average_precision_score(truth, scores) > 0.95
    assert ((scores > 0) == truth).mean() > 0.9
    lines = api.get(f"/projects/{project_id}/predictions/export").text.splitlines()
    exported = [json.loads(line) for line in lines]
    assert [each["frame"] for each in exported] == [each["frame"] for each in predictions]
    assert np.allclose([each["score"] for each in exported], scores, atol=1e-5)
    best = api.call("GET", f"/projects/{project_id}/predictions/best", params={"limit": 5})
    assert np.allclose([each["score"] for each in best["items"]], sorted(scores)[:-6:-1], atol=1e-3)

    curve = api.wait_for_curve(project_id)
    last = curve["points"][-1]
    assert (last["answers"], last["labeling_s"]) == (100, 100.0)
    assert 10 <= curve["audit"]["answered"] <= 20
    assert last["low"] <= last["average_precision"] <= last["high"]
    assert last["average_precision"] > 0.8

    assert len(label_batch(api, project_id, 100, animate)["tasks"]) == 20
    assert len(api.call("GET", f"/projects/{project_id}/export")["images"]) == 120


def test_an_audit_frame_whose_lease_ends_goes_out_again(api, new_project, photo_files):
    project_id = new_project(photo_files, labels=["alive"])
    label_batch(api, project_id, 10, animate)
    tasks = api.batch(project_id, 10)["tasks"]
    drawn = api.call("GET", f"/projects/{project_id}/curve")["audit"]["drawn"]
    api.call("POST", "/tasks/release", {"task_ids": [task["id"] for task in tasks]})
    label_batch(api, project_id, 10, animate)
    audit = api.call("GET", f"/projects/{project_id}/curve")["audit"]
    assert audit["answered"] == audit["drawn"] >= drawn > 0


def test_a_region_project_learns_from_masks(api, new_project, photo_files):
    files = {
        n: c for n, c in photo_files.items() if n.split("/")[0] in ("flower", "coins", "temple")
    }
    project_id = new_project(files, unit="region", labels=["flower"])

    def accept_on_flowers(task):
        assert masks.decode(task["seed_mask"]).shape == (480, 640)
        return [{"label": "flower", "mask": task["seed_mask"]}] if subject(task) == "flower" else []

    for _ in range(3):
        label_batch(api, project_id, 6, accept_on_flowers)
    predictions = api.all_items(f"/projects/{project_id}/predictions")
    truth = [subject(each) == "flower" for each in predictions]
    assert average_precision_score(truth, [each["score"] for each in predictions]) > 0.9
    assert all(masks.decode(each["mask"]).any() for each in predictions)


def test_an_admin_starts_a_label_from_an_example_picture(api, new_project, photo_files):
    pool = {name: content for name, content in photo_files.items() if name != "cup/000.jpg"}
    project_id = new_project(pool, labels=["cup"])
    project = f"/projects/{project_id}"
    example = {"file": photo_files["cup/000.jpg"]}
    found = api.call("POST", f"{project}/similar", files=example, params={"limit": 4})["items"]
    assert [subject(each) for each in found] == ["cup"] * 4
    ids = [each["frame"]["id"] for each in found]
    assert subject(api.call("GET", f"/frames/{ids[0]}/similar")["items"][0]) == "cup"
    clusters = api.call("GET", f"{project}/clusters", params={"count": 10})["items"]
    assert len({cluster["frames"][0]["name"].split("/")[0] for cluster in clusters}) >= 6

    assert api.call("POST", f"{project}/marks", {"frame_ids": ids[:2]})["added"] == 2
    assert api.call("POST", f"{project}/queue", {"frame_ids": ids}) == {"added": 2, "left_out": 2}
    assert [task["frame"]["id"] for task in api.batch(project_id, 5)["tasks"][:2]] == ids[2:]
    assert api.post(f"{project}/similar", files={"file": b"words"}).status_code == 422


def test_a_fixed_test_set_is_plotted_and_never_trains(api, new_project, photo_files):
    files = {
        f"{'test' if name[-5] in '23' else 'pool'}/{name}": c for name, c in photo_files.items()
    }
    project_id = new_project(files, labels=["alive"])
    assert api.call("POST", f"/projects/{project_id}/test-set", {"folder": "test"})["added"] == 20

    def wrong_on_test_frames(task):
        part, name, _ = task["frame"]["name"].split("/")
        return [{"label": "alive"}] if (name in ANIMATE) == (part == "pool") else []

    for _ in range(5):
        label_batch(api, project_id, 10, wrong_on_test_frames)
    curve = api.wait_for_curve(project_id)
    assert curve["test_answers"] == 20
    # Had the model learnt from these answers, it would rank them well.
    assert curve["points"][-1]["test_average_precision"] < 0.65


def test_a_thousand_labels_work(api, new_project, photo_files):
    subjects = sorted({name.split("/")[0] for name in photo_files})
    project_id = new_project(photo_files, labels=[*subjects, *(f"rare {n}" for n in range(990))])
    for _ in range(3):
        batch = label_batch(api, project_id, 10, lambda task: [{"label": subject(task)}])
    assert len(batch["tasks"][0]["labels"]) == 1000
    best = api.call("GET", f"/projects/{project_id}/predictions/best", params={"label": "cat"})
    assert subject(best["items"][0]) == "cat"
