from dataclasses import replace

import numpy as np
import pytest

from nearplane.active.model import Hyperplane, Model
from nearplane.active.pool import Pool
from nearplane.active.rescoring import row_scores
from nearplane.active.segment import Segment
from nearplane.errors import InvalidInputError, NotFoundError
from tests.active.scenes import ROWS, WIDTH, blobs, classes, pool_of, regions, worked

PLANE = Hyperplane(np.linspace(-1, 1, WIDTH, dtype=np.float32), 0.25)
both_units = pytest.mark.parametrize(
    "labelled", [classes([30, 30]), regions(60)], ids=["frame", "region"]
)


def expected_scores(segment, centre):
    centred = segment.row_vectors - centre
    scores = centred @ PLANE.w / np.linalg.norm(centred, axis=1) + PLANE.b
    return scores.reshape(len(segment.frame_ids), -1)


@both_units
def test_a_frame_scores_as_its_best_centred_unit_row(labelled):
    segment = labelled.segment
    expected = expected_scores(segment, segment.row_vectors.mean(axis=0))
    scores, rows = Pool.fit([segment]).predict(PLANE, segment.frame_ids)
    assert scores == pytest.approx(expected.max(axis=1), abs=0.01)
    assert rows.tolist() == expected.argmax(axis=1).tolist()


@both_units
def test_frames_appended_to_a_loaded_pool_are_found_by_id(labelled, tmp_path):
    later, first = labelled.subset(np.arange(20)), labelled.subset(np.arange(20, 60))
    Pool.fit([first.segment]).save(tmp_path / "pool")
    later.segment.save(tmp_path / "segment")
    pool = Pool.load(tmp_path / "pool")
    pool.append(Segment.load(tmp_path / "segment"))
    expected = expected_scores(labelled.segment, first.segment.row_vectors.mean(axis=0))
    scores, _ = pool.predict(PLANE, labelled.segment.frame_ids)
    assert scores == pytest.approx(expected.max(axis=1), abs=0.01)


@both_units
def test_a_pool_gives_its_raw_vectors_back_also_those_appended(labelled, tmp_path):
    first, *later = (labelled.subset(part).segment for part in np.split(np.arange(60), 3))
    pool, places = Pool.fit([first]), np.array([59, 0, 20, 19, 40])
    for segment in later:
        pool.append(segment)
    looks = pool.looks(places) + pool.frame_centre
    assert looks == pytest.approx(labelled.segment.frame_vectors[places], abs=0.02)
    pool.save(tmp_path)
    raw = Pool.load(tmp_path).raw_segment()
    assert raw.row_vectors == pytest.approx(labelled.segment.row_vectors, abs=0.02)
    assert raw.frame_vectors == pytest.approx(labelled.segment.frame_vectors, abs=0.02)


def test_a_model_scores_the_same_on_a_later_generation():
    vectors, _ = blobs([40, 40])
    early, late = pool_of(vectors), pool_of(np.vstack([vectors, vectors + 2]))
    model = Model({1: PLANE}, early.centre, np.empty(0, int), np.empty(0, int))
    current = replace(model, centre=late.centre)
    scores = row_scores(late, [(model, 1), (current, 1), (model, 2)], np.arange(80))
    assert scores[0] == pytest.approx(early.predict(PLANE, early.frame_ids)[0], abs=0.02)
    assert scores[1] == pytest.approx(late.predict(PLANE, early.frame_ids)[0], abs=0.02)
    assert not scores[2].any()


def test_a_model_survives_storage():
    model = worked(classes([50, 150]), batches=3).model
    stored = Model.from_bytes(model.to_bytes())
    np.testing.assert_equal(vars(stored.hyperplanes[1]), vars(model.hyperplanes[1]))
    np.testing.assert_equal(stored.trained_frames, model.trained_frames)


def test_a_frame_cannot_join_twice():
    segment = classes([5]).segment
    pool = Pool.fit([segment])
    with pytest.raises(InvalidInputError, match="twice"):
        Pool.fit([segment, segment])
    with pytest.raises(InvalidInputError, match="twice"):
        pool.append(segment)
    assert pool.size == pool.index.size == 5


def test_an_unknown_frame_is_named():
    with pytest.raises(NotFoundError, match="Frame 99"):
        pool_of(blobs([5])[0]).positions([1, 99])


def test_row_counts_must_match_the_rows():
    with pytest.raises(InvalidInputError, match="add up"):
        replace(regions(3).segment, row_counts=np.full(3, ROWS - 1))
