"""Pascal VOC: an XML file of boxes for each picture, and its PNG maps if there are any."""

from collections.abc import Iterator
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element

from nearplane import masks
from nearplane.errors import InvalidInputError
from nearplane.exchange.bundle import File
from nearplane.exchange.geometry import corner_box, polygon_mask
from nearplane.exchange.records import Document, Picture, Shape, Size, stated_size

_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_BOX_SLACK_PX = 2


def read(document: Document, file: File, root: Element) -> None:
    objects = [_object(each) for each in root.findall("object")]
    document.declare(label for label, _, _ in objects)
    for _ in root.findall("object/part"):
        document.notes.add("The parts of a VOC object are not read", file.name)
    # `filename` goes stale when pictures are renamed, and the file's own name does not.
    names = [file.stem, (root.findtext("filename") or "").strip()]
    size = stated_size(_text(root, "size/width"), _text(root, "size/height"))
    document.pictures.append(
        Picture([*filter(None, names)], partial(_shapes, objects), size, file=file.name)
    )


def add_maps(document: Document, maps: dict[str, Picture]) -> None:
    """Gives the boxes their masks. Maps without an XML file stand alone."""
    for picture in document.pictures:
        name = "/".join(part for part in picture.names[0].split("/") if part != "Annotations")
        if drawn := maps.pop(name, None):
            boxed = Picture(picture.names, picture.shapes)
            picture.shapes = partial(_joined, boxed, drawn)
    document.pictures += maps.values()


def _text(element: Element, path: str) -> str:
    return (element.findtext(path) or "").strip()


def _object(element: Element) -> tuple[str, list[str] | None, list[str]]:
    has_box = element.find("bndbox") is not None
    box = [_text(element, f"bndbox/{corner}") for corner in _CORNERS] if has_box else None
    outline = element.find("polygon")  # As Roboflow and supervision write it: x1, y1, x2, ...
    ring = [] if outline is None else [each.text or "" for each in outline if each.tag[0] in "xy"]
    return _text(element, "name"), box, ring


def _shapes(objects: list[Any], size: Size) -> Iterator[Shape]:
    for label, corners, ring in objects:
        if corners and not all(corners):
            raise InvalidInputError("A `bndbox` lacks one of xmin, ymin, xmax and ymax")
        box = corners and corner_box(*map(float, corners))
        yield Shape(label, polygon_mask([[*map(float, ring)]], size) if ring else None, box)


def _joined(boxed: Picture, drawn: Picture, size: Size) -> Iterator[Shape]:
    """A mask goes to the box of its label that fits it best, and boxes keep their order."""
    shapes = list(boxed.shapes(size))
    for shape in drawn.shapes(size):
        bounds = masks.bounding_box(shape.mask) if shape.mask else []
        free = [each for each in shapes if each.label == shape.label and not each.mask]
        gaps = [_gap(each.box, bounds) for each in free]
        if gaps and min(gaps) <= _BOX_SLACK_PX + max(bounds[2:]) / 2:
            best = free[gaps.index(min(gaps))]
            best.mask, best.is_traced = shape.mask, shape.is_traced
        else:
            shapes.append(shape)
    yield from shapes


def _gap(box: list[float] | None, other: list[float]) -> float:
    return max(abs(a - b) for a, b in zip(box, other, strict=True)) if box else float("inf")
