"""Writes a file so that nobody ever finds half of it."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from nearplane.errors import InvalidInputError


@contextmanager
def written_whole(path: Path) -> Iterator[BinaryIO]:
    """An earlier file at `path` stays as it is unless the block ends well."""
    if path.is_dir():
        raise InvalidInputError(f"{path} is a folder: name a file to write")
    if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
        with path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
