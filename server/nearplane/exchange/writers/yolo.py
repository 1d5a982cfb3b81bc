"""YOLO boxes and polygons, laid out as Ultralytics reads them."""

from functools import lru_cache

import numpy as np
import yaml
from numpy.typing import NDArray

from nearplane.exchange.archive import Member
from nearplane.exchange.dataset import Item, box_of
from nearplane.exchange.geometry import box_corners
from nearplane.exchange.outlines import outline
from nearplane.exchange.writers.layout import Layout
from nearplane.labeling.objects import StoredObject

_DIGITS = 8


class YoloBoxes(Layout):
    def files(self, item: Item) -> list[Member]:
        lines = (
            f"{self.dataset.numbers[found['label_id']]} {self.numbers(item, found)}\n"
            for found in item.entry["objects"]
        )
        return [(f"labels/{item.split or 'train'}/{item.stem}.txt", "".join(lines).encode())]

    def numbers(self, item: Item, found: StoredObject) -> str:
        if found["mask"]:
            self.lose("A mask is written as its box", item)
        x, y, width, height = self.box(item, found)
        across, down = item.entry["width"], item.entry["height"]
        shares = ((x + width / 2) / across, (y + height / 2) / down, width / across, height / down)
        return " ".join(f"{share:.7f}" for share in shares)

    def box(self, item: Item, found: StoredObject) -> list[float]:
        """Within the frame: Ultralytics drops a picture whose numbers pass 1."""
        if not (found["mask"] or found["box"]):
            self.lose("A label of the whole frame is written as the frame's box", item)
        x, y, width, height = box_of(found, item.entry)
        right, bottom = min(x + width, item.entry["width"]), min(y + height, item.entry["height"])
        return [x := max(x, 0), y := max(y, 0), right - x, bottom - y]

    def picture_name(self, item: Item) -> str:
        return f"images/{item.split or 'train'}/{item.stem}{item.suffix}"

    def last_files(self) -> list[Member]:
        settings = {
            "train": "images/train",
            "val": f"images/{self.dataset.splits[-1] or 'train'}",
            "names": dict(enumerate(self.dataset.labels.values())),
        }
        return [("data.yaml", yaml.safe_dump(settings, sort_keys=False).encode())]


class YoloPolygons(YoloBoxes):
    def numbers(self, item: Item, found: StoredObject) -> str:
        width, height = item.entry["width"], item.entry["height"]
        if not found["mask"]:
            self.lose("A box is written as a polygon of four corners", item)
            shares = box_corners(self.box(item, found)) / (width, height)
            return " ".join(f"{share:.7f}" for share in shares.ravel())
        corners, has_seams = outline(found["mask"])
        if has_seams:
            self.lose(
                "A mask's holes and parts are joined by seams of no width. A reader that paints "
                "a polygon's border, as OpenCV does, shows them as thin lines",
                item,
            )
        cells = _half_pixels(width, height)[corners + np.array([0, 2 * width + 1])]
        return str(cells.tobytes()[1:], "ascii")


@lru_cache(32)
def _half_pixels(width: int, height: int) -> NDArray[np.bytes_]:
    """Those across and then those down, each as a space and its share of the side. That is
    rounded up, so that a reader's rounding lands on it again."""
    shares = [-(-np.arange(2 * side + 1) * 10**_DIGITS // (2 * side)) for side in (width, height)]
    places = np.concatenate(shares)[:, None] // 10 ** np.arange(_DIGITS, -1, -1) % 10 + ord("0")
    characters = np.insert(places, [0, 1], [ord(" "), ord(".")], axis=1).astype(np.uint8)
    return np.frombuffer(characters.tobytes(), f"S{_DIGITS + 3}")
