"""COCO instances: boxes, polygons, and RLE as text or as a list."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from nearplane import masks
from nearplane.errors import InvalidInputError
from nearplane.exchange.bundle import File
from nearplane.exchange.geometry import polygon_mask, size_mismatch
from nearplane.exchange.records import Document, Picture, Shape, Size, stated_size


def read(document: Document, file: File, coco: Any) -> None:
    labels = {_key(each["id"]): _name(each) for each in coco["categories"]}
    if len(labels) < len(coco["categories"]):
        raise InvalidInputError("Two categories have the same id")
    for key in _headings(coco):
        del labels[key]
    document.declare(labels.values())
    by_image = defaultdict(list)
    for annotation in coco["annotations"]:
        if "segments_info" in annotation:
            raise InvalidInputError("It is COCO panoptic, and only COCO instances are read")
        by_image[_key(annotation["image_id"])].append(annotation)
    if len(listed := {_key(image["id"]) for image in coco["images"]}) < len(coco["images"]):
        raise InvalidInputError("Two images have the same id")
    if listed and by_image and listed.isdisjoint(by_image):  # All would pass for negatives.
        raise InvalidInputError(
            f"No annotation's `image_id`, such as {next(iter(by_image))}, is the `id` of an image"
        )
    # The pictures of instances_train.json lie in a folder `train`, or else beside the file.
    subset = file.base.removesuffix(".json").partition("instances_")[2]
    everything = list(labels.values())
    for image in coco["images"]:
        names = file.names_of(image["file_name"].strip(), subset)
        checked = image.get("checked_category_ids")
        document.pictures.append(
            Picture(
                [image["frame_name"], *names] if "frame_name" in image else names,
                partial(_shapes, by_image.pop(_key(image["id"]), []), labels),
                stated_size(image.get("width"), image.get("height")),
                everything if checked is None else [labels[_key(key)] for key in checked],
            )
        )
    for image_id in by_image:
        document.notes.add("Annotations of an image that the file does not list", f"id {image_id}")


def _key(given: Any) -> str:
    """An id is 7 or "7", or 7.0 once it has been through a data frame."""
    return str(given).removesuffix(".0")


def _headings(coco: Any) -> set[str]:
    """Roboflow lists its project as category 0, which is only the others' `supercategory`."""
    above = [each.get("supercategory") for each in coco["categories"]]
    headings = {
        _key(each["id"])
        for each in coco["categories"]
        if each.get("supercategory") == "none" and each["name"] != "none" and each["name"] in above
    }
    return headings and headings - {_key(each["category_id"]) for each in coco["annotations"]}


def _name(category: dict[str, Any]) -> str:
    return "" if category["name"] is None else str(category["name"])


def _shapes(annotations: list[Any], labels: dict[str, str], size: Size) -> Iterator[Shape]:
    for annotation in annotations:
        if (label := labels.get(_key(annotation["category_id"]))) is None:
            raise InvalidInputError(f"The category {annotation['category_id']} is not listed")
        details = annotation.get("attributes")
        shape = Shape(label, details=dict(details) if isinstance(details, dict) else {})
        shape.details["iscrowd"] = annotation.get("iscrowd")
        outline, box = annotation.get("segmentation"), annotation.get("bbox")
        if isinstance(outline, dict):
            shape.mask = _rle(outline, size)
        elif outline:
            shape.mask = polygon_mask(outline if isinstance(outline[0], list) else [outline], size)
        if box and not annotation.get("whole_frame"):
            shape.box = box
        elif not (outline or box) and annotation.get("keypoints"):
            shape.unusable = "keypoints"
        yield shape


def _rle(given: dict[str, Any], size: Size) -> masks.Rle:
    height, width = map(int, given["size"])
    if (stated := Size(width, height)) != size:
        raise size_mismatch(stated, size)
    shape, counts = [size.height, size.width], given["counts"]
    if isinstance(counts, str):
        return {"size": shape, "counts": counts}
    runs = np.array(counts, np.int64)
    if not (0 <= runs.min() <= runs.max() <= runs.sum() == width * height):
        raise InvalidInputError("The mask's runs do not add up to height x width")
    return masks.from_edges(np.cumsum(runs)[:-1], shape)
