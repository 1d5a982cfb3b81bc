"""What every reader makes of its files."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from nearplane.exchange.bundle import Bundle
from nearplane.exchange.remarks import Remarks
from nearplane.masks import Rle


class Size(NamedTuple):
    width: int
    height: int


@dataclass(slots=True)
class Shape:
    """With neither mask nor box, it is a label of the whole picture."""

    label: str
    mask: Rle | None = None
    box: list[float] | None = None
    is_traced: bool = False  # Its mask is made from a map's pixels, and so needs no check.
    unusable: str | None = None  # Its kind, such as `point`, if that has neither.
    details: dict[str, Any] = field(default_factory=dict)  # Importance, description and the like.


@dataclass(slots=True)
class Picture:
    """One author's word on one picture. Its shapes are drawn once its frame is known."""

    names: Sequence[str]  # What its frame may be called, the most telling first.
    shapes: Callable[[Size], Iterable[Shape]]
    size: Size | None = None
    checked: Sequence[str] | None = None  # By default, all of the document's labels.
    author: str = ""
    file: str = ""  # If it has a file to itself.


@dataclass
class Document:
    bundle: Bundle
    given_classes: Sequence[str] = ()
    project_labels: Sequence[str] = ()
    labels: dict[str, None] = field(default_factory=dict)  # In the order that they were met.
    pictures: list[Picture] = field(default_factory=list)
    left_out: Remarks = field(default_factory=Remarks)
    notes: Remarks = field(default_factory=Remarks)

    @property
    def only_label(self) -> str | None:
        return self.project_labels[0] if len(self.project_labels) == 1 else None

    def declare(self, labels: Iterable[str]) -> None:
        self.labels.update(dict.fromkeys(labels))


def is_background(label: str) -> bool:
    """Whether it is what labelme calls the pixels that are no object."""
    return label in ("_background_", "__background__", "__ignore__")


def number_in(value: Any) -> float | None:
    """However it is spelled: 2, "2" or "2.0"."""
    try:
        return float(value)
    except TypeError, ValueError, OverflowError:
        return None


def stated_size(width: Any, height: Any) -> Size | None:
    """Tools write 0 or nothing when they did not open the picture."""
    size = Size(int(float(width or 0)), int(float(height or 0)))
    return size if all(size) else None
