import json
import zipfile

from playwright.sync_api import expect

from tests.browser.people import verdicts
from tests.support.annotations import coco
from tests.support.media import noise


def test_import_snapshot_and_export(server, admin, new_project, tmp_path):
    project_id = new_project({f"{n}.jpg": noise(n) for n in range(3)}, unit="frame")
    frames = {"0.jpg": [{"bbox": [1, 2, 3, 4]}], "<b>9.jpg": []}
    (file := tmp_path / "labels.json").write_text(json.dumps(coco(frames)))
    page = admin.open(f"/projects/{project_id}/formats")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose files").click()
    chooser.value.set_files(file)
    page.get_by_role("button", name="Import annotations").click()
    expect(page.get_by_text("Imported 1 of 2 pictures as answers")).to_be_visible()
    page.get_by_text("Left out (1): No frame has that name").click()
    expect(page.get_by_text("<b>9.jpg")).to_be_visible()
    assert verdicts(server, project_id) == {"0.jpg": ["cup"]}

    page.get_by_role("button", name="Take a snapshot").click()
    page.get_by_label("Name", exact=True).fill("first & best")
    page.get_by_role("button", name="Keep snapshot").click()
    page.get_by_label("As of").select_option("first & best")
    page.get_by_label("Export as").select_option("YOLO boxes")
    page.get_by_label("Validation split").fill("20")
    page.get_by_role("button", name="Download").click()
    expect(page.get_by_role("alert")).to_contain_text("never parts a video")
    page.get_by_label("Validation split").fill("")
    page.get_by_label("Include the pictures").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert download.value.suggested_filename.endswith(".first & best.yolo.zip")
    names = zipfile.ZipFile(download.value.path()).namelist()
    assert {"labels/train/0.txt", "images/train/0.jpg"} < set(names)


def test_a_dropped_folder_is_read_without_its_pictures(server, admin, new_project, tmp_path):
    project_id = new_project({"0.jpg": noise(0)}, unit="frame")
    files = {"labels/0.txt": "0 .5 .5 .2 .2", "classes.txt": "cup", "images/0.png": ""}
    for name, text in files.items():
        (path := tmp_path / "set" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    page = admin.open(f"/projects/{project_id}/formats")
    expect(page.get_by_text("or drop them here")).to_be_visible()
    devtools = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(tmp_path / "set")], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 99, "y": 99, "data": data})
    expect(page.get_by_text("2 files")).to_be_visible()
    page.get_by_role("button", name="Import annotations").click()
    expect(page.get_by_text("Imported 1 of 1 picture as answers")).to_be_visible()
    assert verdicts(server, project_id) == {"0.jpg": ["cup"]}


def test_an_import_of_nothing_but_bad_files_is_shown_as_failed(admin, new_project):
    page = admin.open(f"/projects/{new_project({'0.jpg': noise(0)}, unit='frame')}/import")
    page.get_by_text("URLs", exact=True).click()
    page.get_by_label("URLs of images or videos").fill("http://")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_label("Failed")).to_be_visible()
    expect(page.get_by_label("Done")).to_have_count(1)
