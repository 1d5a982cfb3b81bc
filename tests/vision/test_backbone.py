import io

import numpy as np
import pytest
from PIL import Image

from nearplane.vision.arrays import unit_rows
from nearplane.vision.proposals import propose, seed_mask
from tests.support.media import file_bytes


def test_the_nearest_crop_is_of_the_same_photo(backbone, photos):
    paths = sorted(photos.glob("*/00[01].jpg"))
    units = unit_rows(backbone.describe_frames([Image.open(path) for path in paths]))
    nearest = (units @ units.T - 2 * np.eye(len(paths))).argmax(axis=1)
    assert [paths[place].parent for place in nearest] == [path.parent for path in paths]


def test_a_vector_does_not_depend_on_the_batch(backbone, pictures):
    together = backbone.describe_frames(pictures[:4])
    np.testing.assert_array_equal(together[2], backbone.describe_frames([pictures[2]])[0])
    assert backbone.describe_frames([]).shape == (0, 384)


@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_an_unloaded_jpeg_is_decoded_small_to_the_same_effect(backbone, pictures, mode):
    large = file_bytes(pictures[1].convert(mode).resize((2003, 1501)), quality=95)
    unloaded, loaded = Image.open(io.BytesIO(large)), Image.open(io.BytesIO(large)).convert("RGB")
    one, other = unit_rows(backbone.describe_frames([unloaded, loaded]))
    assert unloaded.width < 600
    assert loaded.width == 2003
    assert one @ other > 0.95


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (5, 900), (64, 48)])
@pytest.mark.parametrize("colour", ["black", "white"])
def test_a_blank_picture_of_any_shape_gets_rows_and_a_seed(backbone, vsn, size, colour):
    (frame,) = backbone.encode([Image.new("RGB", size, colour)])
    assert np.isfinite(propose(frame, vsn).vectors).all()
    assert np.isfinite(vsn.importance(frame)).all()
    seed = seed_mask(frame, vsn, size)
    assert seed.shape == size[::-1]
    assert seed.any()
