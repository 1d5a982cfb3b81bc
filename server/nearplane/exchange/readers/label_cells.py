"""Tells whether a cell such as `cup, dog` lists labels, or is one label with a comma."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from nearplane.names import name_key

_SEPARATOR = re.compile("[,;|]")


def labels_in(cells: Collection[str], known: Iterable[str]) -> dict[str, list[str]]:
    """Each cell's labels. A cell that could be read either way is missing from the result."""
    parts = {cell: [*filter(None, map(str.strip, _SEPARATOR.split(cell)))] for cell in cells}
    labels = {*map(name_key, known), *(name_key(cell) for cell in cells if parts[cell] == [cell])}
    keys = {name_key(cell): {*map(name_key, parts[cell])} for cell in cells}
    uses = Counter(key for own in keys.values() for key in own)
    found = {}
    for cell in cells:
        own = keys[name_key(cell)]
        if name_key(cell) in labels or not own:
            found[cell] = [cell]
        elif own <= labels:
            found[cell] = parts[cell]
        elif not any(key in labels or uses[key] > 1 for key in own):
            found[cell] = [cell]
    return found
