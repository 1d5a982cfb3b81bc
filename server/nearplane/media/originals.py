"""The file that a source was read from: the user's own, or a copy that nearplane keeps."""

import os
from pathlib import Path

from nearplane.media.tables import Source
from nearplane.store import Store

_COPIES = "uploads/"


def copy_key(copy: Path) -> bytes:
    """A copy's row names no data folder, so it holds on every machine and after a move."""
    return os.fsencode(_COPIES + copy.name)


def is_copy(source_path: bytes) -> bool:
    return source_path.startswith(_COPIES.encode())


def original_path(store: Store, source: Source) -> Path:
    """It is fetched if another machine received it. It may be missing."""
    path = store.settings.data / os.fsdecode(source.path)
    return store.storage.fetch(path) if is_copy(source.path) else path


def has_gone(root: Path) -> bool:
    """Whether an imported path is no more. A disk that is mounted elsewhere leaves an empty one."""
    try:
        return not (any(root.iterdir()) if root.is_dir() else root.exists())
    except OSError:
        return True


def is_within_reach(source: Source) -> bool:
    return is_copy(source.path) or os.path.exists(source.path)  # noqa: PTH110  It is bytes.
