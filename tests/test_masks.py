import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pycocotools import mask as coco_mask

from nearplane import masks
from nearplane.errors import InvalidInputError


def from_runs(runs, height, width):
    rle = coco_mask.frPyObjects({"size": [height, width], "counts": runs}, height, width)
    return {"size": [height, width], "counts": rle["counts"].decode()}


def test_a_known_mask():
    rle = masks.encode(np.array([[0, 1, 1], [0, 0, 1]], bool))
    assert rle == {"size": [2, 3], "counts": "2111"}
    assert masks.area(rle) == 3
    assert masks.bounding_box(rle) == [1, 0, 2, 2]


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12)), st.integers(1, 40))
def test_masks_survive_encoding(small, scale):
    mask = small.repeat(scale, axis=0).repeat(scale, axis=1)
    rle = masks.encode(mask)
    assert np.array_equal(masks.decode(rle), mask)
    if mask.any():
        assert masks.checked(rle, mask.shape[1], mask.shape[0]) == rle


@given(st.text(max_size=12) | st.text("0123456789:;<=>?@AOP`ao", max_size=6))
def test_any_text_is_refused_or_is_a_whole_mask(counts):
    try:
        rle = masks.checked({"size": [2, 3], "counts": counts}, 3, 2)
    except InvalidInputError:
        return
    assert masks.decode(rle).sum() == masks.area(rle) > 0


@pytest.mark.parametrize(
    ("rle", "cause"),
    [
        (from_runs([2, 1, 1], 2, 3), "sum to 4"),
        (from_runs([2, 1, 1, 9], 2, 3), "sum to 13"),
        (from_runs([2, 4], 3, 2), r"size is \[3, 2\]"),
        (from_runs([6], 2, 3), "empty"),
        ({"size": [2, 3], "counts": "7O"}, "negative"),
        ({"size": [2, 3], "counts": "2 1 1 2"}, "not COCO"),
        ({"size": [2, 3], "counts": ""}, "not COCO"),
    ],
)
def test_a_bad_mask_is_refused_with_its_cause(rle, cause):
    with pytest.raises(InvalidInputError, match=cause):
        masks.checked(rle, 3, 2)


def test_runs_of_length_zero_do_not_stretch_the_box():
    rle = masks.checked(from_runs([0, 0, 4, 2], 2, 3), 3, 2)
    assert masks.bounding_box(rle) == [2, 0, 1, 2]


@given(st.lists(st.integers(0, 3), min_size=2, max_size=12).filter(lambda runs: any(runs[1::2])))
def test_runs_of_length_zero_are_dropped(runs):
    given = from_runs(runs, 1, sum(runs))
    assert masks.checked(given, sum(runs), 1) == masks.encode(masks.decode(given))
