"""The files of one import, wherever they lie: on their own, in a folder or in an archive."""

import gzip
import json
import lzma
import math
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from compression import zstd
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Any
from xml.etree import ElementTree

import yaml

from nearplane.errors import InvalidInputError, TooLargeError
from nearplane.exchange.tars import Tar
from nearplane.media.discovery import IGNORE_MARKER, is_stray, readable_name
from nearplane.sources.archives import is_archive
from nearplane.sources.unpacking import check_expansion, entry_name, read_whole

MAX_FILE_MB = 1000
CLASS_LISTS = (
    *("obj.names", "classes.txt", "class_names.txt", "labelmap.txt", "labels.txt"),
    "_darknet.labels",  # Roboflow's.
)
YAML_SUFFIXES = (".yaml", ".yml")
_CLASS_FILES_ABOVE = (*CLASS_LISTS, "data.yaml", "dataset.yaml")
_FOLDERS_SEARCHED_ABOVE = 3  # From labels/train/1.txt up to data.yaml.


@dataclass(slots=True)
class File:
    name: str  # Below the bundle's root, with forward slashes.
    read: Callable[[], bytes]
    size: int
    path: Path | None = None
    suffix: str = field(init=False)

    def __post_init__(self) -> None:
        _, dot, ending = self.base.rpartition(".")
        self.suffix = dot and dot + ending.lower()

    @property
    def base(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def folder(self) -> str:
        return self.name.rpartition("/")[0]

    @property
    def stem(self) -> str:
        """With its folders."""
        return self.name[: len(self.name) - len(self.suffix)]

    def names_of(self, picture: str, subset: str | None = None) -> list[str]:
        """A picture that it lists lies in its subset's folder, or beside it, or anywhere."""
        return [*(f"{folder}/{picture}" for folder in (subset, self.folder) if folder), picture]

    def bytes(self) -> bytes:
        if self.size > MAX_FILE_MB * 1_000_000:
            raise TooLargeError(f"{self.name} is over the limit of {MAX_FILE_MB:,} MB for a file")
        return self.read()

    def text(self) -> str:
        return self.bytes().decode("utf-8-sig")

    def json(self) -> Any:
        return json.loads(self.bytes())

    def xml(self) -> ElementTree.Element:
        # Expat loads no outside entity, and limits how far inner ones expand.
        return ElementTree.fromstring(self.bytes().lstrip())


@dataclass
class Bundle:
    title: str
    files: list[File] = field(default_factory=list)
    above: list[File] = field(default_factory=list)  # Class lists in the folders that hold it.
    is_one_file: bool = False
    folder_errors: list[OSError] = field(default_factory=list)

    def add_zip(self, archive: zipfile.ZipFile) -> None:
        check_expansion(sum(member.file_size for member in archive.filelist), archive.start_dir)
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            if not member.is_dir():
                self.add(entry_name(member), partial(read_whole, archive, member), member.file_size)

    def add(
        self, name: str, read: Callable[[], bytes], size: int, path: Path | None = None
    ) -> None:
        parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".", "..")]
        if parts and not any(map(is_stray, parts)):
            self.files.append(File("/".join(parts), read, size, path))

    def add_archive(
        self, name: str, content: IO[bytes], files: ExitStack, limit_mb: float = math.inf
    ) -> None:
        """`limit_mb` is for a tar, which has to be unpacked even to be listed."""
        with reading(name):
            if name.lower().endswith(".zip"):
                self.add_zip(zipfile.ZipFile(content))
                return
            tar = Tar(content, files, limit_mb)
        for member in sorted(tar.members, key=lambda member: member.name):
            self.add(readable_name(member.name), partial(tar.read, member), member.size)


@contextmanager
def bundle_at(path: Path) -> Iterator[Bundle]:
    """A YOLO set's `data.yaml` or `obj.data` stands for its folder."""
    path = path.absolute()
    if path.suffix.lower() in (*YAML_SUFFIXES, ".data", ".names") and path.is_file():
        path = path.parent
    bundle = Bundle(readable_name(path.name))
    with ExitStack() as stack:
        if path.is_dir():
            _add_folder(bundle, path)
        elif is_archive(path.name):
            bundle.add_archive(bundle.title, stack.enter_context(path.open("rb")), stack)
        else:
            bundle.files, bundle.is_one_file = [_on_disk(path)], True
        above = path.parents[:_FOLDERS_SEARCHED_ABOVE]
        lists = (folder / name for folder in above for name in _CLASS_FILES_ABOVE)
        bundle.above = [_on_disk(each) for each in lists if each.is_file()]
        yield bundle


@contextmanager
def bundle_of(uploads: Sequence[tuple[str, IO[bytes], int]], limit_mb: float) -> Iterator[Bundle]:
    """Each upload has its name, its content and its size."""
    bundle = Bundle(uploads[0][0] if len(uploads) == 1 else f"{len(uploads):,} files")
    with ExitStack() as stack:
        for name, content, size in uploads:
            if is_archive(name):
                bundle.add_archive(name, content, stack, limit_mb)
            else:
                bundle.add(name, partial(_from_start, content), size)
                bundle.is_one_file = len(uploads) == 1
        yield bundle


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turns whatever a malformed file raises into an error that names the file and the cause."""
    try:
        yield
    except MALFORMED as error:
        raise InvalidInputError(f"{name}: {cause_of(error)}") from None


_DAMAGED_TAR = (tarfile.TarError, gzip.BadGzipFile, lzma.LZMAError, zstd.ZstdError)
MALFORMED = (
    *(InvalidInputError, LookupError, TypeError, ValueError, AttributeError, ArithmeticError),
    *(ElementTree.ParseError, yaml.YAMLError, zipfile.BadZipFile, zlib.error, EOFError),
    *_DAMAGED_TAR,
    RuntimeError,  # A zip with a password, or JSON that is nested without end.
)


def cause_of(error: Exception) -> str:
    match error:
        case InvalidInputError():
            return str(error)
        case KeyError():
            return f"The field {error} is missing"
        case UnicodeDecodeError():
            return f"It is not UTF-8 text (see byte {error.start:,}). Save it as UTF-8."
        case json.JSONDecodeError():
            return f"It is not valid JSON: {error}"
        case ValueError() | TypeError() if "float" in str(error):
            return "A coordinate or a size is not a number"
        case yaml.YAMLError():
            return f"It is not valid YAML: {' '.join(str(error).split())}"
        case ElementTree.ParseError():
            return f"It is not valid XML: {error}"
        case _ if isinstance(error, (zipfile.BadZipFile, zlib.error, EOFError, *_DAMAGED_TAR)):
            first_line = str(error).partition("\n")[0]
            return f"The archive is damaged or cut off: {first_line.rstrip(':')}"
    return f"It cannot be read: {error}"


def _add_folder(bundle: Bundle, root: Path) -> None:
    for folder, subfolders, names in os.walk(root, onerror=bundle.folder_errors.append):
        subfolders[:] = sorted(name for name in subfolders if not is_stray(name))
        if IGNORE_MARKER in names:
            subfolders.clear()
            continue
        below = Path(folder).relative_to(root).as_posix()
        for name in sorted(names):
            if (path := Path(folder, name)).is_file():
                size = path.stat().st_size
                bundle.add(readable_name(f"{below}/{name}"), path.read_bytes, size, path)


def _on_disk(path: Path) -> File:
    return File(readable_name(path.name), path.read_bytes, path.stat().st_size, path)


def _from_start(content: IO[bytes]) -> bytes:
    content.seek(0)
    return content.read()
