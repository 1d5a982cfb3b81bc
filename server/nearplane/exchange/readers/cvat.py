"""CVAT's XML 1.1, for images and for video."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from xml.etree.ElementTree import Element

import numpy as np

from nearplane import masks
from nearplane.errors import InvalidInputError
from nearplane.exchange import geometry
from nearplane.exchange.bundle import File
from nearplane.exchange.records import Document, Picture, Shape, Size, stated_size

Labelled = list[tuple[str, Element]]


def read(document: Document, file: File, root: Element) -> None:
    declared = root.findall("meta//labels/label")
    document.declare(each.findtext("name", "") for each in declared if each.find("parent") is None)
    document.declare(each.attrib["label"] for each in root.findall("track"))
    document.declare(each.attrib["label"] for each in root.findall("image/*[@label]"))
    for image in root.findall("image"):
        document.pictures.append(
            Picture(
                file.names_of(image.attrib["name"], image.get("subset")),
                partial(_shapes, [(each.get("label", ""), each) for each in image]),
                stated_size(image.get("width"), image.get("height")),
            )
        )
    _read_tracks(document, root)


def _read_tracks(document: Document, root: Element) -> None:
    """CVAT writes a track's shape for every frame, also between keyframes."""
    tasks = root.findall("meta/project/tasks/task")
    if len(tasks) > 1 and root.find("track") is not None:
        raise InvalidInputError("It holds the tracks of several videos. Export each task alone.")
    frames: defaultdict[int, Labelled] = defaultdict(list)
    for track in root.findall("track"):
        for element in track.findall("*[@frame]"):
            shown = frames[int(element.attrib["frame"])]
            if element.get("outside") != "1":
                shown.append((track.attrib["label"], element))
    for tag in root.findall("tag"):
        frames[int(tag.attrib["frame"])].append((tag.attrib["label"], tag))
    video = root.findtext("meta//source") or root.findtext("meta//task/name")
    sides = (root.findtext(f"meta//original_size/{side}") for side in ("width", "height"))
    size = stated_size(*sides)
    for index, shown in sorted(frames.items()):
        names = [*([f"{video}/{index:06d}.jpg"] if video else []), f"frame_{index:06d}"]
        document.pictures.append(Picture(names, partial(_shapes, shown), size))


def _shapes(elements: Labelled, size: Size) -> Iterator[Shape]:
    for label, element in elements:
        shape = _shape(label, element, size)
        shape.details = {each.get("name", ""): each.text for each in element.findall("attribute")}
        yield shape


def _shape(label: str, element: Element, size: Size) -> Shape:
    def numbers(*names: str) -> list[float]:
        return [float(element.attrib[name]) for name in names]

    degrees = float(element.get("rotation", 0))
    match element.tag:
        case "tag":
            return Shape(label)
        case "box":
            x, y, width, height = box = geometry.corner_box(*numbers("xtl", "ytl", "xbr", "ybr"))
            return geometry.rectangle(label, box, degrees, (x + width / 2, y + height / 2), size)
        case "polygon":
            ring = [float(each) for each in element.attrib["points"].replace(";", ",").split(",")]
            return Shape(label, geometry.polygon_mask([ring], size))
        case "ellipse":
            centre, radii = numbers("cx", "cy"), numbers("rx", "ry")
            return Shape(label, geometry.ellipse_mask(centre, radii, degrees, size))
        case "mask":
            box = numbers("left", "top", "width", "height")
            return Shape(label, _mask(element.attrib["rle"], *map(int, box), size=size))
    return Shape(label, unusable=element.tag)


def _mask(rle: str, *box: int, size: Size) -> masks.Rle:
    """Unlike COCO's, these runs go row by row, and cover only the mask's own box."""
    left, top, width, height = box
    runs = np.array([int(run) for run in rle.split(",")], np.int64)
    if not (0 < width <= size.width + 1 and 0 < height <= size.height + 1):
        raise InvalidInputError("A mask's box is larger than the picture")
    if not (0 <= runs.min() <= runs.max() <= runs.sum() == width * height):
        raise InvalidInputError("A mask's runs do not add up to the area of its box")
    patch = np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(height, width)
    return geometry.pasted_mask(patch, left, top, size)
