import numpy as np
import pytest

from nearplane.simulation.held_out import split
from nearplane.simulation.methods import pool_for
from nearplane.simulation.study import Curve, Plan, Study, savings
from tests.active.scenes import WIDTH, classes, regions


def curve(points):
    return Curve(list(points), [0] * len(points), list(points.values()), 0, 0)


def test_a_saving_is_read_where_random_picks_first_get_as_high():
    random = curve({10: 0.5, 100: 0.6, 10_000: 0.8, 20_000: 0.79})
    early, middle, beyond = savings(curve({10: 0.4, 20: 0.7, 50: 0.9}), random)
    assert (early.times_fewer, middle.random_labels, middle.times_fewer) == (1, 1000, 50)
    assert middle.random_reached_it
    assert (beyond.random_labels, beyond.random_reached_it) == (20_000, False)


def test_held_out_frames_leave_the_pool_with_their_own_rows():
    whole = regions(50)
    pool, held_out = split(whole, seed=0)
    assert sorted([*pool.truth, *held_out.truth]) == list(whole.truth)
    rows = whole.segment.row_vectors.reshape(50, -1, WIDTH)[held_out.segment.frame_ids - 1]
    assert np.array_equal(held_out.segment.row_vectors, rows.reshape(-1, WIDTH))


def test_the_exact_method_returns_the_very_nearest_rows_that_are_left():
    index = pool_for("exact", classes([100, 100]).segment, seed=0).index
    w = np.ones(WIDTH, np.float32)
    order = np.argsort(np.abs(index.scores(w, 0.1)))
    assert set(index.nearest(w, 0.1, k=5, exclude=order[:3])) == set(order[3:8])


@pytest.mark.parametrize("positives", [0, 2])
def test_a_study_repeats_exactly_and_counts_the_audit_apart(positives):
    plan = Plan(budget=80, batch=10, positives=positives, repeats=1, seed=3)
    study = Study(*split(classes([40, *[100] * 10], noise=1.2), seed=0), [1], plan)
    first, second = study.curve_of("hashed"), study.curve_of("hashed")
    assert first.average_precision == second.average_precision
    assert first.average_precision[-1] > 0.9
    assert (first.labels[-1], first.audit_answers[-1]) == (80, pytest.approx(20, abs=2))
