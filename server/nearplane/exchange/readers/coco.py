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
    labels = {str(each["id"]): _name(each) for each in coco["categories"]}
    if len(labels) < len(coco["categories"]):
        raise InvalidInputError("Two categories have the same id")
    document.declare(labels.values())
    by_image = defaultdict(list)
    for annotation in coco["annotations"]:
        if "segments_info" in annotation:
            raise InvalidInputError("It is COCO panoptic, and only COCO instances are read")
        by_image[str(annotation["image_id"])].append(annotation)
    if len({str(image["id"]) for image in coco["images"]}) < len(coco["images"]):
        raise InvalidInputError("Two images have the same id")
    # The pictures of instances_train.json lie in a folder `train`, or else beside the file.
    subset = file.base.removesuffix(".json").partition("instances_")[2]
    folders = [folder for folder in (subset, file.folder) if folder]
    everything = list(labels.values())
    for image in coco["images"]:
        name, checked = image["file_name"].strip(), image.get("checked_category_ids")
        document.pictures.append(
            Picture(
                [image["frame_name"]]
                if "frame_name" in image
                else [*(f"{folder}/{name}" for folder in folders), name],
                partial(_shapes, by_image.pop(str(image["id"]), []), labels),
                stated_size(image.get("width"), image.get("height")),
                everything if checked is None else [labels[str(key)] for key in checked],
            )
        )
    for image_id in by_image:
        document.notes.add("Annotations of an image that the file does not list", f"id {image_id}")


def _name(category: dict[str, Any]) -> str:
    return "" if category["name"] is None else str(category["name"])


def _shapes(annotations: list[Any], labels: dict[str, str], size: Size) -> Iterator[Shape]:
    for annotation in annotations:
        if (label := labels.get(str(annotation["category_id"]))) is None:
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
