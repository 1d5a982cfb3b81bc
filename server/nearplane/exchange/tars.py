"""Reads a tar's files in any order, which a compressed tar does not allow by itself."""

import shutil
import tarfile
import tempfile
from contextlib import ExitStack
from pathlib import PurePosixPath
from typing import IO

from nearplane.sources.unpacking import TarHeader, check_expansion, check_totals, tar_members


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
        for count, member in enumerate(tar_members(self._archive), 1):
            check_totals(size := size + member.size, count, limit_mb)
            if member.isreg():
                self.members.append(member)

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
