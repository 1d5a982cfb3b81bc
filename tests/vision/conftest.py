import os

import numpy as np
import pytest
from PIL import Image, ImageDraw
from skimage import data

from nearplane.vision.backbone import Backbone
from nearplane.vision.settings import BackboneSettings
from nearplane.vision.vsn import fit_vsn


@pytest.fixture(scope="session")
def backbone():
    return Backbone(BackboneSettings(region_px=224), threads=os.process_cpu_count())


@pytest.fixture(scope="session")
def pictures(photos):
    """One crop of each photo."""
    return [Image.open(path).convert("RGB") for path in sorted(photos.glob("*/000.jpg"))]


@pytest.fixture(scope="session")
def scenes(photos):
    """Makes `(picture, mask)` pairs: a disc cut from a real photo, near a place on a texture."""
    grounds = [Image.fromarray(texture()).convert("RGB") for texture in (data.brick, data.gravel)]
    things = sorted([*photos.glob("cat/*.jpg"), *photos.glob("cup/*.jpg")])

    def make(count, place, seed=0):
        rng = np.random.default_rng(seed)
        for number in range(count):
            picture, mask = grounds[number % 2].resize((320, 240)), Image.new("L", (320, 240))
            x, y = (place + rng.uniform(-0.13, 0.13, 2)) * picture.size
            ImageDraw.Draw(mask).circle((x, y), 40, fill=255)
            thing = Image.new("RGB", picture.size)
            cut = Image.open(things[rng.integers(len(things))]).resize((110, 82))
            thing.paste(cut, (round(x) - 55, round(y) - 41))
            yield Image.composite(thing, picture, mask), np.asarray(mask) > 0

    return make


@pytest.fixture(scope="session")
def footage(backbone, scenes):
    """`(frame, mask)` pairs with the thing low and to the right, where hands would hold it."""
    pictures, masks = zip(*scenes(20, (0.6, 0.72)), strict=True)
    return list(zip(backbone.encode(pictures), masks, strict=True))


@pytest.fixture(scope="session")
def vsn(footage):
    """Trained on the first 14 frames."""
    return fit_vsn([frame for frame, _ in footage[:14]])
