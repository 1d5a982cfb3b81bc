import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from nearplane.errors import UnreadableMediaError
from nearplane.media.discovery import IGNORE_MARKER, find_media
from nearplane.media.images import open_upright
from tests.support.media import STORED_AS, cornered, exif_jpeg, file_bytes, noise, red_pixels


def opened(tmp_path, content):
    (tmp_path / "picture").write_bytes(content)
    return open_upright(tmp_path / "picture")


@pytest.mark.parametrize("orientation", STORED_AS)
def test_every_exif_orientation_comes_out_upright(tmp_path, orientation):
    image = opened(tmp_path, exif_jpeg(cornered(), orientation))
    assert np.array_equal(red_pixels(image), red_pixels(cornered()))


@pytest.mark.parametrize(
    ("format", "mode"),
    [
        ("JPEG", "CMYK"),
        ("PNG", "P"),
        ("PNG", "RGBA"),
        ("WEBP", "RGB"),
        ("AVIF", "RGB"),
        ("HEIF", "RGB"),
        ("TIFF", "RGB"),
        ("BMP", "RGB"),
        ("GIF", "P"),
    ],
)
def test_the_usual_formats_keep_their_colours(tmp_path, format, mode):
    image = opened(tmp_path, file_bytes(cornered().convert(mode), format))
    assert (image.mode, image.size) == ("RGB", (60, 40))
    assert (red_pixels(image) == red_pixels(cornered())).mean() > 0.97


def test_deep_pixels_are_scaled_not_clipped(tmp_path):
    ramp = Image.fromarray(np.array([[0, 1000, 2000, 4000]], np.uint16))
    image = opened(tmp_path, file_bytes(ramp, "PNG"))
    assert np.asarray(image)[0, :, 0].tolist() == [0, 64, 128, 255]


def test_what_is_transparent_is_white(tmp_path):
    image = opened(tmp_path, file_bytes(Image.new("RGBA", (4, 4), (0, 0, 0, 0)), "PNG"))
    assert image.getpixel((0, 0)) == (255, 255, 255)


def png_claiming(width, height):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    real = noise(0, format="PNG")
    return real[:12] + header + struct.pack(">I", zlib.crc32(header)) + real[33:]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"just words", "not an image"),
        (noise(1, (640, 480))[:3000], "truncated"),
        (png_claiming(12_000, 12_000), "limit"),
        (png_claiming(100_000, 100_000), "limit"),
    ],
    ids=["empty", "text", "truncated", "large", "huge"],
)
def test_a_bad_file_names_its_cause(tmp_path, content, cause):
    with pytest.raises(UnreadableMediaError, match=cause):
        opened(tmp_path, content)


def test_discovery_passes_over_strays_loops_and_data_folders(tmp_path):
    names = ["B.JPG", "a/x.mov", "a/._x.mov", "notes.txt", "__MACOSX/y.jpg", "data/z.jpg"]
    for name in [*names, f"data/{IGNORE_MARKER}"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a/up").symlink_to(tmp_path)
    found = [(file.name, file.kind) for file in find_media(tmp_path)]
    assert found == [("B.JPG", "image"), ("a/x.mov", "video")]
