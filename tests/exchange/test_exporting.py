import csv
import io
import json
from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from pycocotools import mask as coco_mask
from sqlalchemy import update

from nearplane import masks
from nearplane.errors import InvalidInputError
from nearplane.exchange.formats import ExportFormat
from nearplane.exchange.outlines import outline
from nearplane.exchange.snapshots import take_snapshot
from nearplane.exchange.splits import validation_sources
from nearplane.media.tables import Source
from tests.support.annotations import block, coco, pixels, ring

LABELS = ["cup", "=a: <b> é"]
NAMES = ["a/1.jpg", "a/1.png", "é 한글 #1%.JPG", "v.mp4/000000.jpg", "w.mp4/000000.jpg"]
DETAILS = {"importance": 3, "description": "-mine\n", "origin": "clicked"}
some_masks = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12)).filter(np.any)


def filled(make):
    inner = {"segmentation": masks.encode(block(3, 2, 5, 5)), "category_id": 2, "iscrowd": 1}
    objects = [
        [ring(), inner | {"attributes": DETAILS}],
        [],
        *([block(0, 0, 20, n)] for n in (1, 5, 10)),
    ]
    project = make(NAMES, labels=LABELS)
    project.take({"x.json": coco(dict(zip(NAMES, objects, strict=True)), LABELS)})
    return project


@pytest.mark.parametrize("format", ["coco", "png", "voc", "yolo-seg"])
@pytest.mark.parametrize("val", [0, 0.4])
def test_masks_names_and_details_come_back_exactly(make, format, val):
    project, other = filled(make), make(NAMES, labels=LABELS)
    name = "x.json" if format == "coco" and not val else "x.zip"
    report = other.take({name: project.export(format, val=val)})
    assert (report.matched, report.unmatched, report.new_labels) == (5, [], [])
    assert other.found() == project.found()
    assert pixels(other.found()["a/1.jpg"][0]) == ring().tolist()


@pytest.mark.parametrize(("format", "name"), [("yolo", "x.zip"), ("csv", "x.csv")])
def test_boxes_come_back(make, format, name):
    def boxes(project):
        return {
            name: [(each["label"], each["bbox"], each["attributes"]["importance"]) for each in own]
            for name, own in project.found().items()
        }

    project, other = filled(make), make(NAMES, labels=LABELS)
    other.take({name: project.export(format)})
    assert boxes(other) == boxes(project)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(some_masks)
def test_an_outline_holds_just_its_mask_s_pixels(mask):
    corners, _ = outline(masks.encode(mask))
    (drawn,) = coco_mask.frPyObjects([(corners / 2).ravel().tolist()], *mask.shape)
    assert drawn["counts"].decode() == masks.encode(mask)["counts"]


def test_an_export_says_what_it_could_not_hold(make):
    project = filled(make)
    for format, words in {"yolo": "as its box", "yolo-seg": "seams", "png": "covered"}.items():
        (remark,) = json.loads(project.unzipped(format)["nearplane.json"])["could_not_hold"]
        assert words in remark["reason"]
        assert remark["examples"][0] == "a/1.jpg"
    classes = np.asarray(Image.open(io.BytesIO(project.unzipped("png")["masks/a/1.png"])))
    assert classes.tolist() == np.where(block(3, 2, 5, 5), 2, ring()).tolist()


def test_more_than_254_labels_and_objects_fit_in_png_masks(make):
    labels = [f"label {n}" for n in range(300)]
    objects = [
        {"category_id": n + 1, "segmentation": masks.encode(block(n, 0, n + 1, 1, (300, 1)))}
        for n in range(300)
    ]
    project, other = (make(size=(300, 1), labels=labels) for _ in range(2))
    project.take({"x.json": coco({"a.jpg": objects}, labels)})
    other.take({"x.zip": project.export("png")})
    assert other.found() == project.found()


def test_a_frame_is_no_negative_for_a_label_that_nobody_asked_about(make):
    project = make(["a.jpg", "b.jpg"], labels=["cup", "cat"])
    project.take({"x.json": coco({"a.jpg": []})})
    project.take({"x.json": coco({"b.jpg": []}, ["cup", "cat"])})
    assert [name for name in project.unzipped("yolo") if ".txt" in name] == ["labels/train/b.txt"]
    assert "labels/train/a.txt" in project.unzipped("yolo", label=["cup"])
    rows = csv.DictReader(io.StringIO(project.export("csv").decode("utf-8-sig")))
    assert [row["unchecked_labels"] for row in rows] == ["cat", ""]


@pytest.mark.parametrize("format", get_args(ExportFormat))
@pytest.mark.parametrize("snapshot", [None, "one"])
def test_a_picture_s_credit_reaches_every_export(make, format, snapshot):
    project = filled(make)
    credit = {key: f"its {key}" for key in ("author", "licence", "licence_url", "source_url")}
    with project.store.database.write() as session:
        own = update(Source).filter_by(project_id=project.id, name=NAMES[0])
        session.execute(own.values(credit=credit))
    take_snapshot(project.store, project.id, "one")
    text = project.export(format, snapshot=snapshot)
    if text.startswith(b"PK"):
        text = project.unzipped(format, snapshot=snapshot)["nearplane.jsonl"]
    assert all(value.encode() in text for value in credit.values())


def test_a_spreadsheet_runs_nothing(make):
    assert ",'=a: <b> é," in filled(make).export("csv").decode()


def test_a_split_never_parts_a_video_and_keeps_its_times(make):
    names = [f"{video}.mp4/{index:06d}.jpg" for video in range(10) for index in range(3)]
    (project := make(names)).take({"x.json": coco({name: [] for name in names})})
    files = project.unzipped("coco", val=0.2)
    train, val = (
        json.loads(files[f"annotations/instances_{s}.json"])["images"] for s in ("train", "val")
    )
    assert (len(train), len(val)) == (24, 6)
    assert not {each["video"] for each in train} & {each["video"] for each in val}
    assert [each["time_s"] for each in val] == [0, 1, 2] * 2
    with pytest.raises(InvalidInputError, match="never parts a video"):
        make().export(val=0.2)


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(st.text("abc"), st.integers(1, 50), min_size=2), st.floats(0.01, 0.99))
def test_neither_side_of_a_split_is_empty(counts, share):
    assert 0 < len(validation_sources(counts, share, 0)) < len(counts)


@pytest.mark.parametrize("format", ["coco", "csv"])
def test_an_export_with_pictures_finds_those_that_it_renamed(make, format):
    names = ["1.jpg", "1.png"]
    (project := make(names)).take({"x.json": coco({"1.jpg": [], "1.png": [ring()]})})
    other = make(["images/1.jpg", "images/1_png.png"])
    other.take({"x.zip": project.export(format, images=True)})
    assert list(map(len, other.found().values())) == [0, 1]


def test_a_video_that_came_back_as_pictures_is_not_parted(make):
    names = [f"images/{video}.mov/{index:06d}.jpg" for video in "ab" for index in range(10)]
    (project := make(names)).take({"x.json": coco({name: [] for name in names})})
    rows = csv.DictReader(io.StringIO(project.export("csv", val=0.5).decode("utf-8-sig")))
    assert len({(row["file_name"][:12], row["split"]) for row in rows}) == 2
