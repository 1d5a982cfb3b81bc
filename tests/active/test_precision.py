import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from nearplane.active.detections import Truth
from nearplane.active.judgement import JudgedObject, Judgement
from nearplane.active.precision import average_precision


def precision_of(frames, scores, weights=None, row_iou=None):
    """`frames` holds each frame's objects, and `scores` each frame's rows' scores."""
    counts = np.array([len(own) for own in scores])
    judgements = [Judgement(0, frozenset([1]), row_iou=row_iou) for _ in frames]
    truth = Truth(judgements, frames, counts)
    weights = np.ones(len(frames)) if weights is None else np.array(weights)
    return average_precision(truth.detect(np.concatenate(scores)), weights[:, None])[0]


def placed(*iou):
    return JudgedObject(1, iou=np.array(iou))


@given(
    st.lists(st.tuples(st.booleans(), st.integers(-4, 4), st.floats(0.1, 1000)), min_size=1).filter(
        lambda frames: any(positive for positive, _, _ in frames)
    )
)
def test_weighted_frames_with_tied_scores_agree_with_scikit_learn(frames):
    positive, scores, weights = zip(*frames, strict=True)
    ours = precision_of([[JudgedObject(1)] * p for p in positive], np.c_[list(scores)], weights)
    theirs = average_precision_score(positive, scores, sample_weight=weights)
    assert ours == pytest.approx(theirs, abs=1e-3)


def test_an_object_that_no_candidate_matches_is_a_miss():
    frames = [[placed(0.9, 0)], [placed(0.4, 0.1)]]
    assert precision_of(frames, [[2, -1], [1, -1]], row_iou=np.eye(2)) == pytest.approx(0.5)


def test_an_object_is_found_once():
    frames = [[placed(0.6, 0.6)], [placed(0.9, 0)]]
    found = precision_of(frames, [[3, 2], [1, 0]], row_iou=np.eye(2))
    assert found == pytest.approx((1 + 2 / 3) / 2)


def test_of_two_overlapping_candidates_only_the_better_is_a_finding():
    overlapping = np.array([[1, 0.8], [0.8, 1]])
    frames = [[placed(0.6, 0.6)], [placed(0.9, 0.7)]]
    assert precision_of(frames, [[3, 2], [1, 0]], row_iou=overlapping) == pytest.approx(1)


def test_two_objects_in_a_frame_are_both_counted():
    frames = [[placed(1, 0, 0), placed(0, 0, 1)]]
    assert precision_of(frames, [[3, 2, 1]], row_iou=np.eye(3)) == pytest.approx((1 + 2 / 3) / 2)
