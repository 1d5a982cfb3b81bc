import numpy as np
import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from skimage import data

from nearplane.errors import InvalidInputError
from nearplane.settings import Settings
from nearplane.vision import runners
from nearplane.vision.clicks import zoom_window
from nearplane.vision.fields import Box, Field
from nearplane.vision.prompts import Click
from nearplane.vision.sam import ZOOM_PX, Sam
from nearplane.vision.settings import BackboneSettings
from nearplane.vision.weights import to_pixels
from tests.support.scenes import iou

MODEL = Settings().segmenter
ON_THE_CUP = Click(290.5, 230.5, True)


def guesses_of(sam):
    view = sam.encode(Image.fromarray(data.coffee()), Box(0, 0, 600, 400), ZOOM_PX)
    return sam.decode(view, [ON_THE_CUP], None, None)


def test_both_runners_give_the_masks_that_transformers_gives(monkeypatch):
    quantised = Sam(MODEL, threads=1)
    config = transformers.Sam2Config.from_pretrained(quantised.folder)
    config.prompt_encoder_config.image_size = ZOOM_PX
    config.vision_config.backbone_feature_sizes = [[ZOOM_PX // n] * 2 for n in (4, 8, 16)]
    model = transformers.Sam2Model.from_pretrained(quantised.folder, config=config)
    pixels = to_pixels(Image.fromarray(data.coffee()).resize((ZOOM_PX, ZOOM_PX)))
    point = torch.tensor(ON_THE_CUP[:2]) / torch.tensor([600, 400]) * ZOOM_PX - 0.5
    with torch.inference_mode():
        exact = model(torch.from_numpy(pixels), point.view(1, 1, 1, 2)).pred_masks[0, 0].numpy()

    monkeypatch.setattr(runners, "_gpu", lambda: "cpu")
    unquantised = [guess.field.logits for guess in guesses_of(Sam(MODEL, threads=1))[1:]]
    np.testing.assert_allclose(unquantised, exact, atol=0.01)
    assert iou(guesses_of(quantised)[1].field.logits > 0, exact[0] > 0) > 0.9


def test_another_kind_of_model_is_refused():
    with pytest.raises(InvalidInputError, match="not a SAM 2 model"):
        Sam(BackboneSettings().model, threads=1)


@st.composite
def boxes_in_frames(draw, longest):
    width, height = draw(st.integers(1, longest)), draw(st.integers(1, longest))
    left, top = draw(st.integers(0, width - 1)), draw(st.integers(0, height - 1))
    right, bottom = draw(st.integers(left + 1, width)), draw(st.integers(top + 1, height))
    return Box(left, top, right, bottom), (width, height)


@given(boxes_in_frames(9000))
def test_a_zoom_holds_the_object_and_stays_in_the_frame(case):
    box, size = case
    window = zoom_window(box, size)
    assert window.joined(box) == window == window.grown(0, Box(0, 0, *size))


@settings(max_examples=60)
@given(boxes_in_frames(250))
def test_a_small_mask_survives_as_a_field_pixel_for_pixel(case):
    (left, top, right, bottom), size = case
    mask = np.zeros(size[::-1], bool)
    mask[top:bottom, left:right] = True
    assert np.array_equal(Field.of_mask(mask).mask(size), mask)
