"""The frames of one export: its labels alone, each frame with its split and its files' names."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from nearplane import masks
from nearplane.errors import InvalidInputError
from nearplane.exchange.entries import Entry, Records
from nearplane.exchange.remarks import Remarks
from nearplane.exchange.schemas import ExportOptions, Split
from nearplane.exchange.splits import validation_sources
from nearplane.labeling.objects import StoredObject
from nearplane.media.discovery import media_kind
from nearplane.names import name_key

_KEPT_SUFFIXES = (".jpg", ".jpeg", ".png")


@dataclass(slots=True)
class Item:
    entry: Entry
    split: Split | None
    stem: str  # No other frame's, also where letter case does not count.
    suffix: str  # Of its exported picture.


class Survey(NamedTuple):
    frame_counts: Counter[str]  # By source.
    checked_ids: set[int]  # For any frame.


class Dataset:
    def __init__(self, records: Records, options: ExportOptions) -> None:
        self.records, self.options, self.losses = records, options, Remarks()
        ids = {name_key(name): label_id for label_id, name in records.labels.items()}
        if unknown := [name for name in options.label if name_key(name) not in ids]:
            raise InvalidInputError(f"There is no label {unknown[0]!r} to export")
        wanted = {ids[name_key(name)] for name in options.label} or records.labels
        self.labels = {key: name for key, name in records.labels.items() if key in wanted}
        self.numbers = {label_id: number for number, label_id in enumerate(self.labels)}
        self.splits: list[Split | None] = ["train", "val"] if options.val else [None]
        self._validation = set[str]()
        if options.val:
            counts = self.survey.frame_counts
            self._validation = validation_sources(counts, options.val, options.seed)

    @cached_property
    def survey(self) -> Survey:
        survey = Survey(Counter(), set())
        for entry in self._entries():
            survey.frame_counts[_whole(entry["source"])] += 1
            survey.checked_ids.update(entry["label_ids"])
        return survey

    def items(self) -> Iterator[Item]:
        taken: set[str] = set()
        for entry in self._entries():
            stem, suffix = _file_name(entry["name"])
            while stem.casefold() in taken:  # As for 1.jpg and 1.png.
                stem += suffix.replace(".", "_")
            taken.add(stem.casefold())
            yield Item(entry, self.split_of(entry["source"]), stem, suffix)

    def split_of(self, source: str) -> Split | None:
        if not self._validation:
            return None
        return "val" if _whole(source) in self._validation else "train"

    def _entries(self) -> Iterator[Entry]:
        """A verdict also keeps a removed label, until it is merged again."""
        labels = self.labels.keys()
        for entry in self.records.frames():
            if not labels >= set(entry["label_ids"]):
                entry["label_ids"] = [key for key in entry["label_ids"] if key in labels]
                entry["objects"] = [each for each in entry["objects"] if each["label_id"] in labels]
            if entry["label_ids"]:
                yield entry


def box_of(found: StoredObject, entry: Entry) -> list[Any]:
    """A label of the whole frame gets the whole frame's box."""
    if found["mask"]:
        return masks.bounding_box(found["mask"])
    return found["box"] or [0, 0, entry["width"], entry["height"]]


def _whole(source: str) -> str:
    """The pictures of a folder `clip.mp4`, as an export has them, are still one video."""
    folder = source.rpartition("/")[0]
    return folder if "." in folder and media_kind(folder) == "video" else source


def _file_name(name: str) -> tuple[str, str]:
    """No part of it leads out of the folder that it is unpacked in."""
    parts = name.replace("\\", "_").split("/")
    name = "/".join(part if part.strip(".") else "_" for part in parts)
    stem, dot, ending = name.rpartition(".")
    if media_kind(name) is None:
        return name, ".jpg"
    return stem, dot + ending if dot + ending.lower() in _KEPT_SUFFIXES else ".jpg"
