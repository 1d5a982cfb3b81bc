"""The pictures of an export. They are upright, and carry no EXIF data."""

import io
from contextlib import suppress

from PIL import Image
from sqlalchemy.orm import Session

from nearplane.digests import sha256_of
from nearplane.errors import UnreadableMediaError
from nearplane.media.images import open_upright
from nearplane.media.originals import original_path
from nearplane.media.pictures import stored_picture
from nearplane.media.tables import Source
from nearplane.store import Store


def exported_picture(
    store: Store, session: Session, source_id: int, index: int, suffix: str
) -> bytes | None:
    """None if the frame has been removed. A PNG has its original's pixels while that is there."""
    if (jpeg := stored_picture(store, source_id, index)) is None:
        return None
    if suffix.lower() != ".png":
        return jpeg
    image = _original(store, session.get(Source, source_id)) or Image.open(io.BytesIO(jpeg))
    image.save(buffer := io.BytesIO(), "PNG", compress_level=1, exif=b"")
    return buffer.getvalue()


def _original(store: Store, source: Source | None) -> Image.Image | None:
    with suppress(OSError, UnreadableMediaError):
        if source and (path := original_path(store, source)).is_file():
            return open_upright(path) if sha256_of(path) == source.digest else None
    return None
