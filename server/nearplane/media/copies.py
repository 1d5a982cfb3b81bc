"""Makes a frame's copy: an upright JPEG with no metadata but its colour profile."""

import io
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from PIL import ExifTags, Image

from nearplane.media.images import check_size, open_upright

# JPEG markers, from ITU-T T.81, table B.1.
_START, _END, _BASELINE, _SCAN = b"\xff\xd8", b"\xff\xd9", b"\xff\xc0", b"\xff\xda"
_DECODING = {_BASELINE, b"\xff\xc4", b"\xff\xdb", b"\xff\xdd"}  # Also tables and restarts.
_PROFILE = b"ICC_PROFILE\0"


@dataclass(frozen=True)
class Copy:
    jpeg: bytes
    width: int
    height: int

    @classmethod
    def of_image(cls, image: Image.Image) -> Self:
        return cls(to_jpeg(image), *image.size)


def copy_of_file(path: Path) -> Copy:
    """Most cameras' JPEGs keep their own pixels, which is exact and several times as fast."""
    with suppress(Exception):  # `open_upright` names the cause, if the file is at fault.
        if copy := _without_metadata(path):
            return copy
    return Copy.of_image(open_upright(path))


def to_jpeg(image: Image.Image, quality: int = 93) -> bytes:
    buffer = io.BytesIO()
    profile = image.info.get("icc_profile")
    # Without `comment`, Pillow copies the original's.
    image.save(buffer, "JPEG", quality=quality, subsampling=0, icc_profile=profile, comment=b"")
    return buffer.getvalue()


def _without_metadata(path: Path) -> Copy | None:
    """None unless the file is an upright baseline JPEG in the usual colour space."""
    with Image.open(path, formats=["JPEG"]) as image:
        size, is_turned = image.size, image.getexif().get(ExifTags.Base.Orientation, 1) != 1
        if is_turned or image.mode != "RGB" or image.info.get("adobe_transform", 1) != 1:
            return None
    check_size(*size)
    original, kept, start = path.read_bytes(), [_START], len(_START)
    while (marker := original[start : start + 2]) != _SCAN:
        if marker[0] != 0xFF:
            return None
        end = start + 2 + int.from_bytes(original[start + 2 : start + 4])
        if marker in _DECODING or original.startswith(_PROFILE, start + 4):
            kept.append(original[start:end])
        start = end
    if not any(segment.startswith(_BASELINE) for segment in kept):
        return None
    # Phones put second pictures and videos, with their locations, after the end.
    jpeg = b"".join([*kept, original[start : original.index(_END, start)], _END])
    with Image.open(io.BytesIO(jpeg), formats=["JPEG"]) as image:
        image.draft("L", (1, 1))  # Decoding it small is enough to find damage.
        image.load()
    return Copy(jpeg, *size)
