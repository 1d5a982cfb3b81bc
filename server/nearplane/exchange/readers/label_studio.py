"""Label Studio's full JSON export. Coordinates are percentages of the picture."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

import numpy as np

from nearplane import masks
from nearplane.errors import InvalidInputError
from nearplane.exchange import geometry
from nearplane.exchange.bundle import File
from nearplane.exchange.records import Document, Picture, Shape, Size, stated_size
from nearplane.media.discovery import media_kind

_UPLOAD_PREFIX = re.compile(r"(?<![^/])[0-9a-f]{8}-(?=[^/]+$)")
_CHANNELS = 4
_HALF_OPAQUE = 128  # A brush's soft edge fades out.


def read(document: Document, file: File, content: Any) -> None:
    for task in content if isinstance(content, list) else [content]:
        if not (names := _names(task)):
            names = [file.stem]
            reason = "A task has no picture in its `data`, so the file's own name was tried"
            document.notes.add(reason, file.name)
        given = task.get("annotations") or task.get("completions") or []
        # A person's last annotation stands, and the one marked as the truth comes last of all.
        given = sorted(given, key=lambda each: bool(each.get("ground_truth")))
        done = {_author(each): each for each in given if not each.get("was_cancelled")}
        if not done:
            reason = "Its task was skipped" if given else "Nobody has annotated its task"
            document.left_out.add(reason, names[0])
        for author, annotation in sorted(done.items(), key=lambda pair: given.index(pair[1])):
            regions = _regions(annotation["result"])
            if annotation["result"] and not regions:
                reason = "Its annotation holds only text or numbers, which is not a no"
                document.left_out.add(reason, names[0])
                continue
            document.declare(label for region in regions for label in _labels(region))
            sized: Any = next(
                (each for each in annotation["result"] if "original_width" in each), {}
            )
            size = stated_size(sized.get("original_width"), sized.get("original_height"))
            document.pictures.append(Picture(names, partial(_shapes, regions), size, author=author))


def _author(annotation: Any) -> str:
    person = annotation.get("completed_by")
    number = person.get("id") if isinstance(person, dict) else person
    return f"Label Studio user {int(number)}" if number else ""


def _names(task: Any) -> list[str]:
    data = task.get("data") or {}
    texts = [value for value in data.values() if isinstance(value, str)]
    pictures = [text for text in texts if media_kind(_path(text)) == "image"]
    address = data.get("image") or next(iter(pictures or texts), None)
    names = [name for name in (address and _path(address), task.get("file_upload")) if name]
    return list(dict.fromkeys([*names, *(_UPLOAD_PREFIX.sub("", name) for name in names)]))


def _path(address: str) -> str:
    if not (address.startswith("/") or "://" in address):
        return address
    parts = urlsplit(address)
    # Local storage is served as /data/local-files/?d=folder/name.jpg
    local = parse_qs(parts.query).get("d")
    return f"/{local[0]}" if local else unquote(parts.path)


def _regions(results: list[Any]) -> list[dict[str, Any]]:
    """Results that share an id are one region: its shape, its labels and its text."""
    regions: dict[object, dict[str, Any]] = {}
    for place, result in enumerate(results):
        if "value" in result:
            region = regions.setdefault(result.get("id") or place, {"type": result["type"]})
            region.update(result["value"])
    return [each for each in regions.values() if _labels(each) or each.keys() & {"x", "points"}]


def _labels(region: dict[str, Any]) -> list[str]:
    named = [label for key in region if key.endswith("labels") for label in region[key]]
    leaves = [path[-1] for path in region.get("taxonomy", [])]
    return [str(label) for label in named or leaves or region.get("choices", [])]


def _shapes(regions: list[dict[str, Any]], size: Size) -> Iterator[Shape]:
    for region in regions:
        for label in _labels(region) or [""]:
            shape = _shape(label, region, size)
            shape.details = {"description": "\n".join(region.get("text") or [])}
            yield shape


def _shape(label: str, region: dict[str, Any], size: Size) -> Shape:
    def pixels(across: str, down: str) -> list[float]:
        return [float(region[across]) * size.width / 100, float(region[down]) * size.height / 100]

    degrees = float(region.get("rotation") or 0)
    if "rle" in region:
        return Shape(label, brush_mask(bytes(region["rle"]), size))
    if "points" in region:
        return Shape(
            label, geometry.polygon_mask([np.array(region["points"], float) * size / 100], size)
        )
    if "radiusX" in region:
        centre, radii = pixels("x", "y"), pixels("radiusX", "radiusY")
        return Shape(label, geometry.ellipse_mask(centre, radii, degrees, size))
    if "height" in region:
        corner = pixels("x", "y")
        return geometry.rectangle(label, corner + pixels("width", "height"), degrees, corner, size)
    is_of_picture = region["type"] in ("choices", "taxonomy")
    return Shape(label, unusable=None if is_of_picture else str(region["type"]))


def brush_mask(packed: bytes, size: Size) -> masks.Rle:
    """Unlike COCO's runs, this is a stream of bits over the RGBA values, row by row.

    The head gives the number of values, their width, and four widths for a run's length. A run
    has a bit for "all the same", two that choose the width, its length less one, and its values.
    """
    bits, position = f"{int.from_bytes(packed):0{8 * len(packed)}b}", 0

    def take(width: int) -> int:
        nonlocal position
        position += width
        if position > len(bits):
            raise InvalidInputError("A brush mask ends early")
        return int(bits[position - width : position], 2)

    if (total := take(32)) != size.width * size.height * _CHANNELS:
        raise InvalidInputError("A brush mask has another number of pixels than the frame")
    value_width, length_widths = take(5) + 1, [take(4) + 1 for _ in range(4)]
    values, ends = [], [0]
    while ends[-1] < total:
        is_repeat, length = take(1), take(length_widths[take(2)]) + 1
        for run in [length] if is_repeat else [1] * length:
            values.append(take(value_width))
            ends.append(ends[-1] + run)
    # A run holds the opacity of each pixel whose last channel falls in it.
    pixels = np.diff(np.minimum(ends, total) // _CHANNELS)
    opaque = np.repeat(np.array(values) >= _HALF_OPAQUE, pixels)
    return masks.encode(opaque.reshape(size.height, size.width))
