import io
import os

import numpy as np
from PIL import Image
from pycocotools import mask as coco_mask

from nearplane import masks
from tests.support.media import (
    STORED_AS,
    cornered,
    counting_video,
    exif_jpeg,
    noise,
    read_number,
    red_pixels,
)


def import_folder(api, project_id, folder, **fields):
    job = api.call("POST", f"/projects/{project_id}/imports", {"path": str(folder), **fields})
    api.wait_for_import(project_id)
    return api.call("GET", f"/jobs/{job['id']}")


def names(api, project_id):
    return sorted(
        frame["name"] for frame in api.all_items(f"/projects/{project_id}/frames", limit=3)
    )


def picture(server, frame):
    return Image.open(io.BytesIO(server.api.get(server.url + frame["image_url"]).content))


def test_a_bad_file_is_listed_and_stops_nothing(api, new_project, folder):
    files = {
        "one.jpg": noise(1),
        "two.png": noise(2, format="PNG"),
        "cut.jpg": noise(3, (640, 480))[:3000],
        ".DS_Store": b"\0\0\0\1Bud1",
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    scanned = new_project()
    job = import_folder(api, scanned, folder)
    assert (job["state"], job["files"], job["failed_files"]) == ("done", 3, 1)
    assert job["frames_done"] == job["frames_expected"] == 2
    for project_id in (scanned, new_project(files)):
        assert api.project(project_id)["counts"] == {
            "frames": 2,
            "ready": 2,
            "labeled": 0,
            "failed": 1,
        }
        (failure,) = api.all_items(f"/projects/{project_id}/failures")
        assert failure["name"] == "cut.jpg"
        assert "truncated" in failure["error"]
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == files

    (folder / "cut.jpg").write_bytes(noise(3, (640, 480)))
    import_folder(api, scanned, folder)
    assert api.project(scanned)["counts"] == {"frames": 3, "ready": 3, "labeled": 0, "failed": 0}


def test_frames_keep_their_names_through_export(api, new_project, folder):
    images = ["é 한글 #1%.JPG", "a/1.jpg", "b/1.jpg", "a/1.png"]
    for number, name in enumerate(images):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(noise(number, format="PNG" if "png" in name else "JPEG"))
    counting_video(folder / "a/clip.mp4", 3, first=100)
    counting_video(folder / "b/clip.mp4", 3, first=200)
    import_folder(api, project_id := new_project(), folder)
    for task in api.batch(project_id, 10)["tasks"]:
        api.answer(task)
    exported = api.call("GET", f"/projects/{project_id}/export", params={"format": "coco"})
    assert sorted(image["file_name"] for image in exported["images"]) == sorted(
        [*images, "a/clip.mp4/000000.jpg", "b/clip.mp4/000000.jpg"]
    )


def test_a_name_that_is_not_unicode_still_imports(api, new_project, folder):
    (folder / os.fsdecode(b"caf\xe9.jpg")).write_bytes(noise(0))
    import_folder(api, project_id := new_project(), folder)
    assert names(api, project_id) == ["caf\ufffd.jpg"]


def test_the_same_file_is_taken_once(api, new_project, folder):
    (folder / "a.jpg").write_bytes(noise(1))
    (folder / "copy of a.jpg").write_bytes(noise(1))
    import_folder(api, project_id := new_project(), folder)
    assert len(names(api, project_id)) == 1
    (folder / "b.jpg").write_bytes(noise(2))
    job = import_folder(api, project_id, folder)
    assert (job["files"], job["known_files"], job["frames_done"]) == (3, 2, 1)
    api.upload(project_id, {"again.jpg": noise(2), "../b.jpg": noise(3)})
    assert api.wait_for_import(project_id)["counts"]["ready"] == 3
    assert [name for name in names(api, project_id) if name[0] == "b"] == ["b (2).jpg", "b.jpg"]


def test_picture_mask_and_export_agree_in_every_exif_orientation(server, api, new_project):
    files = {f"{turn}.jpg": exif_jpeg(cornered(), turn) for turn in STORED_AS}
    project_id = new_project(files, unit="region")
    for task in api.batch(project_id, 8)["tasks"]:
        assert (task["frame"]["width"], task["frame"]["height"]) == (60, 40)
        assert task["seed_mask"]["size"] == [40, 60]
        shown = picture(server, task["frame"])
        assert not shown.getexif()
        api.answer(task, [{"label": "important", "mask": masks.encode(red_pixels(shown))}])
    exported = api.call("GET", f"/projects/{project_id}/export")
    assert [(image["width"], image["height"]) for image in exported["images"]] == [(60, 40)] * 8
    assert len(exported["annotations"]) == 8
    for annotation in exported["annotations"]:
        assert np.array_equal(coco_mask.decode(annotation["segmentation"]), red_pixels(cornered()))


def test_a_long_video_is_sampled_at_the_rate_asked_for(server, api, new_project, folder):
    video = counting_video(folder / "long.mp4", 700)
    api.upload(project_id := new_project(), {"long.mp4": video.read_bytes()}, video_fps="5")
    api.wait_for_import(project_id)
    frames = api.all_items(f"/projects/{project_id}/frames")
    assert [frame["video_index"] for frame in frames] == list(range(0, 700, 5))
    for frame in frames[::9]:
        assert read_number(picture(server, frame)) == frame["video_index"]
        assert round(frame["time_s"] * 25) == frame["video_index"]


def test_only_named_folders_can_be_imported(api, new_project, folder, tmp_path):
    (tmp_path / "private.jpg").write_bytes(noise(0))
    (folder / "link.jpg").symlink_to(tmp_path / "private.jpg")
    (folder / "linked").symlink_to(tmp_path)
    project_id = new_project()
    climbing = f"{folder}/{os.path.relpath(tmp_path, folder)}"
    for path in (tmp_path, folder / "linked", climbing, tmp_path / "missing"):
        reply = api.post(f"/projects/{project_id}/imports", json={"path": str(path)})
        assert reply.status_code == 403
    import_folder(api, project_id, folder)
    assert names(api, project_id) == []
    failures = api.all_items(f"/projects/{project_id}/failures")
    assert [failure["name"] for failure in failures] == ["link.jpg", "linked"]


def test_an_empty_folder_says_so_and_can_be_tried_again(api, new_project, folder):
    job = import_folder(api, project_id := new_project(), folder)
    assert job["state"] == "failed"
    assert "no images or videos" in job["error"]
    (folder / "late.jpg").write_bytes(noise(0))
    api.call("POST", f"/jobs/{job['id']}/retry")
    assert api.wait_for_import(project_id)["counts"]["ready"] == 1


def test_bad_uploads_are_refused_with_the_cause(api, new_project):
    path = f"/projects/{new_project()}/media"
    too_large = api.post(path, files={"files": ("big.mp4", bytes(31_000_000))})
    assert (too_large.status_code, "30 MB" in too_large.json()["detail"]) == (413, True)
    assert "`files`" in api.post(path, files={"file": ("a.jpg", noise(0))}).json()["detail"]
    no_rate = api.post(path, files={"files": ("a.jpg", noise(0))}, data={"video_fps": "0"})
    assert "video_fps" in no_rate.json()["detail"]
