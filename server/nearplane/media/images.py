"""Decodes an image file into the upright RGB picture that a person sees."""

import importlib.util
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from nearplane.errors import UnreadableMediaError

MAX_PIXELS = 120_000_000
MAX_SIDE = 32_000  # Browsers draw no canvas past 32,767 pixels a side.
_LIMIT = f"the limit is {MAX_PIXELS // 1_000_000} megapixels and {MAX_SIDE:,} pixels a side"

# Pillow also knows formats that start other programs, such as EPS; those are never tried.
_FORMATS = ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF", "PPM", "JPEG2000"]
_READS_HEIC = importlib.util.find_spec("pillow_heif") is not None
if _READS_HEIC:
    import pillow_heif

    pillow_heif.register_heif_opener()
    _FORMATS.append("HEIF")

# MAX_PIXELS is checked below, with a message of our own.
warnings.simplefilter("ignore", Image.DecompressionBombWarning)


def open_upright(path: Path) -> Image.Image:
    """The file's first picture, turned as its EXIF orientation says, as 8-bit RGB."""
    try:
        with Image.open(path, formats=_FORMATS) as image:
            check_size(*image.size)
            image.load()
            return _to_rgb(ImageOps.exif_transpose(image))
    except UnreadableMediaError:
        raise
    except Image.DecompressionBombError:  # Pillow's own message names a higher limit than ours.
        raise UnreadableMediaError(f"The picture has too many pixels; {_LIMIT}") from None
    except UnidentifiedImageError:
        raise UnreadableMediaError(_why_unidentified(path)) from None
    except Exception as error:  # Decoders raise nearly any type on a damaged file.
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise UnreadableMediaError(f"The image cannot be read: {cause}") from error


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise UnreadableMediaError(f"The picture is {width} x {height} pixels; {_LIMIT}")


def _why_unidentified(path: Path) -> str:
    if path.stat().st_size == 0:
        return "The file is empty"
    if path.suffix.lower() in {".heic", ".heif"} and not _READS_HEIC:
        return "HEIC needs the pillow-heif package: install nearplane's `heic` extra"
    return "The file is not an image in a known format, or its header is damaged"


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.mode == "F" or image.mode.startswith("I"):
        # Pillow would clip deep pixels at 255. Sensors seldom fill their range, so stretch it.
        values = np.nan_to_num(np.asarray(image, dtype=np.float32))
        low = min(float(values.min()), 0.0)
        span = float(values.max()) - low or 1.0
        image = Image.fromarray(((values - low) * (255 / span)).round().astype(np.uint8))
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    if image.mode == "RGB":
        return image
    converted = image.convert("RGB")
    converted.info.pop("icc_profile", None)  # It described the old colour space.
    return converted
