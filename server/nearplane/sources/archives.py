"""Takes the images and videos out of a zip or a tar.

Each goes to a file name of our own, so no name in an archive can lead anywhere on the disk.
"""

import lzma
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

from nearplane.errors import InvalidInputError, TooLargeError
from nearplane.media.discovery import is_media_name, readable_name
from nearplane.sources.found import Found, Listed, Place, in_pages, local_path
from nearplane.sources.unpacking import TarHeader, check_totals, chunks_of, entry_name, tar_members
from nearplane.store import Store

_SUFFIXES = (
    *(".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2"),
    *(".tar.xz", ".txz", ".tar.zst", ".tzst"),
)
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, EOFError, zlib.error, lzma.LZMAError, ValueError),
    zstd.ZstdError,
    NotImplementedError,  # A compression that Python lacks.
    RecursionError,  # A tar's headers, chained without end.
)
_ENCRYPTED = 0x1  # A zip entry's flag.
_LINK = "It is a link or a device, not a file"


@dataclass(frozen=True)
class _Entry:
    name: str
    size: int
    chunks: Callable[[], Iterator[bytes]]
    fault: str | None


def is_archive(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


def whole(path: Path, name: str) -> Found:
    """The archive itself, under which its failure is listed."""
    return Found(name, str(path))


def expand(
    store: Store,
    project_id: int,
    path: Path,
    name: str,
    is_known: Callable[[Found], bool],
    place: Place,
) -> Iterator[Listed]:
    """An archive that is damaged or too large is one failed file, and nothing of it is written."""
    skipped = place.get("count", 0)
    try:
        _check(store, path, name, needs_room=not skipped)
    except (InvalidInputError, TooLargeError) as error:
        yield Listed([replace(whole(path, name), error=str(error))], place)
        return
    status = path.stat()

    def take(number: int, entry: _Entry) -> Found:
        identity = f"{path} {status.st_size} {status.st_mtime_ns} {number}"
        found = Found(entry.name, identity, error=entry.fault)
        if ".." in entry.name.replace("\\", "/").split("/"):
            return replace(found, error=f"Its path, {entry.name!r}, leads out of the archive")
        if found.error or is_known(found):
            return found
        return replace(found, error=_write(store, entry, local_path(store, project_id, found)))

    media = enumerate(entry for entry in _entries(path, name) if is_media_name(entry.name))
    yield from in_pages((take(*each) for each in islice(media, skipped, None)), skipped)


def _check(store: Store, path: Path, name: str, *, needs_room: bool) -> None:
    size = media_size = media_count = 0
    try:
        for count, entry in enumerate(_entries(path, name), 1):
            size += entry.size
            check_totals(size, count, store.settings.max_archive_mb)
            if is_media_name(entry.name):
                media_size, media_count = media_size + entry.size, media_count + 1
    except (*_DAMAGE, OSError) as error:
        cause = getattr(error, "strerror", None) or str(error).splitlines()[0].rstrip(":")
        raise InvalidInputError(f"The archive is damaged or cut off: {cause}") from None
    if not media_count:
        raise InvalidInputError("There are no images or videos in the archive")
    if needs_room and media_size > shutil.disk_usage(store.uploads).free:
        raise TooLargeError(f"The data folder's disk has no room for {media_size / 1e6:,.0f} MB")


def _write(store: Store, entry: _Entry, target: Path) -> str | None:
    """The cause, if the entry is damaged. Neither library reads past an entry's stated size."""
    try:
        with store.storage.publishing(target), target.open("wb") as file:
            file.writelines(entry.chunks())
    except (*_DAMAGE, OSError) as error:
        if getattr(error, "errno", None):  # The disk's fault. bzip2's OSError has no number.
            raise
        return f"It cannot be taken out of the archive: {error}"
    return None


def _entries(path: Path, name: str) -> Iterator[_Entry]:
    return _zip_entries(path) if name.lower().endswith(".zip") else _tar_entries(path)


def _zip_entries(path: Path) -> Iterator[_Entry]:
    with zipfile.ZipFile(path) as archive:
        for info in archive.infolist():
            name, fault = entry_name(info), None
            if info.flag_bits & _ENCRYPTED:
                fault = "It is protected by a password"
            elif stat.S_ISLNK(info.external_attr >> 16):
                fault = _LINK
            if not name.endswith("/"):
                yield _Entry(name, info.file_size, partial(chunks_of, archive, info), fault)


def _tar_entries(path: Path) -> Iterator[_Entry]:
    with tarfile.open(path, tarinfo=TarHeader) as archive:
        for info in tar_members(archive):
            if not info.isdir():
                chunks, fault = partial(_tar_chunks, archive, info), None if info.isreg() else _LINK
                yield _Entry(readable_name(info.name), max(info.size, 0), chunks, fault)


def _tar_chunks(archive: tarfile.TarFile, info: tarfile.TarInfo) -> Iterator[bytes]:
    if content := archive.extractfile(info):
        with content:
            yield from iter(partial(content.read, 1 << 20), b"")
