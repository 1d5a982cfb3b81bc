"""Finds the frame that another tool's name for a picture means."""

import hashlib
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from nearplane.errors import InvalidInputError
from nearplane.media.discovery import media_kind
from nearplane.media.tables import Frame, Source
from nearplane.names import name_key

Parts = tuple[str, ...]
Rank = tuple[int, ...]  # The lower, the surer.

# Folders that tell what kind of file they hold, and not which picture.
_LAYOUT_FOLDERS = {"", ".", "..", "images", "jpegimages", "labels", "annotations"}
_LAYOUT_FOLDERS |= {"obj_train_data", "obj_valid_data", "default"}
_ABSOLUTE = re.compile(r"[/\\]|\w:[/\\]|\w+://")
_ROBOFLOW_COPY = re.compile(r"\.rf\.[0-9a-f]{32}\b")


class Target(NamedTuple):
    id: int
    name: str
    width: int
    height: int
    described: bool


class _Endings[Item]:
    """Names by each of their endings. Two of a kind are enough to show that one is ambiguous."""

    def __init__(self, items: Iterable[tuple[Parts, Item]]) -> None:
        self.whole: dict[Parts, list[Item]] = {}
        self.ending: dict[Parts, list[Item]] = {}
        for parts, item in items:
            for start in range(len(parts)):
                alike = (self.ending if start else self.whole).setdefault(parts[start:], [])
                if len(alike) < 2 and item not in alike:
                    alike.append(item)

    def find(self, parts: Parts, in_any_folder: bool) -> tuple[list[Item], int]:
        """One name must end with the other."""
        if found := self.whole.get(parts) or self.ending.get(parts):
            return found, 0
        for start in range(1, len(parts)):
            ending = parts[start:]
            elsewhere = self.ending.get(ending) if in_any_folder else None
            if found := self.whole.get(ending) or elsewhere:
                return found, start
        return [], 0


class Names[Item]:
    def __init__(self, items: Mapping[str, Item]) -> None:
        self._items = items

    def find(self, names: Sequence[str], in_any_folder: bool) -> tuple[list[Item], Rank]:
        if not self._items:
            return [], ()
        for place, name in enumerate(names):
            if name in self._items:
                return [self._items[name]], (0, place, -1)
            # The folders of an absolute path are another machine's.
            loosely = in_any_folder or bool(_ABSOLUTE.match(name))
            found, distance = self._with_suffix.find(parts := _parts(name), loosely)
            if not (found or media_kind(name)):
                found, distance = self._without_suffix.find(parts, loosely)
            if found:
                return found, (0, place, distance)
        for place, name in enumerate(names):  # The pictures were converted since.
            found, distance = self._without_suffix.find(_parts(_stem(name)), in_any_folder)
            if found:
                return found, (1, place, distance)
        return [], ()

    @cached_property
    def _with_suffix(self) -> _Endings[Item]:
        return _Endings((_parts(name), item) for name, item in self._items.items())

    @cached_property
    def _without_suffix(self) -> _Endings[Item]:
        return _Endings((_parts(_stem(name)), item) for name, item in self._items.items())


class Matcher:
    """`digests` are of the pictures that came with the annotations, by name. They go first."""

    def __init__(
        self,
        session: Session,
        project_id: int,
        in_any_folder: bool = False,
        digests: Mapping[str, str] | None = None,
    ) -> None:
        columns = (Frame.id, Frame.name, Frame.width, Frame.height, Frame.described, Source.digest)
        rows = select(*columns).join(Source).where(Frame.project_id == project_id)
        frames, self.by_digest = dict[str, Target](), dict[str | None, Target]()
        for row in session.connection().execute(rows):
            frames[row.name] = self.by_digest[row.digest] = Target._make(row[:-1])
        self.frames, self._in_any_folder = Names(frames), in_any_folder
        known = self.by_digest
        self._brought = Names({n: known[d] for n, d in (digests or {}).items() if d in known})
        copies = select(Source.name, Source.path).filter_by(
            project_id=project_id, state="duplicate"
        )
        self._copies = Names(dict(session.execute(copies).all()))

    def match(self, names: Sequence[str]) -> tuple[Target, Rank]:
        for tier, index in enumerate((self._brought, self.frames)):
            found, rank = index.find(names, self._in_any_folder)
            if len(found) > 1:
                raise NoFrameError("Several frames have that name", *(each.name for each in found))
            if found:
                is_copy = tier == 0 and not Names({found[0].name: 0}).find(names, False)[0]
                return found[0], (is_copy, tier, *rank)
        if copies := self._copies.find(names, self._in_any_folder)[0]:
            return self._original_of(copies), (2,)
        if not self._in_any_folder and (elsewhere := self.frames.find(names, True)[0]):
            reason = "A frame of that name is in another folder. `ignore_folders` would match it"
            raise NoFrameError(reason, elsewhere[0].name)
        if any(map(_ROBOFLOW_COPY.search, names)):
            raise NoFrameError(
                "It is Roboflow's renamed copy, which may be resized or flipped. Import the set "
                "with its pictures"
            )
        raise NoFrameError("No frame has that name")

    def _original_of(self, copies: list[bytes]) -> Target:
        """A file that was the same as another has no frame of its own."""
        path = Path(os.fsdecode(copies[0]))
        if len(copies) == 1 and path.is_file():
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            if digest in self.by_digest:
                return self.by_digest[digest]
        raise NoFrameError("Its file is a copy of one with another name, which has the frame")


class NoFrameError(InvalidInputError):
    def __init__(self, reason: str, *near: str) -> None:
        super().__init__(reason)
        self.near = near


def _parts(name: str) -> Parts:
    *folders, base = name_key(name).replace("\\", "/").split("/")
    return (*(folder for folder in folders if folder not in _LAYOUT_FOLDERS), base)


def _stem(name: str) -> str:
    return name.rpartition(".")[0] if media_kind(name) == "image" else name
