"""A CSV file of frame labels: a row for each label, or a column for each."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import islice

from nearplane.errors import InvalidInputError
from nearplane.exchange.bundle import File
from nearplane.exchange.geometry import corner_box, size_mismatch
from nearplane.exchange.readers.label_cells import labels_in
from nearplane.exchange.records import Document, Picture, Shape, Size, number_in, stated_size
from nearplane.names import name_key
from nearplane.spreadsheets import unguarded

Row = dict[str, str]
Rows = dict[str, list[Row]]  # By picture.

_FILE_COLUMNS = (
    "filename",
    "file",
    "image",
    "imagename",
    "imagepath",
    "filepath",
    "path",
    "frame",
    "name",
    "imageid",
)
_LABEL_COLUMNS = ("label", "labels", "class", "classname", "category", "choice", "tag")
_TRUTHS: dict[object, bool] = dict.fromkeys((1, "yes", "y", "true", "x"), True)
_TRUTHS |= dict.fromkeys((0, "no", "n", "false"), False)
_NO_VALUE = ("", "n/a", "na", "#n/a", "null", "nan", "-")
_LINES_BEFORE_HEADER = 20
_CORNERS = (("xmin", "ymin", "xmax", "ymax"), ("x1", "y1", "x2", "y2"))
_SIDES = ("width", "height")
_LEFT_EDGES = ("x", *(keys[0] for keys in _CORNERS))
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


def is_table(text: str) -> bool:
    """Whether it has labels, which a list of files with their sizes or times has not."""
    if (found := _header(text)) is None:
        return False
    _, _, header, file_column = found
    if _column(header, _LABEL_COLUMNS):
        return True
    if _column(header, ("url",)):  # A list of pictures to fetch.
        return False
    rows = [row for own in _rows(text)[1].values() for row in own]
    return any(_is_yes_or_no(rows, column) for column in header if column != file_column)


def read(document: Document, file: File) -> None:
    header, rows = _rows(file.text())
    every = [row for own in rows.values() for row in own]
    column = _column(header, _LABEL_COLUMNS)
    if column is None:
        columns = {name: name for name in header if _is_yes_or_no(every, name)}
        for name in header:
            if name and name not in columns and name != _column(header, _FILE_COLUMNS):
                document.notes.add("A column that is not one of yes and no is not read", name)
        _read_columns(document, file, rows, columns)
    elif document.only_label and _is_yes_or_no(every, column):
        _read_columns(document, file, rows, {column: document.only_label})
    else:
        _read_rows(document, file, header, rows, column)


def _read_columns(document: Document, file: File, rows: Rows, columns: dict[str, str]) -> None:
    document.declare(columns.values())
    for name, own in rows.items():
        said = {
            (label, _truth(row[column])): None
            for row in own
            for column, label in columns.items()
            if row[column].lower() not in _NO_VALUE
        }
        checked = list(dict.fromkeys(label for label, _ in said))
        if any(is_there is None for _, is_there in said):
            document.left_out.add("One of its cells is neither yes nor no", name)
        elif len(checked) < len(said):
            document.left_out.add("Its rows say both yes and no", name)
        elif not said:
            document.left_out.add("Its cells are blank, which is not a no", name)
        else:
            found = [(label, Row()) for label, is_there in said if is_there]
            names = file.names_of(name)
            document.pictures.append(Picture(names, partial(_shapes, found), checked=checked))


def _read_rows(document: Document, file: File, header: list[str], rows: Rows, column: str) -> None:
    plain = {name: [{_key(k): v for k, v in row.items()} for row in rows[name]] for name in rows}
    column = _key(column)
    for own in plain.values():
        for row in own:
            row[column] = "" if row[column].lower() in _NO_VALUE else row[column]
    # A table of boxes, such as our own export, has one label in each row already.
    if not _column(header, _LEFT_EDGES):
        plain = _with_one_label_a_row(document, plain, column)
    labels = list(dict.fromkeys(row[column] for own in plain.values() for row in own))
    document.declare(labels)
    for name, own in plain.items():
        said = [(row[column], row, _truth(row.get("present", "1"))) for row in own]
        if any(is_there is None for _, _, is_there in said):
            document.left_out.add("Its `present` is neither yes nor no", name)
            continue
        if not any(label or not is_there for label, _, is_there in said):
            document.left_out.add("Its label is blank, which is not a no", name)
            continue
        checked = None
        if unchecked := own[0].get("uncheckedlabels"):
            keys = {name_key(label) for label in unchecked.split("\n")}
            checked = [label for label in labels if name_key(label) not in keys]
        elif unchecked is None and "present" in own[0] and all(row[column] for row in own):
            checked = [row[column] for row in own]
        found = [(label, row) for label, row, is_there in said if label and is_there]
        names = [*file.names_of(name), *filter(None, [own[0].get("exportedpicture")])]
        document.pictures.append(Picture(names, partial(_shapes, found), checked=checked))


def _with_one_label_a_row(document: Document, rows: Rows, column: str) -> Rows:
    cells = {row[column] for own in rows.values() for row in own}
    labels = labels_in(cells, [*document.project_labels, *document.given_classes])
    kept = {}
    for name, own in rows.items():
        if doubtful := next((row[column] for row in own if row[column] not in labels), None):
            reason = "Its cell may be one label or several. Add the labels to the project first"
            document.left_out.add(reason, f"{name} ({doubtful})")
        else:
            kept[name] = [row | {column: label} for row in own for label in labels[row[column]]]
    return kept


def _shapes(found: list[tuple[str, Row]], size: Size) -> Iterator[Shape]:
    seen = set()
    for label, row in found:
        box = _box(row, size)
        if box or name_key(label) not in seen:
            yield Shape(label, box=box, details=row)
        seen.add(name_key(label))


def _box(row: Row, size: Size) -> list[float] | None:
    def numbers(*keys: str) -> list[float]:
        return [_pixels(key, row.get(key, "")) for key in keys]

    for keys in _CORNERS:
        if any(map(row.get, keys)):
            _check_size(row, _SIDES, size)  # Beside corners, they are the picture's.
            return corner_box(*numbers(*keys))
    if not (row.get("x") or row.get("y")):
        return None
    _check_size(row, ("framewidth", "frameheight"), size)
    return numbers("x", "y", *(("w", "h") if "w" in row else _SIDES))


def _check_size(row: Row, columns: tuple[str, str], size: Size) -> None:
    stated = stated_size(*(number_in(row.get(column)) for column in columns))
    if stated and stated != size:
        raise size_mismatch(stated, size)


def _pixels(column: str, cell: str) -> float:
    """Spreadsheets in much of the world write a decimal comma."""
    if _THOUSANDS.fullmatch(cell):
        raise InvalidInputError(f"Its `{column}` has a comma that may mark thousands or decimals")
    if (number := number_in(cell.replace(",", "."))) is None:
        raise InvalidInputError(f"It has a box whose `{column}` is not a number")
    return number


def _key(column: str) -> str:
    return re.sub(r"[\s_-]", "", column).lower()


def _column(header: list[str], names: tuple[str, ...]) -> str | None:
    by_key = {_key(column): column for column in header}
    return next((by_key[name] for name in names if name in by_key), None)


def _truth(cell: str) -> bool | None:
    return _TRUTHS.get(cell.lower(), _TRUTHS.get(number_in(cell)))


def _is_yes_or_no(rows: list[Row], column: str) -> bool:
    """One row may be a slip or a total. A column of counts or of classes has more."""
    truths = [_truth(row[column]) for row in rows if row[column].lower() not in _NO_VALUE]
    slips = truths.count(None)
    return bool(column) and slips <= 1 and len(truths) > 3 * slips


def _header(text: str) -> tuple[int, str, list[str], str] | None:
    """Its line, delimiter and cells, and the column of file names. A title may stand above it."""
    for number, line in enumerate(islice(io.StringIO(text, newline=""), _LINES_BEFORE_HEADER)):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True))
            header = [cell.strip() for cell in cells]
            if len(header) > 1 and (file_column := _column(header, _FILE_COLUMNS)):
                return number, delimiter, header, file_column
    return None


def _rows(text: str) -> tuple[list[str], Rows]:
    if (found := _header(text)) is None:
        raise InvalidInputError("It has no header row with `file_name` and `label`")
    above, delimiter, header, file_column = found
    if len({*map(_key, filter(None, header))}) < len([*filter(None, header)]):
        raise InvalidInputError("Two columns have the same name")
    lines = islice(io.StringIO(text, newline=""), above + 1, None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows: Rows = defaultdict(list)
    try:
        for given in reader:
            cells = [unguarded(cell.strip()) for cell in given]
            if any(cells[len(header) :]):
                raise csv.Error("it has more cells than the header")
            row = dict(zip(header, cells + [""] * len(header), strict=False))
            if row[file_column] and cells != header:
                rows[row[file_column]].append(row)
            elif any(cells) and cells != header:
                raise csv.Error(f"its `{file_column}` is blank")
    except csv.Error as error:
        raise InvalidInputError(f"Line {above + 1 + reader.line_num}: {error}") from None
    return header, rows
