"""YOLO text files: a class and a box, or a class and a polygon, in shares of the picture."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from nearplane.errors import InvalidInputError
from nearplane.exchange.bundle import File, reading
from nearplane.exchange.geometry import polygon_mask
from nearplane.exchange.readers.classes import Classes, find_classes, is_within
from nearplane.exchange.records import Document, Picture, Shape, Size

_FARTHEST = 1.5  # Augmented sets reach a little past the edge. Pixels reach much farther.


def read(document: Document, files: list[File]) -> None:
    if document.given_classes:
        lists = {"": Classes(dict(enumerate(document.given_classes)))}
    elif found := find_classes(document.bundle):
        lists = found
    elif document.only_label:
        lists = {"": Classes({0: document.only_label})}
    else:
        raise InvalidInputError(
            "YOLO files only number their classes. Add data.yaml or classes.txt, or give each "
            "class as a `label`, in order."
        )
    labels: dict[str, list[str]] = {}  # By the folder of each list that is in use.
    for file in files:
        folder = next((each for each in lists if is_within(file, each)), next(iter(lists)))
        if folder not in labels:
            labels[folder] = list(lists[folder].names.values())
            document.declare(labels[folder])
        with reading(file.name):
            shapes = partial(_shapes, file.text(), lists[folder])
        document.pictures.append(
            Picture([file.stem], shapes, checked=labels[folder], file=file.name)
        )
        if lists[folder].has_keypoints:
            document.notes.add("Of a pose, the box is read and the keypoints are not", file.name)


def _shapes(text: str, classes: Classes, size: Size) -> Iterator[Shape]:
    names = classes.names
    for number, line in enumerate(text.splitlines(), 1):
        if not (cells := line.partition("#")[0].split()):
            continue
        try:
            kind, *values = map(float, cells)
        except ValueError:
            raise InvalidInputError(f"Line {number} holds something other than numbers") from None
        if kind not in names:
            raise InvalidInputError(f"Class {cells[0]} has no name in the list of classes")
        if classes.has_keypoints:  # They follow the box, and would pass for a polygon.
            del values[4:]
        if len(values) < 4 or len(values) % 2:
            raise InvalidInputError(
                f"Line {number} has {len(values)} numbers after its class. A box has 4, and a "
                "polygon 2 for each corner. Scores are not read, and keypoints need data.yaml."
            )
        if max(map(abs, values)) > _FARTHEST:
            raise InvalidInputError("Its coordinates are not shares of the picture, from 0 to 1")
        if len(values) > 4:
            corners = np.reshape(values, (-1, 2)) * size
            yield Shape(names[int(kind)], polygon_mask([corners], size))
        else:
            x, y, width, height = values
            shares = (x - width / 2, y - height / 2, width, height)
            box = [round(share * side, 2) for share, side in zip(shares, size * 2, strict=True)]
            yield Shape(names[int(kind)], box=box)
