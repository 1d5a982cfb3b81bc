"""CSV: a row for each object, and one for each frame that was checked and holds none."""

import csv
import io
from collections.abc import Iterator

from nearplane import masks
from nearplane.exchange.dataset import Dataset, box_of
from nearplane.exchange.entries import details, provenance
from nearplane.spreadsheets import guarded

_COLUMNS = (
    *("file_name", "label", "present", "x", "y", "width", "height", "mask_area"),
    *("importance", "description", "origin", "iscrowd", "unchecked_labels", "split"),
    *("frame_width", "frame_height", "video", "video_index", "time_s"),
    *("author", "licence", "licence_url", "source_url"),
)


def csv_text(dataset: Dataset) -> Iterator[str]:
    writer = csv.writer(text := io.StringIO())
    columns = (*_COLUMNS, "exported_picture") if dataset.options.images else _COLUMNS
    yield "\ufeff" + ",".join(columns) + "\r\n"  # Without the mark, Excel does not read UTF-8.
    for item in dataset.items():
        entry, checked = item.entry, set(item.entry["label_ids"])
        unchecked = (name for key, name in dataset.labels.items() if key not in checked)
        frame = {
            "file_name": entry["name"],
            "unchecked_labels": "\n".join(unchecked),
            "split": item.split,
            "exported_picture": f"images/{item.stem}{item.suffix}",
            "frame_width": entry["width"],
            "frame_height": entry["height"],
            **provenance(entry),
            **(entry["credit"] or {}),
        }
        rows = [] if entry["objects"] else [frame | {"present": 0}]
        for found in entry["objects"]:
            row = frame | details(found) | {"present": 1, "iscrowd": found.get("iscrowd", 0)}
            row["label"] = dataset.labels[found["label_id"]]
            if found["mask"] or found["box"]:
                row.update(zip(("x", "y", "width", "height"), box_of(found, entry), strict=True))
            rows.append(row | {"mask_area": found["mask"] and masks.area(found["mask"])})
        for row in rows:
            cells = map(row.get, columns)
            writer.writerow([guarded(cell) if isinstance(cell, str) else cell for cell in cells])
        yield text.getvalue()
        text.seek(0)
        text.truncate()
