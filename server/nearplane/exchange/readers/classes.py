"""The class lists that come with YOLO files and PNG masks."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

import yaml

from nearplane.errors import InvalidInputError
from nearplane.exchange.bundle import CLASS_LISTS, MALFORMED, YAML_SUFFIXES, Bundle, File, reading

Colour = tuple[int, ...]

_YOLO_ROW = re.compile(r"\s*\d+(\.0*)?(\s+[-+\d.,eE]+){4}")


@dataclass(frozen=True)
class Classes:
    names: dict[int, str]
    colours: dict[Colour, int] = field(default_factory=dict)
    has_keypoints: bool = False


def is_class_list(file: File) -> bool:
    if file.base.lower() in CLASS_LISTS:
        return not has_yolo_rows(file)  # A picture may be called labels.jpg.
    return file.suffix in (*YAML_SUFFIXES, ".names")


def has_yolo_rows(file: File) -> bool:
    with suppress(*MALFORMED):
        return any(map(_YOLO_ROW.match, file.text().splitlines()[:5]))
    return False


def find_classes(bundle: Bundle) -> dict[str, Classes]:
    """By folder, from the bundle's root down. Two sets in one bundle each have their own."""
    inside = sorted(filter(is_class_list, bundle.files), key=lambda file: file.name.count("/"))
    found: dict[str, Classes] = {}
    for files in (inside, bundle.above):
        for file in files:
            if not any(is_within(file, folder) for folder in found):
                with reading(file.name):
                    if (classes := _read(file)).names:
                        found[file.folder] = classes
        if found:
            break
    return found


def is_within(file: File, folder: str) -> bool:
    return not folder or file.name.startswith(f"{folder}/")


def _read(file: File) -> Classes:
    if file.suffix in YAML_SUFFIXES:
        # The base loader leaves a class called `no` or `007` as it is written.
        content = yaml.load(file.text(), yaml.BaseLoader)
        names = content.get("names", []) if isinstance(content, dict) else []
        if isinstance(names, str):  # It names a file, which is a class list itself.
            return Classes({})
        pairs = names.items() if isinstance(names, dict) else enumerate(names)
        found = {int(number): name for number, name in pairs}
        # Through aliases, a few lines can make a list of billions.
        if not all(isinstance(name, str) for name in found.values()):
            raise InvalidInputError("Each of its `names` must be text")
        return Classes(found, has_keypoints=bool(found) and "kpt_shape" in content)
    lines = [line.strip() for line in file.text().splitlines() if line.strip()]
    if file.base.lower() != "labelmap.txt":
        # labelme numbers `__ignore__` -1.
        return Classes(dict(enumerate(line for line in lines if line != "__ignore__")))
    # Each line is name:r,g,b:parts:actions
    rows = [line.rsplit(":", 3) for line in lines if not line.startswith("# ")]
    colours = {
        tuple(map(int, row[1].split(","))): number
        for number, row in enumerate(rows)
        if row[1:] and row[1]
    }
    return Classes({number: row[0] for number, row in enumerate(rows)}, colours)
