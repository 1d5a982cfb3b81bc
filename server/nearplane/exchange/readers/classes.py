"""The class lists that come with YOLO files and PNG masks."""

from dataclasses import dataclass, field

import yaml

from nearplane.errors import InvalidInputError
from nearplane.exchange.bundle import CLASS_LISTS, YAML_SUFFIXES, Bundle, File, reading

Colour = tuple[int, ...]


@dataclass(frozen=True)
class Classes:
    names: dict[int, str]
    colours: dict[Colour, int] = field(default_factory=dict)


def is_class_list(file: File) -> bool:
    return file.base.lower() in CLASS_LISTS or file.suffix in (*YAML_SUFFIXES, ".names")


def find_classes(bundle: Bundle) -> Classes | None:
    """From the list that is nearest to the bundle's root."""
    inside = sorted(filter(is_class_list, bundle.files), key=lambda file: file.name.count("/"))
    for file in [*inside, *bundle.above]:
        with reading(file.name):
            if (classes := _read(file)).names:
                return classes
    return None


def _read(file: File) -> Classes:
    if file.suffix in YAML_SUFFIXES:
        # The base loader leaves a class called `no` or `007` as it is written.
        content = yaml.load(file.text(), yaml.BaseLoader)
        names = content.get("names", []) if isinstance(content, dict) else []
        pairs = names.items() if isinstance(names, dict) else enumerate(names)
        found = {int(number): name for number, name in pairs}
        # Through aliases, a few lines can make a list of billions.
        if not all(isinstance(name, str) for name in found.values()):
            raise InvalidInputError("Each of its `names` must be text")
        return Classes(found)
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
