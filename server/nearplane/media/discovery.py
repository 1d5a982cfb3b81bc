"""Finds the images and videos below a path."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Literal

MediaKind = Literal["image", "video"]

_IMAGE_SUFFIXES = ".jpg .jpeg .jpe .jfif .mpo .png .webp .avif .heic .heif .tif .tiff .bmp .gif"
_RARE_IMAGE_SUFFIXES = ".ppm .pgm .pbm .jp2"
_VIDEO_SUFFIXES = ".mp4 .m4v .mov .mkv .webm .avi .mpg .mpeg .mts .m2ts .wmv .flv .3gp .ogv"
_KINDS: dict[str, MediaKind] = {
    **dict.fromkeys(f"{_IMAGE_SUFFIXES} {_RARE_IMAGE_SUFFIXES}".split(), "image"),
    **dict.fromkeys(_VIDEO_SUFFIXES.split(), "video"),
}

# A data folder holds this file, so `nearplane serve .` does not import its own pictures.
IGNORE_MARKER = ".nearplane-ignore"


@dataclass(frozen=True)
class MediaFile:
    path: Path
    name: str  # The path below the imported folder, with forward slashes.
    kind: MediaKind
    is_copy: bool = False  # It is our own, in the uploads folder.


def media_kind(name: str) -> MediaKind | None:
    return _KINDS.get(PurePath(name).suffix.lower())


def is_stray(name: str) -> bool:
    """Whether a file or folder is one that operating systems scatter, such as `.DS_Store`."""
    return name.startswith(".") or name.lower() in {"__macosx", "thumbs.db", "desktop.ini"}


def name_parts(given: str) -> list[str]:
    """The folders and the file name in a name that came from outside. None of them leads up."""
    printable = "".join(character if character >= " " else " " for character in given)
    return [part for part in printable.replace("\\", "/").split("/") if part not in ("", ".", "..")]


def is_media_name(name: str) -> bool:
    """Whether a folder import would take the file at this path below it."""
    return media_kind(name) is not None and not any(map(is_stray, name_parts(name)))


def readable_name(name: str) -> str:
    """The name as valid Unicode, which a file's name on disk need not be."""
    return os.fsencode(name).decode(errors="replace")


def find_media(
    root: Path,
    on_error: Callable[[OSError], None] | None = None,
    may_enter: Callable[[Path], bool] = lambda _folder: True,
) -> Iterator[MediaFile]:
    """The media files at or below `root`, in name order. Linked folders are entered once."""
    if not root.is_dir():
        yield MediaFile(root, readable_name(root.name), media_kind(root.name) or "image")
        return
    entered: set[Path] = set()
    for folder, subfolders, files in os.walk(root, onerror=on_error, followlinks=True):
        real_folder = Path(folder).resolve()
        if real_folder in entered or IGNORE_MARKER in files or not may_enter(Path(folder)):
            subfolders.clear()
            continue
        entered.add(real_folder)
        subfolders[:] = sorted(name for name in subfolders if not is_stray(name))
        for name in sorted(files):
            if not is_stray(name) and (kind := media_kind(name)):
                path = Path(folder, name)
                yield MediaFile(path, readable_name(path.relative_to(root).as_posix()), kind)
