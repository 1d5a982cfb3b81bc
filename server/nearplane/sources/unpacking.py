"""Reads an archive's entries in memory that does not depend on what their headers claim."""

import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import Self

from nearplane.errors import TooLargeError

MAX_ENTRIES = 1_000_000
MAX_EXPANSION = 200
_HARMLESS_MB = 20
_UTF8_NAME = 0x800  # A zip entry's flag.
_MAX_TAR_HEADER_BYTES = 16_000_000  # macOS keeps a file's extended attributes in one.
# Early patch releases of zipfile expand all that one read takes in, and only then cut it to size.
# 4 KB of LZMA hold at most 30 MB, as does 1 KB of Zstandard, and 64 bytes of bzip2 about 90 MB.
_READ_BYTES = {zipfile.ZIP_BZIP2: 64, zipfile.ZIP_LZMA: 4096, zipfile.ZIP_ZSTANDARD: 1024}


class TarHeader(tarfile.TarInfo):
    """tarfile reads a long name, or a table of attributes, into memory whole."""

    def _proc_member(self, archive: tarfile.TarFile) -> Self:
        if self.size < 0 or (self.size > _MAX_TAR_HEADER_BYTES and not self.isreg()):
            raise ValueError(f"a header claims to be {self.size:,} bytes long")
        member: Self = super()._proc_member(archive)  # type: ignore[misc]
        return member


def tar_members(archive: tarfile.TarFile) -> Iterator[tarfile.TarInfo]:
    while member := archive.next():
        archive.members.clear()  # type: ignore[attr-defined]  # It would keep every header.
        yield member
    # tarfile takes a cut or damaged header for the end, which is in truth a block of zeros.
    archive.fileobj.seek(archive.offset)
    if not archive.fileobj.read(1 << 20).startswith(bytes(tarfile.BLOCKSIZE)):
        raise tarfile.ReadError("it ends early")


def check_totals(size: int, entries: int, limit_mb: float) -> None:
    if size > limit_mb * 1_000_000:
        raise TooLargeError(
            f"The archive expands to more than the limit of {limit_mb:,g} MB "
            "(NEARPLANE_MAX_ARCHIVE_MB)"
        )
    if entries > MAX_ENTRIES:
        raise TooLargeError(f"The archive holds more than {MAX_ENTRIES:,} entries")


def entry_name(entry: zipfile.ZipInfo) -> str:
    if not entry.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 and does not say so.
            return entry.filename.encode("cp437").decode()
    return entry.filename


def chunks_of(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    size = _READ_BYTES.get(entry.compress_type, 1 << 20)
    with archive.open(entry) as content:
        content.MIN_READ_SIZE = size  # type: ignore[attr-defined]
        while chunk := content.read(size):
            yield chunk


def read_whole(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    whole = bytearray()
    for chunk in chunks_of(archive, entry):
        whole += chunk
    return bytes(whole)


def check_expansion(size: int, packed_size: int) -> None:
    """For an archive whose files are parsed in memory: a small upload must stay a small job."""
    if size > max(_HARMLESS_MB * 1_000_000, MAX_EXPANSION * packed_size):
        raise TooLargeError(
            f"The archive expands to {size / 1e6:,.0f} MB, more than {MAX_EXPANSION} times its "
            "size. If that is right, send its files unpacked."
        )
