"""The compiled loops, against pycocotools, zlib and Pillow."""

import io
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from nearplane import masks
from nearplane.exchange.geometry import pasted_mask
from nearplane.exchange.records import Size
from nearplane.exchange.runs import paint
from nearplane.exchange.writers.png_files import png_file

quick = settings(derandomize=True, deadline=None, max_examples=200)
shapes = array_shapes(min_dims=2, max_dims=2, max_side=9)
margins = st.sampled_from([0, 0, 1, 2, 40, 700])


@quick
@given(arrays(bool, shapes), margins, margins, margins, margins)
def test_a_window_and_its_run_lengths_are_the_same_mask(patch, left, top, right, bottom):
    whole = np.pad(patch, ((top, bottom), (left, right)))
    assert pasted_mask(patch, left, top, Size(*whole.shape[::-1])) == masks.encode(whole)
    paint(window := np.zeros(patch.shape, np.uint16), left, top, masks.encode(whole), 7)
    assert window.tolist() == (7 * patch).tolist()


@quick
@given(arrays(bool, shapes), st.integers(-12, 12), st.integers(-12, 12))
def test_a_patch_is_cut_at_the_frame_s_edges(patch, left, top):
    around = np.zeros((40, 40), bool)
    around[top + 12 :, left + 12 :][: patch.shape[0], : patch.shape[1]] = patch
    assert pasted_mask(patch, left, top, Size(5, 4)) == masks.encode(around[12:16, 12:17])


def read_back(window, left, top, size, values):
    file = png_file(window, left, top, size, values)
    Image.open(io.BytesIO(file)).verify()
    zlib.decompress(file[file.index(b"IDAT") + 4 : -16])  # Pillow overlooks a wrong checksum.
    return np.asarray(Image.open(io.BytesIO(file)))


@quick
@given(
    arrays(np.uint16, shapes, elements=st.integers(0, 3)),
    st.lists(st.integers(0, 254) | st.integers(0, 1000), min_size=3, max_size=3),
    *[margins] * 4,
)
def test_a_png_file_holds_its_window(window, values, left, top, right, bottom):
    whole = np.pad(np.array([0, *values])[window], ((top, bottom), (left, right)))
    assert (read_back(window, left, top, Size(*whole.shape[::-1]), [0, *values]) == whole).all()


@pytest.mark.parametrize("value", [200, 300])
def test_runs_of_every_length_are_written(value):
    window = np.tri(600, dtype=np.uint16)
    assert (read_back(window, 0, 0, Size(600, 600), [0, value]) == value * window).all()
