import io

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image, ImageCms

from nearplane.errors import UnreadableMediaError
from nearplane.media.copies import copy_of_file
from tests.support.media import STORED_AS, cornered, exif_jpeg, file_bytes, noise, red_pixels


def copied(tmp_path, content):
    (tmp_path / "picture").write_bytes(content)
    return copy_of_file(tmp_path / "picture")


def picture(content):
    return Image.open(io.BytesIO(content))


@pytest.mark.parametrize("options", [{}, {"restart_marker_rows": 1}, {"optimize": True}])
def test_a_plain_jpeg_keeps_its_pixels_and_its_profile(tmp_path, options):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    original = file_bytes(picture(noise(3)), icc_profile=profile, **options)
    kept = picture(copied(tmp_path, original).jpeg)
    assert np.array_equal(np.asarray(kept), np.asarray(picture(original)))
    assert kept.info["icc_profile"] == profile


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"keep_rgb": True}])
def test_a_copy_carries_no_metadata(tmp_path, options):
    exif = Image.Exif()
    exif[0x010E] = "secret place"
    metadata = {"exif": exif, "comment": "secret words", "xmp": b"secret tags"}
    original = file_bytes(cornered(), **metadata, **options) + b"secret video"
    jpeg = copied(tmp_path, original).jpeg
    assert original.count(b"secret") == 4
    assert b"secret" not in jpeg
    assert (red_pixels(picture(jpeg)) == red_pixels(cornered())).mean() > 0.97


@pytest.mark.parametrize("orientation", STORED_AS)
def test_a_copy_is_upright(tmp_path, orientation):
    copy = copied(tmp_path, exif_jpeg(cornered(), orientation))
    assert (copy.width, copy.height) == (60, 40)
    assert np.array_equal(red_pixels(picture(copy.jpeg)), red_pixels(cornered()))


@settings(derandomize=True, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(share=st.floats(0, 0.95))
def test_a_jpeg_cut_off_anywhere_is_refused(tmp_path, share):
    original = noise(1, (320, 240))
    with pytest.raises(UnreadableMediaError):
        copied(tmp_path, original[: int(share * len(original))])
