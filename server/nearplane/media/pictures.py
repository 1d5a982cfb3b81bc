"""The upright JPEG that is kept for each frame.

Browsers get this copy, never the original: every browser shows it the same way up, it carries no
EXIF location, and it stays when the original moves.
"""

import io

from PIL import Image

from nearplane.errors import NotFoundError
from nearplane.media.tables import Frame
from nearplane.store import Store

THUMBNAIL_PX = 384


def save_picture(store: Store, source_id: int, index_in_source: int, jpeg: bytes) -> None:
    store.storage.put(f"pictures/{picture_key(source_id, index_in_source)}", jpeg)


def stored_picture(store: Store, source_id: int, index_in_source: int) -> bytes | None:
    try:
        return store.storage.get(f"pictures/{picture_key(source_id, index_in_source)}")
    except FileNotFoundError:
        return None


def picture_bytes(store: Store, frame: Frame) -> bytes:
    if (jpeg := stored_picture(store, frame.source_id, frame.index_in_source)) is None:
        raise NotFoundError(f"The picture of {frame.name} is missing from the storage")
    return jpeg


def open_picture(store: Store, frame: Frame) -> Image.Image:
    """Not yet decoded, so its reader can decode it in any thread, and no larger than needed."""
    return Image.open(io.BytesIO(picture_bytes(store, frame)), formats=["JPEG"])


def load_picture(store: Store, frame: Frame, longest_px: int) -> Image.Image:
    """The frame's picture, shrunk to fit `longest_px` if it is larger."""
    image = open_picture(store, frame)
    # With a gap of 1, the JPEG decoder itself does most of the shrinking.
    image.thumbnail((longest_px, longest_px), reducing_gap=1.0)
    image.load()
    return image


def picture_key(source_id: int, index_in_source: int) -> str:
    # Known before the frame has a row, so a repeated step overwrites its own file.
    return f"{source_id // 1000}/{index_in_source // 10_000}/{source_id}-{index_in_source}.jpg"
