"""Checks a document's pictures against the project's frames, before anything is stored."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, get_args

from pydantic import TypeAdapter, ValidationError

from nearplane import masks
from nearplane.errors import InvalidInputError
from nearplane.exchange.bundle import MALFORMED, cause_of
from nearplane.exchange.geometry import box_corners, polygon_mask, size_mismatch
from nearplane.exchange.matching import Matcher, NoFrameError, Rank, Target
from nearplane.exchange.records import Document, Picture, Shape, Size, is_background, number_in
from nearplane.exchange.schemas import ImportOptions
from nearplane.labeling.schemas import MAX_DESCRIPTION, MAX_OBJECTS, Origin
from nearplane.names import Name, name_key
from nearplane.projects.tables import Unit

_NAME = TypeAdapter[str](Name)
_ORIGINS = get_args(Origin)
_IMPORTANCES: dict[float | None, int] = {value: value for value in range(4)}
_ROUNDING_PX = 1


@dataclass(slots=True)
class Draft:
    """An answer whose labels are still keys of names, since some are yet to be created."""

    frame: Target
    author: str
    checked: frozenset[str]
    objects: list[dict[str, Any]]
    name: str
    rank: Rank


def label_names(document: Document) -> dict[str, str]:
    """By key."""
    names: dict[str, str] = {}
    for label in document.labels:
        if label.strip() and not is_background(label):
            try:
                names.setdefault(name_key(label), _NAME.validate_python(label))
            except ValidationError as error:
                cause = error.errors()[0]["msg"].removeprefix("Value error, ")
                raise InvalidInputError(f"The label {label[:60]!r} is refused: {cause}") from None
    return names


class Drafter:
    def __init__(
        self, document: Document, options: ImportOptions, unit: Unit, keys: frozenset[str]
    ) -> None:
        self._document, self._options, self._unit, self._keys = document, options, unit, keys
        self._key_of = {label: name_key(label) for label in document.labels}
        self._checked: dict[tuple[str, ...], frozenset[str]] = {}

    def drafts(self, matcher: Matcher) -> list[Draft]:
        """One for each frame and author, in the frames' order."""
        rivals = defaultdict(list)
        pictures = self._document.pictures
        pictures.reverse()
        while pictures:  # Each is let go of once it is drawn.
            picture = pictures.pop()
            name = min(picture.names, key=len) if not picture.file else picture.file
            try:
                frame, rank = matcher.match(picture.names)
                draft = self._draft(picture, frame, rank)
                rivals[frame.id, picture.author].append(draft)
            except NoFrameError as error:
                near = f" (see {', '.join(error.near)})" if error.near else ""
                self._document.left_out.add(str(error), name + near)
            except MALFORMED as error:
                self._document.left_out.add(cause_of(error), name)
        chosen = (self._surest(drafts) for drafts in rivals.values())
        return sorted(filter(None, chosen), key=lambda draft: draft.frame.id)

    def _surest(self, drafts: list[Draft]) -> Draft | None:
        best = min(drafts, key=lambda draft: draft.rank)
        is_clear = all(each.rank > best.rank or each.objects == best.objects for each in drafts)
        for draft in drafts:
            if not (is_clear and draft is best):
                reason = "Another entry means the same frame, or a copy of the same picture"
                self._document.left_out.add(reason, f"{draft.name} (see {draft.frame.name})")
        return best if is_clear else None

    def _draft(self, picture: Picture, frame: Target, rank: Rank) -> Draft:
        size, name = Size(frame.width, frame.height), picture.names[0]
        if picture.size and picture.size != size:
            raise size_mismatch(picture.size, size)
        objects: list[dict[str, Any]] = []
        dropped: dict[str, str] = {}  # By label, why a shape could not be kept.
        for shape in picture.shapes(size):
            if is_background(shape.label):
                self._note(f"A shape labelled {shape.label} is no object, and is left out", frame)
                continue
            if not shape.label.strip():
                nameless = self._note("A shape without a label is left out", frame)
                dropped |= dict.fromkeys(self._keys, nameless)  # It may be of any label.
                continue
            key = self._key_of[shape.label]
            if reason := self._settle(shape, frame):
                dropped[key] = self._note(reason, frame)
            else:
                objects.append(_stored(key, shape))
            if len(objects) > MAX_OBJECTS:
                raise InvalidInputError(f"It has more than {MAX_OBJECTS:,} objects")
        checked, found = self._checked_keys(picture.checked), {each["key"] for each in objects}
        if dropped or not found <= checked:
            # A label whose only shape was dropped is there all the same, so this is no negative.
            checked = checked.difference(dropped) | found
        if dropped and not objects:
            raise InvalidInputError(
                f"None of its shapes can be kept. {next(iter(dropped.values()))}"
            )
        if not objects and (self._options.skip_empty or self._options.purpose == "seeds"):
            raise InvalidInputError("It has no objects")
        if not checked:
            raise InvalidInputError("It was checked for none of the labels")
        return Draft(frame, picture.author, checked, objects, name, rank)

    def _checked_keys(self, labels: Sequence[str] | None) -> frozenset[str]:
        if labels is None:
            return self._keys
        if (given := tuple(labels)) not in self._checked:
            self._checked[given] = self._keys.intersection(map(name_key, given))
        return self._checked[given]

    def _settle(self, shape: Shape, frame: Target) -> str | None:
        """Leaves the shape with a sound mask or box. Else it gives the reason to drop it."""
        size, is_placed = Size(frame.width, frame.height), shape.mask or shape.box
        if shape.unusable and self._unit == "region":
            return f"A shape of the kind `{shape.unusable}` has no mask or box, and is left out"
        if shape.mask and not shape.is_traced:
            shape.mask = masks.checked(shape.mask, *size, may_be_empty=True)
            shape.mask = shape.mask if masks.area(shape.mask) else None
        shape.box = None if shape.mask or not shape.box else self._clipped(shape.box, frame)
        if self._options.purpose == "seeds":
            if shape.box:
                shape.mask, shape.box = polygon_mask([box_corners(shape.box)], size), None
            if not (shape.mask and masks.area(shape.mask)):
                return "A label without a place cannot be a seed, and is left out"
        if is_placed and not (shape.mask or shape.box):
            return "A shape that covers no pixel is left out"
        return None

    def _clipped(self, given: Sequence[float], frame: Target) -> list[float] | None:
        x, y, width, height = box = [float(value) for value in given]
        if not all(map(math.isfinite, box)) or min(width, height) < 0:
            raise InvalidInputError("A box is not [x, y, width, height]")
        overhang = max(-x, -y, x + width - frame.width, y + height - frame.height)
        if overhang > 0:
            right, bottom = min(x + width, frame.width), min(y + height, frame.height)
            box = [x := max(x, 0.0), y := max(y, 0.0), right - x, bottom - y]
        if min(box[2:]) <= 0:
            return None
        if overhang > _ROUNDING_PX:
            self._note("A box that reaches past the frame is cut at its edge", frame)
        return box

    def _note(self, reason: str, frame: Target) -> str:
        self._document.notes.add(reason, frame.name)
        return reason


def _stored(key: str, shape: Shape) -> dict[str, Any]:
    """Other tools' attributes may share a name with ours and mean something else."""
    details = shape.details
    description, origin = details.get("description"), details.get("origin")
    description = description if isinstance(description, str) else ""
    if len(description) > MAX_DESCRIPTION:
        raise InvalidInputError(f"A description is over {MAX_DESCRIPTION:,} characters")
    description.encode()  # Half of a surrogate pair could be stored, and never sent again.
    stored = {
        "key": key,
        "mask": shape.mask,
        "box": shape.box,
        "importance": _IMPORTANCES.get(number_in(details.get("importance"))),
        "description": description or None,
        "origin": origin if origin in _ORIGINS else "imported",
    }
    return stored | {"iscrowd": 1} if number_in(details.get("iscrowd")) == 1 else stored
