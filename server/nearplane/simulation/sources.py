"""Reads which labels each picture holds, from class folders, a CSV file or masks."""

import csv
import io
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from nearplane.errors import InvalidInputError
from nearplane.media.discovery import MediaFile, find_media
from nearplane.names import name_key

Classes = dict[Path, set[str]]  # Each picture's labels.
Masks = dict[Path, dict[str, Path]]  # Each picture's mask files, by label.

_UNNAMED_LABEL = "important"
_FILE_COLUMNS = ("file", "filename", "file_name", "path", "image")
_LABEL_COLUMNS = ("label", "class")


def read_class_folders(root: Path) -> Classes:
    """A picture's label is the name of its folder. One directly in `root` has none."""
    return {file.path: set(PurePosixPath(file.name).parent.parts[-1:]) for file in _images(root)}


def read_masks(images: Path, masks: Path) -> Masks:
    """Masks are `<stem>.png` or `<label>/<stem>.png`. A picture with none holds nothing."""
    by_stem: dict[str, Path] = {}
    for file in _images(images):
        if (other := by_stem.setdefault(file.path.stem, file.path)) != file.path:
            raise InvalidInputError(f"{other} and {file.path} share a stem, so a mask fits both")
    found: Masks = {path: {} for path in by_stem.values()}
    for file in _images(masks):
        if file.path.stem not in by_stem:
            raise InvalidInputError(f"The mask {file.path} has no picture of its name in {images}")
        label = PurePosixPath(file.name).parent.name or _UNNAMED_LABEL
        found[by_stem[file.path.stem]][label] = file.path
    return found


def read_csv(path: Path) -> Classes:
    """A row for each picture and label. Paths start at the file's folder; a label may be empty."""
    classes: Classes = defaultdict(set)
    spellings: dict[str, str] = {}
    for line, name, label in _csv_rows(path):
        where, label = f"{path}, line {line}", unicodedata.normalize("NFC", label)
        if any(unicodedata.category(character) == "Cc" for character in label):
            raise InvalidInputError(
                f"{where}: the label {label[:40]!r} holds a line break or a control character. "
                "Is a quote left open?"
            )
        label = spellings.setdefault(name_key(unicodedata.normalize("NFKC", label)), label)
        if not (picture := _find_picture(path.parent, name)):
            raise InvalidInputError(f"{where}: there is no picture {name!r}")
        classes[picture] |= {label} - {""}
    if not classes:
        raise InvalidInputError(f"{path} lists no pictures")
    return dict(sorted(classes.items()))


def _find_picture(folder: Path, name: str) -> Path | None:
    """Windows writes a path with backslashes, and macOS an accent apart from its letter."""
    name = name.replace("\\", "/")
    spellings = (name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name))
    return next((folder / each for each in spellings if (folder / each).is_file()), None)


def _csv_rows(path: Path) -> Iterator[tuple[int, str, str]]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidInputError(f"{path} is not UTF-8 text: save it as CSV UTF-8") from None
    # The right delimiter is the one that makes a header appear.
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        except csv.Error as error:
            raise InvalidInputError(f"{path}, line {reader.line_num}: {error}") from error
        for place, (_, header) in enumerate(rows):
            if columns := _columns(header):
                for line, cells in rows[place + 1 :]:
                    if any(cells[len(header) :]):
                        raise InvalidInputError(f"{path}, line {line}: more cells than headings")
                    if any(cells) and cells != header:
                        cells += [""] * len(header)
                        yield line, cells[columns[0]], cells[columns[1]]
                return
    raise InvalidInputError(f"{path} needs a header with the columns `file` and `label`")


def _columns(header: list[str]) -> tuple[int, int] | None:
    names = [cell.lower() for cell in header]
    files, labels = (
        [names.index(name) for name in accepted if name in names]
        for accepted in (_FILE_COLUMNS, _LABEL_COLUMNS)
    )
    return (files[0], labels[0]) if files and labels else None


def _images(root: Path) -> list[MediaFile]:
    if not root.is_dir():
        raise InvalidInputError(f"{root} is not a folder")
    if not (images := [file for file in find_media(root) if file.kind == "image"]):
        raise InvalidInputError(f"{root} holds no images")
    return images
