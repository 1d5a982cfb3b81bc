"""Tells which format a bundle holds, and has it read."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, get_args

from nearplane.errors import InvalidInputError
from nearplane.exchange.bundle import MALFORMED, Bundle, File, cause_of, reading
from nearplane.exchange.formats import MANIFEST, SUMMARY, ImportFormat
from nearplane.exchange.geometry import open_png
from nearplane.exchange.readers import coco, cvat, label_studio, labelme, png, table, voc, yolo
from nearplane.exchange.readers.classes import has_yolo_rows, is_class_list
from nearplane.exchange.records import Document, Picture, Shape, Size
from nearplane.media.discovery import media_kind, readable_name
from nearplane.media.images import MAX_SIDE

_PARSED: dict[ImportFormat, Callable[[Document, File, Any], None]] = {
    "coco": coco.read,
    "label-studio": label_studio.read,
    "labelme": labelme.read,
    "cvat": cvat.read,
    "voc": voc.read,
}
_NOT_YOLO = re.compile(r"(^|/)(imagesets/|(train|val|valid|test|readme[^/]*)\.txt$)", re.IGNORECASE)
_KNOWN = "COCO, YOLO, Pascal VOC, PNG masks, CVAT, LabelMe, Label Studio or a CSV of frame labels"


class Contents:
    """A bundle's files, by the format that each looks like."""

    def __init__(self, bundle: Bundle, wanted: ImportFormat | None = None) -> None:
        self.bundle = bundle
        self._files: defaultdict[ImportFormat, list[File]] = defaultdict(list)
        self._refused: list[tuple[File, str]] = []
        self.broken: list[tuple[File, str]] = []
        self._parsed: dict[str, Any] = {}
        for file in bundle.files:
            try:
                if format := self._format_of(file):
                    self._files[format].append(file)
            except _NotAnnotationsError as error:
                self._refused.append((file, str(error)))
            except MALFORMED as error:
                self.broken.append((file, cause_of(error)))
        self._files["yolo"] = _yolo_files(bundle, wanted == "yolo")
        if wanted == "csv":
            self._files["csv"] = [f for f in bundle.files if f.suffix in (".csv", ".tsv", ".txt")]
        if wanted == "png" and not self.masks:
            self._files["png"] = [file for file in bundle.files if file.suffix == ".png"]
        elif self.masks and not wanted and not _looks_like_mask(self.masks[0]):
            self._files["png"] = []
        self.formats = [each for each in get_args(ImportFormat) if self._files[each]]
        if wanted == "voc" and self.masks:
            self.formats.append("voc")
        self._wanted = wanted

    @property
    def masks(self) -> list[File]:
        return self._files["png"]

    def read(self, document: Document) -> ImportFormat:
        for error in self.bundle.folder_errors:  # Or a part of the set would pass for all of it.
            name = readable_name(error.filename)
            raise InvalidInputError(f"The folder {name} cannot be read: {error.strerror}")
        format: ImportFormat | None = self._wanted or next(iter(self.formats), None)
        if format is None or format not in self.formats:
            raise InvalidInputError(self._why_nothing())
        files = self._files[format]
        suffixes = {file.suffix for file in files}
        for file, cause in self.broken:
            if file.suffix in suffixes:
                raise InvalidInputError(f"{file.name}: {cause}")
        for file, cause in self._refused:
            if file.suffix in suffixes:
                document.notes.add(f"A file was not read. {cause}", file.name)
        # The maps go first, so that new labels get the order of their list of classes.
        maps = png.pictures_of(document, self.masks) if format == "voc" and self.masks else {}
        if format == "yolo":
            yolo.read(document, files)
        elif format == "png":
            png.read(document, files)
        else:
            for file in files:
                with reading(file.name):
                    if format == "csv":
                        table.read(document, file)
                    else:
                        content = self._parsed.pop(file.name, None)
                        _PARSED[format](
                            document, file, _parse(file) if content is None else content
                        )
        if maps:
            voc.add_maps(document, maps)
        for other in set(self.formats) - {format, "png" if format == "voc" else format}:
            reason = f"Files in the format {other} were not read. Name that `format` to read them."
            document.notes.add(reason, self._files[other][0].name)
        _restore(document)
        return format

    def _format_of(self, file: File) -> ImportFormat | None:
        if file.suffix in (".json", ".xml") and file.base != SUMMARY:
            content = _parse(file)
            self._parsed = {file.name: content}  # One large file is parsed only once.
            return _json_format(content) if file.suffix == ".json" else _xml_format(content.tag)
        if file.suffix in (".csv", ".tsv"):
            if not table.is_table(file.text()):
                raise _NotAnnotationsError(
                    "It needs a header row with `file_name`, and with `label` or a column of yes "
                    "and no for each label"
                )
            return "csv"
        return "png" if file.suffix == ".png" and png.place_of(self.bundle, file) else None

    def _why_nothing(self) -> str:
        title = self.bundle.title
        if self.formats:
            return f"{title} looks like {self.formats[0]}, not like {self._wanted}"
        for file, cause in [*self.broken, *self._refused]:
            return f"{file.name}: {cause}"
        if self.bundle.is_one_file and any(map(is_class_list, self.bundle.files)):
            return f"{title} only lists classes. Import it together with the files that use them."
        if self.bundle.is_one_file and title.lower().endswith(".txt"):
            return (
                f"{title} has no YOLO lines of a class and its coordinates. Lists of pictures, "
                "such as train.txt and VOC's ImageSets, are not read: import their folder."
            )
        return f"{title} holds no annotations as {_KNOWN}"


class _NotAnnotationsError(Exception):
    """A sound file of another kind."""


def _parse(file: File) -> Any:
    return file.json() if file.suffix == ".json" else file.xml()


def _json_format(content: Any) -> ImportFormat:
    first = content[0] if isinstance(content, list) and content else content
    keys = first.keys() if isinstance(first, dict) else set()
    if first is content and "images" in keys:
        if missing := sorted({"annotations", "categories"} - keys):
            raise _NotAnnotationsError(f"It is COCO without `{missing[0]}`")
        return "coco"
    if first is content and {"shapes", "imagePath"} <= keys:
        return "labelme"
    if {"image_id", "category_id"} <= keys:
        raise _NotAnnotationsError("It is a list of COCO results, which names no picture or label")
    if "annotation_id" in keys:
        raise _NotAnnotationsError("It is Label Studio's JSON-MIN. Export the full JSON.")
    if keys & {"annotations", "completions", "data"} and "categories" not in keys:
        if keys & {"annotations", "completions"}:
            return "label-studio"
        raise _NotAnnotationsError("It holds Label Studio tasks without `annotations`")
    raise _NotAnnotationsError(
        "It is not COCO (with `images`), LabelMe (`shapes`) or Label Studio (`annotations`)"
    )


def _xml_format(root: str) -> ImportFormat:
    if root == "View":
        raise _NotAnnotationsError("It is a Label Studio labelling setup, with no annotations")
    if root not in ("annotation", "annotations"):
        raise _NotAnnotationsError(
            f"Its root is <{root}>: VOC's is <annotation>, CVAT's <annotations>"
        )
    return "voc" if root == "annotation" else "cvat"


def _yolo_files(bundle: Bundle, is_wanted: bool) -> list[File]:
    texts = [file for file in bundle.files if file.suffix == ".txt" and not _is_list(file)]
    if not texts:
        return []
    # Numbers that lie among pictures, and are named after none, are something else.
    stems = {file.base.rpartition(".")[0] for file in bundle.files if media_kind(file.name)}
    named = (file for file in texts if not stems or file.base.rpartition(".")[0] in stems)
    has_classes = any(map(is_class_list, [*bundle.files, *bundle.above]))
    return texts if is_wanted or any(_is_yolo(file, has_classes) for file in named) else []


def _is_list(file: File) -> bool:
    """Of classes or of pictures. But a picture may be called test.jpg."""
    if not (is_class_list(file) or _NOT_YOLO.search(file.name)):
        return False
    return not (has_yolo_rows(file) or ("labels" in file.name.split("/") and _is_blank(file)))


def _is_yolo(file: File, has_classes: bool) -> bool:
    """A set of negatives has only empty files."""
    return has_yolo_rows(file) or (has_classes and _is_blank(file))


def _is_blank(file: File) -> bool:
    with suppress(*MALFORMED):
        return not file.text().strip()
    return False


def _looks_like_mask(file: File) -> bool:
    """A folder called `masks` may also hold photos."""
    with suppress(InvalidInputError):
        image = open_png(file.bytes(), Size(MAX_SIDE, MAX_SIDE))
        return len(image.getbands()) == 1 or image.getcolors() is not None
    return True


def _restore(document: Document) -> None:
    """One of our own exports says what its format could not."""
    by_file = {picture.file: picture for picture in document.pictures}
    for manifest in (file for file in document.bundle.files if file.base == MANIFEST):
        with reading(manifest.name):
            for line in manifest.text().splitlines():
                entry = json.loads(line)
                if picture := by_file.get(f"{manifest.folder}/{entry['file']}".lstrip("/")):
                    picture.names = [entry["name"], *picture.names]
                    picture.checked = entry["checked_labels"]
                    picture.shapes = partial(
                        _detailed, Picture([], picture.shapes), entry["objects"]
                    )
                    document.declare(picture.checked or [])


def _detailed(picture: Picture, details: list[Any], size: Size) -> Iterator[Shape]:
    shapes = list(picture.shapes(size))
    if [shape.label for shape in shapes] == [each["label"] for each in details]:
        for shape, own in zip(shapes, details, strict=True):
            shape.details = own
    yield from shapes
