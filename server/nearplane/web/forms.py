"""Receives a form of many files into one temporary file.

Starlette gives each file a megabyte of memory and then a descriptor of its own. 10,000 photos
would take gigabytes, or more descriptors than a process may have.
"""

import io
import tempfile
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from pathlib import Path
from typing import IO, Any, BinaryIO, cast

from fastapi import Request
from starlette.datastructures import FormData
from starlette.formparsers import MultiPartException, MultiPartParser

from nearplane.errors import InvalidInputError

MAX_FILES_PER_UPLOAD = 10_000
_MAX_FIELDS = 16


@asynccontextmanager
async def posted_files(request: Request, folder: Path) -> AsyncIterator[FormData]:
    """Its files lie in `folder`, since the system's temporary one may be in memory.
    Read them from one thread at a time."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        yield FormData()
        return
    with tempfile.TemporaryFile(dir=folder) as spool:
        async with aclosing(request.stream()) as stream:
            parser = _Parser(
                request.headers, stream, max_files=MAX_FILES_PER_UPLOAD, max_fields=_MAX_FIELDS
            )
            parser.spool = spool
            try:
                form = await parser.parse()
            except MultiPartException as error:
                raise InvalidInputError(error.message) from None
        yield form


class _Parser(MultiPartParser):
    spool: IO[bytes]

    def on_headers_finished(self) -> None:
        super().on_headers_finished()
        if upload := self._current_part.file:
            upload.file.close()
            upload.file = cast(BinaryIO, _Part(self.spool))


class _Part(io.RawIOBase):
    """A stretch of the spool. Each part is written whole before the next begins."""

    def __init__(self, spool: IO[bytes]) -> None:
        self._spool = spool
        self._start = self._size = self._position = 0

    def write(self, data: Any) -> int:
        self._start = self._spool.seek(0, io.SEEK_END) - self._size
        self._size += self._spool.write(data)
        return len(data)

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def read(self, size: int | None = -1) -> bytes:
        left = max(self._size - self._position, 0)
        self._spool.seek(self._start + self._position)
        data = self._spool.read(left if size is None or size < 0 else min(size, left))
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        # zipfile looks for its directory before the start of a file that is too short for one.
        self._position = max(offset + (0, self._position, self._size)[whence], 0)
        return self._position

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True
