import base64
import io
import json
import zipfile
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from nearplane.commands.annotations import sort_paths
from nearplane.errors import InvalidInputError
from nearplane.exchange.bundle import bundle_at
from nearplane.exchange.detection import Contents
from nearplane.exchange.importing import read_document
from nearplane.exchange.schemas import ImportOptions
from tests.support.annotations import block, coco, pixels, ring
from tests.support.media import file_bytes


def png(values):
    return file_bytes(Image.fromarray(np.asarray(values, np.uint8)), "PNG")


def test_coco_boxes_polygons_and_both_kinds_of_rle(make):
    runs = {"size": [10, 20], "counts": [10, 20, 170]}
    objects = [
        {"bbox": [1.5, 2, 3, 4], "segmentation": []},
        {"segmentation": [[2, 1, 6, 1, 6, 4, 2, 4]], "bbox": [0, 0, 1, 1]},
        {"segmentation": runs, "iscrowd": 1},
        ring(),
    ]
    report = (project := make()).take({"x.json": coco({"a.jpg": objects}, ["dog"])})
    assert (report.format, report.new_labels, report.objects) == ("coco", ["dog"], 4)
    box, polygon, crowd, exact = project.found()["a.jpg"]
    assert (box["bbox"], box["segmentation"]) == ([1.5, 2, 3, 4], [])
    assert pixels(polygon) == block(2, 1, 6, 4).tolist()
    assert (pixels(crowd), crowd["iscrowd"]) == (block(1, 0, 3, 10).tolist(), 1)
    assert (pixels(exact), exact["iscrowd"]) == (ring().tolist(), 0)
    assert exact["attributes"]["origin"] == "imported"


def test_cvat_runs_go_row_by_row_inside_their_box(make):
    xml = """<annotations><image name="a.jpg" width="20" height="10">
        <mask label="cup" rle="1, 2, 2, 1" left="5" top="7" width="3" height="2"/>
        <box label="cup" xtl="2" ytl="4" xbr="8" ybr="6" rotation="90"/>
        <points label="dot" points="1,1"/></image></annotations>"""
    report = (project := make()).take({"annotations.xml": xml})
    mask, turned = project.found()["a.jpg"]
    assert pixels(mask) == (block(6, 7, 8, 8) | block(7, 8, 8, 9)).tolist()
    assert pixels(turned) == block(4, 2, 6, 8).tolist()
    assert "`points`" in report.notes[0].reason
    assert b'"checked_category_ids": [1]' in project.export()  # It is no negative for `dot`.


def test_cvat_tracks_find_a_video_s_frames(make):
    xml = """<annotations><meta><source>v.mp4</source></meta><track label="cup">
        <box frame="3" outside="0" xtl="1" ytl="2" xbr="4" ybr="6"/>
        <box frame="4" outside="1" xtl="1" ytl="2" xbr="4" ybr="6"/></track></annotations>"""
    project = make(["v.mp4/000003.jpg", "v.mp4/000004.jpg", "w.mp4/000003.jpg"])
    project.take({"annotations.xml": xml})
    boxes = {name: [each["bbox"] for each in own] for name, own in project.found().items()}
    assert boxes == {"v.mp4/000003.jpg": [[1, 2, 3, 4]], "v.mp4/000004.jpg": []}


def test_label_studio_s_brush_is_a_stream_of_bits_over_rgba(make):
    head = f"{3 * 2 * 4:032b}" + "00111" + "0010" + "0011" + "0111" + "1111"
    clear, opaque = "00000000", "11111111"
    one_pixel_spelled_out = "0" + "00" + "011" + opaque * 3 + clear
    runs = [one_pixel_spelled_out, "1" + "01" + "0111" + opaque, "1" + "00" + "111" + clear]
    bits = head + "".join(runs) + "1" + "10" + "00000011" + opaque
    bits += "0" * (-len(bits) % 8)
    value = {"rle": list(int(bits, 2).to_bytes(len(bits) // 8)), "brushlabels": ["cup"]}
    result = [{"type": "brushlabels", "value": value}]
    task = {
        "data": {"image": "/data/upload/3/0a1b2c3d-a%20b.jpg"},
        "annotations": [{"result": result}],
    }
    (project := make(["x/a b.jpg"], (3, 2))).take({"export.json": [task]})
    assert pixels(project.found()["x/a b.jpg"][0]) == [[0, 1, 1], [0, 0, 1]]


def test_label_studio_keeps_people_apart_and_takes_no_skip_for_a_negative(make):
    def drawn(person, **value):
        value = {"x": 50, "y": 20, "width": 20, "height": 30, "rectanglelabels": ["cup"], **value}
        return {"completed_by": person, "result": [{"type": "rectanglelabels", "value": value}]}

    given = {
        "a.jpg": [drawn(1), drawn(2)],
        "b.jpg": [drawn(1, rotation=90)],
        "c.jpg": [{"was_cancelled": True, "result": []}],
        "d.jpg": [],
    }
    tasks = [{"data": {"image": name}, "annotations": own} for name, own in given.items()]
    report = (project := make(given)).take({"export.json": tasks})
    boxes = {name: [each["bbox"] for each in own] for name, own in project.found().items()}
    assert boxes == {"a.jpg": [[10, 2, 4, 3]], "b.jpg": [[7, 2, 3, 4]]}
    assert [remark.examples for remark in report.unmatched] == [["c.jpg"], ["d.jpg"]]
    assert project.export("jsonl").count(b"Label Studio user 2") == 1


def test_labelme_groups_masks_and_what_it_ignores(make):
    def shape(kind, points, label="cup", **fields):
        return {"label": label, "shape_type": kind, "points": points, **fields}

    shapes = [
        shape("polygon", [[0, 0], [2, 0], [2, 2], [0, 2]], group_id=0),
        shape("rectangle", [[6, 6], [4, 4]], group_id=0),
        shape("mask", [[9, 3], [10, 3]], mask=base64.b64encode(png([[0, 1]])).decode()),
        shape("circle", [[15, 5], [15, 9]], description="round"),
        shape("polygon", [[0, 0], [2, 0], [2, 2]], "__ignore__"),
    ]
    (project := make()).take({"a.json": {"imagePath": "..\\a.jpg", "shapes": shapes}})
    group, mask, circle = project.found()["a.jpg"]
    assert pixels(group) == (block(0, 0, 2, 2) | block(4, 4, 6, 6)).tolist()
    assert pixels(mask) == block(10, 3, 11, 4).tolist()
    assert (circle["bbox"], circle["attributes"]["description"]) == ([11, 1, 8, 8], "round")
    assert project.labels() == ["cup"]


def test_yolo_names_its_classes_from_a_list_and_an_empty_file_is_a_negative(make):
    project = make(["images/train/a.jpg", "images/val/a.jpg", "images/val/b.jpg"])
    files = {
        "data.yaml": "names: [no, 007]",
        "labels/train/a.txt": "\ufeff1 0.5 0.5 0.2 0.4\r\n\r\n0 0 0 0.5 0 0.5 0.5 0 0.5",
        "labels/val/a.txt": "",
    }
    assert project.take(files).new_labels == ["no", "007"]
    (box, polygon), empty = project.found().values()
    assert (box["label"], box["bbox"], empty) == ("007", [8, 3, 4, 4], [])
    assert pixels(polygon) == block(0, 0, 10, 5).tolist()


def test_a_csv_box_may_have_decimal_commas_and_is_never_guessed(make):
    rows = ["a.jpg;cup;1,5;2;3;4", "b.jpg;cup;;2;3;4", "c.jpg;cup;1,234;2;3;4", "d.jpg;cup;;;20;10"]
    project = make([row[:5] for row in rows])
    report = project.take({"x.csv": "\n".join(["file_name;label;x;y;width;height", *rows])})
    boxes = {name: own[0]["bbox"] for name, own in project.found().items()}
    assert boxes == {"a.jpg": [1.5, 2, 3, 4], "d.jpg": [0, 0, 20, 10]}
    blank, doubtful = (remark.reason for remark in report.unmatched)
    assert ("not a number" in blank, "thousands" in doubtful) == (True, True)


@pytest.mark.parametrize(
    ("cell", "given", "labels"),
    [
        ("cup, Dog", [], ["cup", "dog"]),
        ("dog|cup;", [], ["dog", "cup"]),
        ("tench, Tinca tinca", [], ["tench, Tinca tinca"]),
        ("dog, small", [], None),
        ("dog, small", ["small"], ["dog", "small"]),
        ("dog, small", ["Dog, small"], ["dog, small"]),
    ],
)
def test_a_csv_cell_may_list_labels_and_is_never_guessed(make, cell, given, labels):
    project = make(["a.jpg", "b.jpg"], unit="frame")
    report = project.take({"x.csv": f'file,label\na.jpg,dog\nb.jpg,"{cell}"'}, label=given)
    found = {name: {each["label"] for each in own} for name, own in project.found().items()}
    assert found.get("b.jpg") == (labels and {*labels})
    assert {*project.labels()} == {"cup", "dog", *(labels or [])}
    assert ["one label or several" in each.reason for each in report.unmatched] == (
        [] if labels else [True]
    )


def test_our_own_csv_keeps_a_label_that_looks_like_a_list(make):
    names, labels = ["a.jpg", "b.jpg", "c.jpg"], ["cup", "dog", "cup, dog"]
    rows = [f'{name},"{label}"' for name, label in zip(names, labels, strict=True)]
    (first := make(names, labels=labels)).take({"x.csv": "\n".join(["file,label", *rows])})
    (second := make(names)).take({"x.csv": first.export("csv")})
    assert [own[0]["label"] for own in second.found().values()] == labels


def test_voc_keeps_the_order_of_its_list_of_classes(make):
    labels = ["cup", "dog", "ant"]
    (first := make(labels=labels)).take({"x.json": coco({"a.jpg": [ring()]}, labels[::-1])})
    (second := make()).take(first.unzipped("voc"))
    assert second.labels() == labels


def test_a_folder_that_cannot_be_read_stops_annotations_but_not_pictures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(20):  # Too deep to be opened by its path, even by root.
        Path("d" * 250).mkdir()
        monkeypatch.chdir("d" * 250)
    with ExitStack() as files:
        assert sort_paths([tmp_path], ImportOptions(), files) == ([tmp_path], [])
    (tmp_path / "x.csv").write_text("file,label\na.jpg,cup")
    with bundle_at(tmp_path) as bundle, pytest.raises(InvalidInputError, match="cannot be read"):
        read_document(Contents(bundle), ImportOptions(), [])


def test_a_coco_category_without_a_name_makes_no_label(make):
    (project := make()).take({"x.json": coco({"a.jpg": [ring()]}, ["cup", None])})
    assert project.labels() == ["cup"]


def test_voc_gives_boxes_their_masks_and_leaves_the_void_out(make):
    corners = "<xmin>2</xmin><ymin>1</ymin><xmax>6</xmax><ymax>4</ymax>"
    cat = block(2, 1, 6, 4)
    files = {
        "Annotations/a.xml": f"<annotation><object><name>cat</name><bndbox>{corners}</bndbox>"
        "</object></annotation>",
        "SegmentationClass/a.png": png(cat * 8 + block(0, 9, 20, 10) * 255),
        "SegmentationObject/a.png": png(cat),
    }
    (project := make()).take(files)
    assert [(each["label"], pixels(each)) for each in project.found()["a.jpg"]] == [
        ("cat", cat.tolist())
    ]


def test_black_and_white_masks_take_the_one_label(make):
    (project := make()).take({"masks/a.png": png(ring() * 255 + block(19, 0, 20, 1) * 128)})
    assert [pixels(each) for each in project.found()["a.jpg"]] == [ring().tolist()]
    with pytest.raises(InvalidInputError, match="do not name their classes"):
        make(labels=["cup", "cat"]).take({"masks/a.png": png(ring() * 255)})


@pytest.mark.parametrize(
    "text",
    [
        "file_name,label\na.jpg,cup\nb.jpg,cat\nc.jpg,\n",
        "\ufeffMy labels\r\n\r\nImage ; Class\r\na.jpg ; CUP\r\n;\r\nb.jpg;cat\r\n",
        "file\tcup\tcat\tsize\na.jpg\t1.00\tno\t3\nb.jpg\t0\tTRUE\t4\nc.jpg\t\t\t5\n",
    ],
)
def test_a_csv_as_people_save_it(make, text):
    (project := make(["a.jpg", "b.jpg", "c.jpg"], unit="frame")).take({"x.csv": text})
    found = {name: [each["label"] for each in own] for name, own in project.found().items()}
    assert found == {"a.jpg": ["cup"], "b.jpg": ["cat"]}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("x.json", '{"images": [', "not valid JSON"),
        ("x.json", [{"image_id": 1, "category_id": 1}], "COCO results"),
        ("x.json", coco({"a.jpg": [{"category_id": 9, "bbox": [0, 0, 1, 1]}]}), "category 9"),
        ("x.json", coco({"a.jpg": [ring((21, 10))]}), "drawn on 21 x 10 pixels"),
        ("x.json", coco({"a.jpg": [{"segmentation": [[0, 0, 1e12, 0, 5, 5]]}]}), "far outside"),
        ("x.json", coco({"z.jpg": []}), "No frame has that name"),
        ("x.json", coco({f"a_jpg.rf.{'0f' * 16}.jpg": []}), "Roboflow's renamed copy"),
        ("x.xml", "<View/>", "labelling setup"),
        ("a.txt", "0 10 5 4 4", "not shares"),
        ("a.txt", "0 .5 .5 .1 .1 .9", "Scores are not read"),
        ("x.csv", "file,label\na.jpg,caf\xe9".encode("cp1252"), "not UTF-8"),
        ("x.zip", "PK", "archive is damaged"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(make, name, content, cause):
    with pytest.raises(InvalidInputError, match=cause):
        (project := make(labels=["only"])).take({name: content})
    assert (project.found(), project.labels()) == ({}, ["only"])


def boxes_of(project):
    found = project.found().items()
    return {name: [(each["label"], *each["bbox"]) for each in own] for name, own in found}


def test_coco_ids_may_be_floats_and_roboflow_s_heading_is_no_label(make):
    given = coco({"a.jpg": [{"bbox": [1, 2, 3, 4], "image_id": 0.0, "category_id": "1"}]})
    given["categories"][0]["supercategory"] = "cups-x9"
    given["categories"].insert(0, {"id": 0, "name": "cups-x9", "supercategory": "none"})
    assert (project := make()).take({"train/_annotations.coco.json": given}).new_labels == []
    assert boxes_of(project) == {"a.jpg": [("cup", 1, 2, 3, 4)]}


def test_coco_annotations_that_fit_no_image_make_no_negatives(make):
    with pytest.raises(InvalidInputError, match="No annotation's `image_id`"):
        make().take({"x.json": coco({"a.jpg": [{"bbox": [1, 2, 3, 4], "image_id": "a"}]})})


def test_label_studio_s_taxonomy_is_read_and_a_caption_is_no_negative(make):
    given = {"a.jpg": ("taxonomy", [["dishes", "cup"]]), "b.jpg": ("text", ["a cup"])}
    tasks = [
        {"data": {"image": name}, "annotations": [{"result": [{"type": k, "value": {k: v}}]}]}
        for name, (k, v) in given.items()
    ]
    assert (project := make(given)).take({"x.json": tasks}).unmatched[0].examples == ["b.jpg"]
    assert boxes_of(project) == {"a.jpg": [("cup", 0, 0, 20, 10)]}


ROW, BOX = "0 0.5 0.5 0.2 0.4", (8, 3, 4, 4)


def test_a_yolo_picture_may_have_the_name_of_a_list(make):
    files = {"labels/test.txt": ROW, "labels/val.txt": "", "labels/classes.txt": ROW}
    project = make(["test.jpg", "val.jpg", "classes.jpg", "train.jpg"])
    project.take(files | {"train.txt": "images/test.jpg", "data.yaml": "names: data/x.names"})
    cup = [("cup", *BOX)]
    assert boxes_of(project) == {"test.jpg": cup, "val.jpg": [], "classes.jpg": cup}


def test_each_yolo_set_has_its_own_classes_and_a_pose_is_no_polygon(make):
    files = {
        "one/_darknet.labels": "pan\ncup",
        "one/a.txt": ROW,
        "two/data.yaml": "names: [dog]\nkpt_shape: [3, 2]",
        "two/labels/b.txt": f"{ROW} 0.45 0.4 0.55 0.4 0.5 0.6",
    }
    project = make(["a.jpg", "b.jpg"])
    assert "keypoints" in project.take(files).notes[0].reason
    assert boxes_of(project) == {"a.jpg": [("pan", *BOX)], "b.jpg": [("dog", *BOX)]}
    checked = [each["checked_category_ids"] for each in json.loads(project.export())["images"]]
    assert list(map(len, checked)) == [2, 1]


def test_a_zip_from_macos_keeps_its_names(make):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("cafe__.txt", ROW)
    unflagged = packed.getvalue().replace(b"cafe__", "cafe\u0301".encode())
    assert make(["caf\xe9.jpg"]).take({"x.zip": unflagged}).matched == 1


def test_a_csv_speaks_of_the_pictures_beside_it_at_the_size_that_it_states(make):
    corners = "filename,width,height,class,xmin,ymin,xmax,ymax"
    files = {
        "train/x.csv": f"{corners}\n1.jpg,20,10,cup,1,2,4,6\n2.jpg,40,20,cup,1,2,4,6",
        "valid/x.csv": "image,label,x1,y1,x2,y2,url\n1.jpg,cup,2,2,5,6,https://example.org/1",
        "test/x.csv": "image,label,x,y,w,h\n1.jpg,cup,3,2,3,4",
    }
    project = make(["train/1.jpg", "valid/1.jpg", "test/1.jpg", "train/2.jpg"])
    assert "drawn on 40 x 20" in project.take(files).unmatched[0].reason
    assert list(boxes_of(project).values()) == [[("cup", x, 2, 3, 4)] for x in (1, 2, 3)]
