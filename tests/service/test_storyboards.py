import av
import pytest

from tests.support.server import wait_for
from tests.support.tours import northwards, tour


@pytest.fixture(scope="module")
def tour_bytes(tmp_path_factory, photos):
    """In a codec that no browser plays."""
    path = tmp_path_factory.mktemp("tour") / "tour.mkv"
    return tour(path, photos, ["cup", "rocket"], scene_s=5, codec="mpeg4").read_bytes()


@pytest.fixture
def new_video(api, new_project, tour_bytes):
    def make(unit):
        project_id = new_project({"day/<tour>.mkv": tour_bytes}, unit=unit)
        (video,) = api.all_items(f"/projects/{project_id}/videos")
        return project_id, f"/videos/{video['id']}"

    return make


def build(api, video):
    assert api.call("POST", f"{video}/storyboard")["build"]["state"] == "queued"
    wait_for(lambda: api.call("GET", video)["build"]["state"] in ("done", "failed"), "the build")
    assert api.call("GET", video)["build"]["error"] is None
    return api.call("GET", f"{video}/storyboard")


def keyframes(board):
    return [keyframe for event in board["events"] for keyframe in event["keyframes"]]


def frame_ids(board):
    return [it["frame_id"] for it in sorted(keyframes(board), key=lambda it: it["rank"])]


def test_an_admin_shapes_a_storyboard_and_a_rebuild_keeps_that(api, new_video):
    project_id, video = new_video("frame")
    path = f"{video}/storyboard"
    assert api.get(path).status_code == 404
    assert api.post(f"{video}/clips", json={}).status_code == 409
    board = build(api, video)
    assert [(it["start_s"], it["end_s"]) for it in board["events"]] == [(0, 4.5), (4.5, 10)]
    assert board["ranked_by"] == "vsn"
    first, second, third, fourth = frame_ids(api.call("GET", path, params={"frames": 4}))

    def change(frame_id, **body):
        return frame_ids(api.call("PUT", f"{path}/keyframes/{frame_id}", body))

    assert frame_ids(api.call("PATCH", path, {"length": 3})) == [first, second, third]
    assert change(third, state="pinned") == [third, first, second]
    assert change(first, state="dropped") == [third, second, fourth]
    offered = [it["frame_id"] for it in api.all_items(f"{path}/keyframes/{second}/alternatives")]
    other = next(frame_id for frame_id in offered if frame_id != first)
    assert {*change(other, state="pinned", replaces=second)} == {third, other, fourth}
    assert {*frame_ids(api.call("GET", path, params={"frames": 1}))} == {third, other}
    assert api.put(f"{path}/keyframes/999999", json={"state": "pinned"}).status_code == 404
    track = {"file": ("walk.gpx", northwards(20))}
    assert api.put(f"{path}/track", files=track, data={"offset_s": 99}).status_code == 422
    shaped = api.call("PUT", f"{path}/track", files=track)
    assert len(shaped["map"]["legs"]) == 2

    assert build(api, video) == shaped
    exported = api.call("GET", f"{path}/export", params={"format": "json"})
    assert exported["events"] == shaped["events"]
    page = api.get(f"{path}/export")
    assert "attachment" in page.headers["content-disposition"]
    assert page.text.count("data:image/jpeg") == 3
    assert "<tour>" not in page.text
    assert first in frame_ids(api.call("DELETE", f"{path}/dropped"))
    assert api.call("DELETE", f"{path}/track")["map"] is None
    assert api.project(project_id)["answers"] == 0


def test_one_person_names_another_outlines_and_the_storyboard_learns(
    api, new_video, new_annotator, tmp_path
):
    project_id, video = new_video("region")
    namer, outliner = new_annotator(project_id), new_annotator(project_id)
    lease = f"/projects/{project_id}/clips/lease"
    for _ in range(2):
        assert api.call("POST", f"{video}/clips", {"clip_s": 5, "speed": 2})["clips"] == 2

    clip = namer.call("POST", lease)["clip"]
    assert namer.call("POST", lease)["clip"]["id"] == clip["id"]
    other_clip = outliner.call("POST", lease)["clip"]
    assert (clip["end_s"], other_clip["start_s"]) == (5, 5)
    assert api.call("POST", lease) == {"waiting": 0, "clip": None}
    outliner.call("POST", f"/clips/{other_clip['id']}/skip")
    assert outliner.call("POST", lease)["clip"] is None
    assert api.call("GET", f"/projects/{project_id}/clips") == {"waiting": 1}
    (tmp_path / "clip.webm").write_bytes(namer.get(clip["url"].removeprefix("/api/v1")).content)
    with av.open(tmp_path / "clip.webm") as played:
        assert played.duration / av.time_base == pytest.approx(2.5, abs=0.3)

    names = f"/clips/{clip['id']}/names"
    assert new_annotator().put(names, json={"names": ["cup"]}).status_code == 404
    assert namer.put(names, json={"names": [" "]}).status_code == 422
    standing = f"/projects/{project_id}/people/{namer.call('GET', '/session')['user']['id']}"
    api.call("PATCH", standing, {"excluded": True})
    assert namer.call("POST", lease) == {"waiting": 0, "clip": None}
    assert namer.put(names, json={"names": ["spam"]}).status_code == 403
    api.call("PATCH", standing, {"excluded": False})
    namer.call("PUT", names, {"names": ["cpu", "red cup"]})
    for _ in range(2):
        named = namer.call("PUT", names, {"names": ["Red Cup", " red cup"]})
    assert named["labels"] == ["red cup"]
    progress = {"clips": 1, "named": 1, "names": ["red cup"], "frames_to_outline": 3}
    assert api.call("DELETE", f"{video}/clips") == progress
    api.call("POST", f"{video}/clips", {"clip_s": 60})
    rest = outliner.call("POST", lease)["clip"]
    assert (rest["start_s"], rest["end_s"]) == (5, 10)

    own = {task["frame"]["id"] for task in namer.batch(project_id, 100)["tasks"]}
    assert len(own) == 7
    assert not own & {*named["frame_ids"]}
    tasks = outliner.batch(project_id, 3)["tasks"]
    assert [task["frame"]["id"] for task in tasks] == named["frame_ids"]
    for task in tasks:
        assert task["labels"] == ["red cup"]
        outliner.answer(task, [{"label": "red cup", "mask": task["seed_mask"]}])
    assert api.call("GET", f"{video}/clips")["frames_to_outline"] == 0

    board = build(api, video)
    assert (board["ranked_by"], board["outlined_frames"]) == ("regressor", 3)
    cup, rocket = (event["keyframes"][0]["objects"][0]["name"] for event in board["events"])
    assert (cup, rocket[:6]) == ("red cup", "Object")
    assert not board["outdated"]
    outliner.answer(tasks[0], [])
    assert api.call("GET", f"{video}/storyboard")["outdated"]
