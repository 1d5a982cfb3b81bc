import os

import numpy as np
import pytest
from PIL import Image
from skimage import data

from nearplane.storyboards.originals import movements_at
from nearplane.summary.cues import CUES, frequency_cues, frequency_frames
from nearplane.summary.faces import find_faces
from nearplane.summary.hands import draw_hands, fit_hand_finder
from nearplane.summary.motion import Movement, motion_contrast
from nearplane.summary.regression import fit_regressor
from nearplane.summary.survey import survey_frame
from nearplane.vision.arrays import coverage
from nearplane.vision.backbone import Backbone
from nearplane.vision.candidates import Candidates
from nearplane.vision.settings import BackboneSettings
from nearplane.vision.vsn import Vsn
from tests.support.media import counting_video


@pytest.fixture(scope="module")
def encode():
    backbone = Backbone(BackboneSettings(region_px=224), threads=os.process_cpu_count())
    return lambda picture: backbone.encode([picture])[0]


@pytest.fixture(scope="module")
def hands(photos, encode):
    grounds = [Image.open(photos / name / "001.jpg") for name in ("temple", "flower", "coins")]
    return fit_hand_finder(grounds, encode)


@pytest.mark.parametrize("tone", [(250, 215, 195), (175, 125, 90), (60, 40, 32)])
def test_hands_of_any_tone_are_found_and_a_skin_coloured_table_is_not(hands, encode, tone):
    table = Image.fromarray(data.coffee())
    picture, mask = draw_hands(table, tone, np.random.default_rng(7))
    found = hands.find(encode(picture))
    true = coverage(mask, found.shape[::-1]) > 0.4
    assert (found & true).sum() / (found | true).sum() > 0.5
    assert not hands.find(encode(table)).any()


def test_each_cue_stands_under_its_own_name(hands, encode):
    portrait = Image.fromarray(data.astronaut()).crop((80, 0, 380, 300))
    picture, hand_mask = draw_hands(portrait, (175, 125, 90), np.random.default_rng(1))
    frame = encode(picture)
    vsn = Vsn(len(frame.vector))
    vsn.area.fill_(0.1), vsn.anchor.fill_(0.5)
    survey = survey_frame(frame, vsn, picture, None, hands)
    cues = dict(zip(CUES, survey.cues([survey]).T, strict=True))
    candidates = Candidates.from_bytes(survey.outlines)

    assert np.corrcoef(cues["hand overlap"], candidates.overlaps(hand_mask)[1])[0, 1] > 0.8
    assert np.corrcoef(cues["hand distance"], cues["y"])[0, 1] < -0.7
    assert np.corrcoef(cues["size"], np.log(candidates.masks.mean(axis=(1, 2))))[0, 1] > 0.99
    assert cues["face overlap"].max() > 0.3
    assert np.isnan(cues["motion"]).all()
    assert (cues["match share"] == 1).all()


def test_a_face_is_found_where_it_is():
    ((left, top, right, bottom),) = find_faces(Image.fromarray(data.astronaut()[:300, 80:380]))
    assert left < 0.48 < right < 0.75
    assert top < 0.4 < bottom < 0.65
    assert len(find_faces(Image.fromarray(data.brick()))) == 0


def test_a_thing_that_moves_stands_out_while_the_camera_pans():
    def shot(pan, slide):
        picture = Image.fromarray(data.gravel()).crop((pan, 0, pan + 256, 256))
        picture.paste(Image.fromarray(data.grass()[:64, :64]), (32 + slide, 32))
        return picture

    cover = np.zeros((2, 16, 16), np.float32)
    cover[0, 2:6, 2:6] = cover[1, 10:14, 9:13] = 1
    moving, still = motion_contrast(Movement(shot(0, 0), shot(4, 4), 0.1), cover)
    assert moving > still + 1.5


@pytest.mark.parametrize("name", ["count.mp4", "count.avi"])
def test_each_time_gets_the_movement_that_starts_there(tmp_path, name):
    video = counting_video(tmp_path / name, 1000)
    *found, past_the_end = movements_at(video, [0, 3, 35, 50])
    for time_s, movement in zip([0, 3, 35], found, strict=True):
        bars = np.asarray(movement.first.convert("L"))[24, 4::8] > 127
        assert abs((bars << np.arange(12)).sum() - 25 * time_s) <= 3
        assert 0.05 < movement.apart_s < 0.25
    assert past_the_end is None


def test_frequency_looks_five_minutes_each_way_and_never_at_the_frame_itself():
    others = frequency_frames(np.arange(3600.0), 1000)
    assert len(others) >= 10
    assert 1000 not in others
    assert np.abs(others - 1000).max() <= 300
    assert len(frequency_frames(np.zeros(1), 0)) == 0
    looks = np.eye(3, dtype=np.float32)
    assert frequency_cues(looks, [looks[:2], looks[:1]])[:, 1].tolist() == [1, 0.5, 0]


def regions(count):
    cues = np.random.default_rng(count).uniform(size=(count, 4)).astype(np.float32)
    return cues, np.zeros((count, 2), np.float32)


def test_the_regressor_learns_what_only_a_pair_of_cues_tells():
    cues, looks = regions(20_000)
    cues[:, 0], cues[:, 3] = 0.3, np.nan
    ious = 0.3 + (cues[:, 1] - 0.5) * (cues[:, 2] - 0.5)
    regressor = fit_regressor(cues, looks, ious)
    cues[:, 3] = 100  # It was never measured in training, so it must count for nothing.
    assert np.corrcoef(regressor.predict(cues, looks), ious)[0, 1] > 0.99


def test_one_odd_outline_does_not_overturn_the_vsn():
    cues, looks = regions(16)
    regressor = fit_regressor(cues, looks, 1 - cues[:, 0])
    assert np.corrcoef(regressor.predict(cues, looks), cues[:, 0])[0, 1] > 0.99
