"""An export, as a stream of bytes."""

import json
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass

from sqlalchemy.orm import Session

from nearplane.exchange.archive import Member, encoded, zipped
from nearplane.exchange.dataset import Dataset, Item
from nearplane.exchange.entries import live_records
from nearplane.exchange.formats import SUMMARY, ExportFormat
from nearplane.exchange.pending import read_between_imports
from nearplane.exchange.pictures import exported_picture
from nearplane.exchange.remarks import Remarks
from nearplane.exchange.schemas import ExportOptions
from nearplane.exchange.snapshots import snapshot_records
from nearplane.exchange.writers.answers import answer_lines
from nearplane.exchange.writers.coco import coco_text
from nearplane.exchange.writers.layout import Layout
from nearplane.exchange.writers.png import PngMasks
from nearplane.exchange.writers.table import csv_text
from nearplane.exchange.writers.voc import Voc
from nearplane.exchange.writers.yolo import YoloBoxes, YoloPolygons
from nearplane.projects.service import stored_project
from nearplane.store import Store

_LAYOUTS: dict[ExportFormat, type[Layout]] = {
    "yolo": YoloBoxes,
    "yolo-seg": YoloPolygons,
    "voc": Voc,
    "png": PngMasks,
}
_TEXTS: dict[ExportFormat, tuple[Callable[[Dataset], Iterator[str]], str, str]] = {
    "coco": (coco_text, "coco.json", "application/json"),
    "csv": (csv_text, "labels.csv", "text/csv; charset=utf-8"),
    "jsonl": (answer_lines, "answers.jsonl", "application/x-ndjson"),
}


@dataclass(frozen=True)
class Export:
    file_name: str
    media_type: str
    chunks: Generator[bytes]
    losses: Remarks  # Complete once the chunks have been read.


def is_zip(options: ExportOptions) -> bool:
    is_parted = options.format == "coco" and options.val > 0
    return options.format in _LAYOUTS or options.images or is_parted


def start_export(store: Store, project_id: int, options: ExportOptions) -> Export:
    """Whatever is wrong with the options is raised here, before any byte is sent."""
    datasets: list[Dataset] = []

    def chunks() -> Generator[bytes]:
        with (
            store.database.read() if options.snapshot else read_between_imports(store, project_id)
        ) as session:
            if options.snapshot:
                records = snapshot_records(session, project_id, options.snapshot)
            else:
                records = live_records(session, stored_project(session, project_id))
            datasets.append(dataset := Dataset(records, options))
            yield b""
            if is_zip(options):
                yield from zipped(_members(store, session, dataset))
            else:
                yield from encoded(_TEXTS[options.format][0](dataset))

    next(stream := chunks())
    title = ".".join(filter(None, (datasets[0].records.project_name, options.snapshot)))
    ending, media_type = (
        (f"{options.format}.zip", "application/zip")
        if is_zip(options)
        else _TEXTS[options.format][1:]
    )
    return Export(f"{title}.{ending}", media_type, stream, datasets[0].losses)


def _members(store: Store, session: Session, dataset: Dataset) -> Iterator[Member]:
    options = dataset.options

    def pictures(name: str, item: Item) -> list[Member]:
        if not options.images:
            return []
        place = (item.entry["source_id"], item.entry["index_in_source"])
        if (picture := exported_picture(store, session, *place, item.suffix)) is None:
            dataset.losses.add("Its picture is no longer in the data folder", item.entry["name"])
        return [(name, picture)] if picture else []

    if options.format in _LAYOUTS:
        layout = _LAYOUTS[options.format](dataset)
        yield from layout.members(pictures)
        counts = layout.counts
    else:
        if options.format == "coco":
            for split in dataset.splits:
                name = f"annotations/instances_{split or 'default'}.json"
                yield name, encoded(coco_text(dataset, split))
        else:
            write, name, _ = _TEXTS[options.format]
            yield name, encoded(write(dataset))
        counts = Counter()
        for item in dataset.items():
            counts[item.split or "all"] += 1
            folder = f"images/{item.split or 'default'}" if options.format == "coco" else "images"
            yield from pictures(f"{folder}/{item.stem}{item.suffix}", item)
    summary = {
        "project": dataset.records.project_name,
        "options": options.model_dump(),
        "frames": counts,
        "could_not_hold": [remark.model_dump() for remark in dataset.losses.listed()],
    }
    yield SUMMARY, json.dumps(summary, indent=2).encode()
