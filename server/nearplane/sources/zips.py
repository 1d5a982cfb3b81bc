"""Reads a zip's entries in memory that does not depend on what their headers claim."""

import zipfile
from collections.abc import Iterator

from nearplane.errors import TooLargeError

MAX_EXPANSION = 200
_HARMLESS_MB = 20
# zipfile expands all that one read takes in, and only then cuts it to the entry's stated size.
# 4 KB of LZMA hold at most 30 MB, and 64 bytes of bzip2 about 90 MB.
_READ_BYTES = {zipfile.ZIP_BZIP2: 64, zipfile.ZIP_LZMA: 4096}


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


def check_expansion(archive: zipfile.ZipFile) -> None:
    """For a zip whose files are parsed in memory, where a small upload must stay a small job."""
    size = sum(entry.file_size for entry in archive.infolist())
    if size > max(_HARMLESS_MB * 1_000_000, MAX_EXPANSION * archive.start_dir):
        raise TooLargeError(
            f"The zip expands to {size / 1e6:,.0f} MB, more than {MAX_EXPANSION} times its size. "
            "If that is right, send its files without a zip."
        )
