"""COCO JSON, written piece by piece."""

import json
import tempfile
from collections.abc import Iterator
from itertools import batched, count
from typing import Any

from nearplane import masks
from nearplane.exchange.archive import CHUNK_BYTES
from nearplane.exchange.dataset import Dataset, Item, box_of
from nearplane.exchange.entries import Entry, details, provenance
from nearplane.exchange.schemas import Split
from nearplane.labeling.objects import StoredObject

_CHUNK = 500


def coco_text(dataset: Dataset, split: Split | None = None) -> Iterator[str]:
    """Only answered frames are listed, so an image without annotations is a true negative
    for its `checked_category_ids`."""
    head = {
        "info": {"description": dataset.records.project_name, "unit": dataset.records.unit},
        "licenses": [],
        "categories": [
            {"id": category_id, "name": name, "supercategory": ""}
            for category_id, name in enumerate(dataset.labels.values(), 1)
        ],
    }
    yield json.dumps(head).removesuffix("}") + ', "images": ['
    numbered = ((n, item) for n, item in enumerate(dataset.items(), 1) if item.split == split)
    annotation_ids, separator = count(1), ""
    with tempfile.TemporaryFile("w+", encoding="ascii") as later:
        for chunk in batched(numbered, _CHUNK, strict=False):
            yield separator + json.dumps([_image(dataset, *each) for each in chunk])[1:-1]
            separator = ", "
            if annotations := [
                {
                    "id": next(annotation_ids),
                    "image_id": n,
                    **_annotation(dataset, item.entry, each),
                }
                for n, item in chunk
                for each in item.entry["objects"]
            ]:
                later.write((", " if later.tell() else "") + json.dumps(annotations)[1:-1])
        yield '], "annotations": ['
        later.seek(0)
        while text := later.read(CHUNK_BYTES):
            yield text
    yield "]}\n"


def _image(dataset: Dataset, image_id: int, item: Item) -> dict[str, Any]:
    entry = item.entry
    file_name = item.stem + item.suffix if dataset.options.images else entry["name"]
    return {
        "id": image_id,
        "file_name": file_name,
        **({} if file_name == entry["name"] else {"frame_name": entry["name"]}),
        "width": entry["width"],
        "height": entry["height"],
        "frame_id": entry["frame_id"],
        "checked_category_ids": [dataset.numbers[key] + 1 for key in entry["label_ids"]],
        **provenance(entry),
    }


def _annotation(dataset: Dataset, entry: Entry, found: StoredObject) -> dict[str, Any]:
    mask, box = found["mask"], box_of(found, entry)
    return {
        "category_id": dataset.numbers[found["label_id"]] + 1,
        "iscrowd": found.get("iscrowd", 0),
        "segmentation": mask or [],
        "bbox": box,
        "area": masks.area(mask) if mask else box[2] * box[3],
        **({} if mask or found["box"] else {"whole_frame": True}),
        "attributes": details(found),
    }
