"""PNG masks: for each frame a map of classes, and one of objects."""

import math

import numpy as np

from nearplane import masks
from nearplane.exchange.archive import Member
from nearplane.exchange.dataset import Item, box_of
from nearplane.exchange.rasters import PLAIN_FOLDERS, Folders
from nearplane.exchange.records import Size
from nearplane.exchange.runs import Window, paint
from nearplane.exchange.writers.layout import Layout
from nearplane.exchange.writers.png_files import png_file
from nearplane.labeling.objects import StoredObject


class PngMasks(Layout):
    def files(self, item: Item) -> list[Member]:
        if not all(found["mask"] for found in item.entry["objects"]):
            self.lose("An object without a mask is painted as its box", item)
        return maps(self, item, PLAIN_FOLDERS, self._stem(item))

    def picture_name(self, item: Item) -> str:
        return f"images/{self._stem(item)}{item.suffix}"

    def last_files(self) -> list[Member]:
        names = ["_background_", *self.dataset.labels.values()]
        return [("classes.txt", "".join(f"{name}\n" for name in names).encode())]

    def _stem(self, item: Item) -> str:
        return f"{item.split}/{item.stem}" if item.split else item.stem


def maps(layout: Layout, item: Item, folders: Folders, stem: str) -> list[Member]:
    """Smaller objects lie on top. One that is covered also gets a file of its own."""
    objects, size = item.entry["objects"], Size(item.entry["width"], item.entry["height"])
    kinds = [0, *(layout.dataset.numbers[found["label_id"]] + 1 for found in objects)]
    numbers, areas = list(range(len(kinds))), [_area(found, item) for found in objects]
    largest_first = sorted(enumerate(objects, 1), key=lambda each: -areas[each[0] - 1])
    owners, left, top = _painted(largest_first, item)
    class_map = png_file(owners, left, top, size, kinds)
    object_map = class_map if kinds == numbers else png_file(owners, left, top, size, numbers)
    files: list[Member] = [
        (f"{folders.classes}/{stem}.png", class_map),
        (f"{folders.objects}/{stem}.png", object_map),
    ]
    shown = np.bincount(owners.ravel(), minlength=len(kinds))[1:] if len(objects) > 1 else areas
    for number, found in enumerate(objects, 1):
        if shown[number - 1] < areas[number - 1]:
            layout.lose(
                f"An object is covered in the maps. It is whole in {folders.covered}/", item
            )
            whole = png_file(*_painted([(number, found)], item), size, kinds)
            files.append((f"{folders.covered}/{stem}/{number}.png", whole))
    return files


def _painted(numbered: list[tuple[int, StoredObject]], item: Item) -> tuple[Window, int, int]:
    """The least window that holds the objects, each over those before, with its left and top."""
    boxes = [pixel_box(found, item) for _, found in numbered]
    lefts, tops, rights, bottoms = zip(*boxes or [(0, 0, 0, 0)], strict=True)
    x, y = min(lefts), min(tops)
    window = np.zeros((max(bottoms) - y, max(rights) - x), np.uint16)
    for (number, found), (left, top, right, bottom) in zip(numbered, boxes, strict=True):
        if found["mask"]:
            paint(window, x, y, found["mask"], number)
        else:
            window[top - y : bottom - y, left - x : right - x] = number
    return window, x, y


def _area(found: StoredObject, item: Item) -> int:
    if found["mask"]:
        return masks.area(found["mask"])
    left, top, right, bottom = pixel_box(found, item)
    return (right - left) * (bottom - top)


def pixel_box(found: StoredObject, item: Item) -> tuple[int, int, int, int]:
    """Left, top, right and bottom of the pixels that it touches, of which there is at least one."""
    x, y, width, height = box_of(found, item.entry)
    across, down = item.entry["width"], item.entry["height"]
    left, top = min(max(int(x), 0), across - 1), min(max(int(y), 0), down - 1)
    right, bottom = min(math.ceil(x + width), across), min(math.ceil(y + height), down)
    return left, top, max(right, left + 1), max(bottom, top + 1)
