"""With S3, keeps a data folder's copies within bounds."""

import time
from contextlib import suppress
from pathlib import Path

from nearplane.learning.vector_files import names_in_use
from nearplane.media.discovery import IGNORE_MARKER
from nearplane.storage.files import remove
from nearplane.store import Store

_SETTLED_AFTER_S = 3600  # Until then a file may still be on its way up, or in use.
_UPLOAD_SETTLED_AFTER_S = 300


def trim_cache(store: Store) -> None:
    """Drops vectors that are out of use, and the oldest uploads beyond the limit."""
    if not store.storage.is_remote:
        return
    with store.database.read() as session:
        in_use = names_in_use(session)
    for age_s, _, path in _entries(store.vectors):
        if path.name not in in_use and age_s > _SETTLED_AFTER_S:
            remove(path)
    kept_bytes = 0
    for age_s, size, path in sorted(_entries(store.uploads)):
        kept_bytes += size
        if kept_bytes > store.settings.cache_mb * 1e6 and age_s > _UPLOAD_SETTLED_AFTER_S:
            remove(path)


def _entries(folder: Path) -> list[tuple[float, int, Path]]:
    entries = []
    for path in set(folder.iterdir()) - {folder / IGNORE_MARKER}:
        with suppress(FileNotFoundError):
            status = path.stat()
            entries.append((time.time() - status.st_mtime, status.st_size, path))
    return entries
