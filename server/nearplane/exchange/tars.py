"""Reads a tar's files in any order, which a compressed tar does not allow by itself."""

import shutil
import tarfile
import tempfile
from contextlib import ExitStack
from pathlib import PurePosixPath
from typing import IO

from nearplane.errors import TooLargeError
from nearplane.sources.archives import MAX_ENTRIES
from nearplane.sources.unpacking import TarHeader, check_expansion


class Tar:
    """The first read of a kind of file copies all of that kind out, in one pass. So a tar of
    pictures alone is never unpacked just to find that it has no annotations."""

    def __init__(self, content: IO[bytes], files: ExitStack, limit_mb: float) -> None:
        self._packed_size = content.seek(0, 2)
        content.seek(0)
        archive = tarfile.open(fileobj=content, tarinfo=TarHeader)  # noqa: SIM115
        self._archive = files.enter_context(archive)
        self._copies = files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._places: dict[tarfile.TarInfo, int] = {}
        self.members: list[tarfile.TarInfo] = []
        size = 0
        for count, member in enumerate(self._archive, 1):
            if (size := size + member.size) > limit_mb * 1_000_000:
                raise TooLargeError(
                    f"The archive expands to more than the limit of {limit_mb:,g} MB "
                    "(NEARPLANE_MAX_ARCHIVE_MB)"
                )
            if count > MAX_ENTRIES:
                raise TooLargeError(f"The archive holds more than {MAX_ENTRIES:,} entries")
            if member.isreg():
                self.members.append(member)
        # tarfile takes a cut or damaged header for the end, which is in truth a block of zeros.
        self._archive.fileobj.seek(self._archive.offset)
        if not self._archive.fileobj.read(1 << 20).startswith(bytes(tarfile.BLOCKSIZE)):
            raise tarfile.ReadError("it ends early")

    def read(self, member: tarfile.TarInfo) -> bytes:
        if member not in self._places:
            kind = _kind(member)
            alike = [each for each in self.members if _kind(each) == kind]
            check_expansion(sum(each.size for each in alike), self._packed_size)
            for each in alike:
                if content := self._archive.extractfile(each):
                    place = self._copies.seek(0, 2)
                    shutil.copyfileobj(content, self._copies)
                    self._places[each] = place
        self._copies.seek(self._places[member])
        return self._copies.read(member.size)


def _kind(member: tarfile.TarInfo) -> str:
    return PurePosixPath(member.name).suffix.lower()
