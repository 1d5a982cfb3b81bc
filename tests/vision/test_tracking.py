import numpy as np
import pytest
import torch
import transformers

from nearplane.settings import Settings
from nearplane.vision import runners
from nearplane.vision.fields import Box
from nearplane.vision.sam import ZOOM_PX, Sam
from nearplane.vision.tracking import Tracker
from tests.support.scenes import iou, scene

HIDDEN = 3  # The frame without the ball.


@pytest.fixture(scope="module")
def shots():
    """The model's folder, a ball's first mask, and more views than SAM keeps memories of."""
    sam, size = Sam(Settings().segmenter, threads=2), (ZOOM_PX, ZOOM_PX)
    scenes = [scene(size, {} if n == HIDDEN else {"red": (60 + 45 * n, 200, 40)}) for n in range(9)]
    views = [sam.encode(picture, Box(0, 0, *size), ZOOM_PX) for picture, _ in scenes]
    return sam.folder, scenes[0][1]["red"], views


@pytest.fixture(scope="module")
def exact(shots):
    """The later frames' logits, from the library's own tracking of the same encodings."""
    folder, mask, views = shots
    config = transformers.Sam2VideoConfig.from_pretrained(folder)
    config.image_size = config.prompt_encoder_config.image_size = ZOOM_PX
    config.vision_config.backbone_feature_sizes = [[ZOOM_PX // n] * 2 for n in (4, 8, 16)]
    config.memory_attention_rope_feat_sizes = [ZOOM_PX // 16] * 2
    model = transformers.Sam2VideoModel.from_pretrained(folder, config=config)
    session = transformers.Sam2VideoInferenceSession(dtype=torch.float32)
    session.add_mask_inputs(session.obj_id_to_idx(0), 0, torch.tensor(mask)[None, None])
    session.obj_with_new_inputs = [0]
    found = []
    for number, view in enumerate(views):
        cells, fine, middle = (torch.tensor(each).float() for each in view.embedding)
        cells -= model.no_memory_embedding.detach().view(1, -1, 1, 1)
        places = model.vision_encoder.neck.position_encoding(cells.shape, "cpu", cells.dtype)
        *features, places = (x.flatten(2).permute(2, 0, 1) for x in (fine, middle, cells, places))
        session.cache.cache_vision_features(
            number, {"vision_feats": features, "vision_pos_embeds": [places]}
        )
        found.append(model(session, frame_idx=number, frame=torch.zeros(0)).pred_masks[0, 0])
    return np.array(found[1:])


def followed(shots):
    folder, mask, (first, *later) = shots
    return np.array([field.logits for (field,) in Tracker(folder, 2).follow(first, [mask], later)])


def test_the_runner_for_gpus_tracks_as_transformers_does(shots, exact, monkeypatch):
    monkeypatch.setattr(runners, "_gpu", lambda: "cpu")
    np.testing.assert_allclose(followed(shots), exact, atol=0.02)


def test_int8_finds_the_same_masks_and_none_while_the_object_is_hidden(shots, exact):
    masks = followed(shots) > 0
    assert np.flatnonzero(~masks.any(axis=(1, 2))).tolist() == [HIDDEN - 1]
    assert iou(masks, exact > 0) > 0.97
