import numpy as np
import pytest

from nearplane import masks
from tests.support.media import file_bytes
from tests.support.scenes import iou, rolling_ball, scene
from tests.support.server import Server, wait_for

DISCS = {"red": (150, 200, 70), "blue": (270, 200, 60), "yellow": (520, 90, 45)}


def point(x, y, include=True):
    return {"x": x, "y": y, "include": include}


@pytest.fixture
def picture_frame(api, new_project):
    def make(size=(640, 400), discs=DISCS):
        picture, truth = scene(size, discs)
        project_id = new_project({"scene.jpg": file_bytes(picture, quality=92)})
        frame_id = api.all_items(f"/projects/{project_id}/frames")[0]["id"]

        def segment(*points, mask=None, **fields):
            body = {
                "points": points,
                "mask": None if mask is None else masks.encode(mask),
                **fields,
            }
            return masks.decode(api.call("POST", f"/frames/{frame_id}/segment", body)["mask"])

        segment.path = f"/frames/{frame_id}/segment"
        return segment, truth

    return make


def test_a_click_near_the_bottom_of_a_large_frame_lines_up(picture_frame):
    segment, truth = picture_frame((2130, 1960), {"red": (1500, 1850, 90)})
    assert iou(segment(point(1510, 1860)), truth["red"]) > 0.95


def test_clicks_boxes_and_masks_to_refine(picture_frame):
    segment, truth = picture_frame()
    red, blue, yellow = truth.values()
    assert iou(segment(box=[470, 40, 100, 100]), yellow) > 0.95

    first = segment(point(140, 200))
    assert iou(first, red & ~blue) > 0.95
    clicks = [point(140, 200), point(280, 200)]
    assert iou(segment(*clicks), red | blue) > 0.9
    assert np.array_equal(segment(*clicks, mask=first), segment(*clicks))

    # An imported mask, with a detail that no model would keep.
    imported = red | blue
    imported[380:384, 5:9] = True
    refined = segment(point(285, 200, include=False), mask=imported)
    assert iou(refined, red & ~blue) > 0.9
    assert refined[380:384, 5:9].all()
    assert not (refined & ~imported).any()
    assert iou(segment(point(520, 90), mask=refined), refined | yellow) > 0.97

    square = np.zeros_like(yellow)
    square[50:135, 480:570] = True
    assert iou(square, yellow) < 0.8 < 0.95 < iou(segment(mask=square), yellow)
    assert not segment(point(10, 10, include=False))[10, 10]


def test_bad_prompts_are_refused_with_the_cause(api, picture_frame, new_annotator):
    segment, _ = picture_frame((64, 48), {})
    for body, cause in [
        ({}, "send points, a box or a mask"),
        ({"points": [point(65, 3)]}, "outside the 64 x 48 frame"),
        ({"points": [point(1, 1)] * 201}, "at most 200"),
        ({"box": [10, 10, -5, 5]}, "[x, y, width, height]"),
        ({"mask": masks.encode(np.ones((4, 4), bool))}, "The mask's size"),
    ]:
        response = api.post(segment.path, json=body)
        assert (response.status_code, cause in response.json()["detail"]) == (422, True), body
    assert segment(point(64, 48))[47, 63]
    assert new_annotator().post(segment.path, json={"points": [point(1, 1)]}).status_code == 404


def test_tracked_masks_follow_the_object_and_store_nothing(api, new_project, tmp_path):
    video, truth = rolling_ball(tmp_path / "ball.mp4", 6)
    project_id = new_project({"ball.mp4": video, "still.jpg": file_bytes(scene((64, 48), {})[0])})
    frames = api.all_items(f"/projects/{project_id}/frames")
    ids = [frame["id"] for frame in frames if frame["time_s"] is not None]
    for way, seconds in [(2, [3, 4]), (-3, [1, 0])]:
        body = {"masks": [masks.encode(truth[2])], "frames": way}
        found = api.call("POST", f"/frames/{ids[2]}/track", body)["items"]
        assert [each["frame_id"] for each in found] == [ids[second] for second in seconds]
        for each, second in zip(found, seconds, strict=True):
            assert iou(masks.decode(each["masks"][0]), truth[second]) > 0.85
    assert api.project(project_id)["answers"] == 0

    still = next(frame["id"] for frame in frames if frame["time_s"] is None)
    body = {"masks": [masks.encode(np.ones((48, 64), bool))]}
    assert api.post(f"/frames/{still}/track", json=body).status_code == 409
    assert api.get(f"/frames/{still}/clip").status_code == 409
    assert api.get(f"/frames/{ids[2]}/clip").headers["content-type"] == "video/webm"


def test_only_free_frames_nearby_are_leased_for_tracking(api, new_project, new_annotator, tmp_path):
    project_id = new_project({"ball.mp4": rolling_ball(tmp_path / "ball.mp4", 5)[0]})
    ids = [frame["id"] for frame in api.all_items(f"/projects/{project_id}/frames")]
    person = new_annotator(project_id)
    (own,), (other,) = (client.batch(project_id, 1)["tasks"] for client in (person, api))
    path, labels = f"/tasks/{own['id']}/neighbours", ["important"]
    assert (
        person.post(path, json={"frame_ids": [ids[-1] + 50], "labels": labels}).status_code == 422
    )

    ids.remove(own["frame"]["id"])
    leased = person.call("POST", path, {"frame_ids": ids, "labels": labels})["items"]
    assert {task["frame"]["id"] for task in leased} == set(ids) - {other["frame"]["id"]}
    assert api.batch(project_id, 5)["tasks"] == []


def test_clicks_go_on_after_the_segmenter_is_killed(server, api, picture_frame):
    segment, truth = picture_frame()
    before = segment(point(520, 90))
    server.child("nearplane.segmenting").kill()
    body = {"points": [point(520, 90)]}
    wait_for(lambda: api.post(segment.path, json=body).is_success, "a new segmenter")
    assert np.array_equal(segment(point(520, 90)), before)
    assert iou(before, truth["yellow"]) > 0.95


def test_without_the_model_a_quick_click_still_selects(tmp_path):
    picture, truth = scene((640, 400), DISCS)
    (tmp_path / "no model").mkdir()
    with Server(
        tmp_path / "data", env={"NEARPLANE_SEGMENTER": str(tmp_path / "no model")}
    ) as server:
        project_id = server.api.call("POST", "/projects", {"name": "a", "unit": "frame"})["id"]
        server.api.upload(project_id, {"a.jpg": file_bytes(picture)})
        server.api.wait_for_import(project_id)
        body = {"points": [point(520, 90)]}
        quick = server.api.call("POST", "/frames/1/segment", {**body, "quick": True})
        assert (quick["rough"], quick["final"]) == (True, False)
        assert iou(masks.decode(quick["mask"]), truth["yellow"]) > 0.7
        refused = server.api.post("/frames/1/segment", json=body)
        assert (refused.status_code, "config.json" in refused.text) == (503, True)
