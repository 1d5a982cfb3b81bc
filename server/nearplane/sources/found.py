"""What every kind of feed gives: pages of files that are to become sources."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from itertools import batched
from pathlib import Path, PurePosixPath
from typing import Any

from nearplane.media.credits import Credit
from nearplane.media.discovery import MediaFile, media_kind, name_parts
from nearplane.media.service import new_source
from nearplane.media.tables import ImportJob, Source
from nearplane.store import Store

Place = dict[str, Any]
_PAGE = 500
_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x1f\x7f]")


@dataclass(frozen=True)
class Found:
    name: str
    identity: str  # The same whenever this file is listed, and another once it has changed.
    url: str | None = None  # None for a file that is at its local path already.
    credit: Credit | None = None
    error: str | None = None


@dataclass(frozen=True)
class Listed:
    files: list[Found]
    place: Place  # Where the listing goes on.


def in_pages(files: Iterable[Found], skipped: int) -> Iterator[Listed]:
    """`files` begins after the `skipped` that are on record."""
    for page in batched(files, _PAGE, strict=False):
        skipped += len(page)
        yield Listed(list(page), {"count": skipped})


def local_path(store: Store, project_id: int, found: Found) -> Path:
    """No part of it comes from outside. It is also how a project knows a file that it has had."""
    key = f"{project_id} {found.identity}".encode(errors="backslashreplace")
    suffix = PurePosixPath(found.name).suffix.lower() if media_kind(found.name) else ""
    return store.uploads / (hashlib.sha256(key).hexdigest()[:32] + suffix)


def as_source(store: Store, job: ImportJob, found: Found) -> Source:
    name = "/".join(name_parts(found.name)) or "unnamed"
    path = local_path(store, job.project_id, found)
    file = MediaFile(path, name, media_kind(name) or "image", is_copy=True)
    source = new_source(job, file, None)
    source.credit = asdict(found.credit) if found.credit else None
    if found.error:
        source.state, source.error = "failed", found.error
    elif found.url:
        source.state, source.url = "remote", found.url
    elif file.path.exists():
        source.size = file.path.stat().st_size
    return source


def plain_text(text: str | None) -> str | None:
    """A credit's field as one line of a bounded length."""
    return " ".join(_CONTROLS.sub(" ", text or "").split())[:2000] or None
