from collections import Counter
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nearplane.active.audit import find_reserve
from nearplane.active.effort import share_effort
from nearplane.active.model import Hyperplane, Model
from nearplane.active.selection import BatchRequest, choose_batch
from nearplane.active.training import Trainer
from nearplane.simulation.held_out import Scorer, split
from nearplane.simulation.methods import choose_at_random
from tests.active.scenes import (
    ROWS,
    WIDTH,
    answer,
    blobs,
    classes,
    pool_of,
    project_of,
    regions,
    worked,
)


def batch(pool, model, size, **request):
    request = BatchRequest(size, request.pop("label_ids", [1]), **request)
    return choose_batch(pool, model, request, np.random.default_rng(0))


def frame_ids(picks):
    return np.array([pick.frame_id for pick in picks])


@cache
def begun(unit):
    return worked(classes([30, 90]) if unit == "frame" else regions(120), batches=1)


@given(
    unit=st.sampled_from(["frame", "region"]),
    has_model=st.booleans(),
    size=st.integers(1, 130),
    closed=st.integers(0, 120),
    served=st.integers(0, 500),
)
def test_a_batch_is_full_and_holds_only_available_frames(unit, has_model, size, closed, served):
    project = begun(unit)
    unavailable = np.random.default_rng(closed).permutation(project.pool.frame_ids)[:closed]
    picks = batch(
        project.pool,
        project.model if has_model else None,
        size,
        unavailable=unavailable,
        answered=unavailable[::2],
        leased=unavailable[1::2],
        served=served,
    )
    assert len(picks) == len({*frame_ids(picks)} - {*unavailable}) == min(size, 120 - closed)
    assert sum(bool(pick.draw) for pick in picks) <= (served + size) // 5


@pytest.mark.parametrize("count", [1, 2, 7, 60])
def test_a_pool_of_identical_frames_is_labelled_to_the_end(count):
    labelled = classes([1, count - 1])
    labelled.segment.frame_vectors[:] = 1
    project = project_of(labelled)
    while project.label_batch(4):
        pass
    assert len(project.answers) == count


def test_batches_cover_the_pool_with_no_answers_and_then_only_negatives():
    vectors, blob = blobs([600, 600, *[30] * 18], noise=0.4)
    pool = pool_of(vectors)
    first = frame_ids(batch(pool, None, 15))
    trainer = Trainer(pool)
    trainer.update(answer(frame_id) for frame_id in first.tolist())
    model = trainer.train()
    second = frame_ids(batch(pool, model, 15, unavailable=first, answered=first))
    assert not model.hyperplanes
    assert len(set(blob[first - 1])) >= 14
    assert len(set(blob[np.append(first, second) - 1])) == 20  # Random picks reach about 7.


def crowded_boundary():
    """The last 100 frames are near-identical, and lie on the model's boundary."""
    vectors, _ = blobs([300] * 4, noise=1)
    twins = vectors[0] + 0.02 * np.random.default_rng(1).normal(size=(100, WIDTH))
    pool = pool_of(np.vstack([vectors[1:], twins]).astype(np.float32))
    w = np.random.default_rng(2).normal(size=WIDTH).astype(np.float32)
    plane = Hyperplane(w, -float(pool.as_row(vectors[0]) @ w))
    model = Model({1: plane}, pool.centre, np.arange(1, 11), np.empty(0, int))
    return pool, model, set(pool.frame_ids[-100:].tolist())


@pytest.mark.parametrize("size", [10, 32, 100])
def test_a_batch_holds_one_of_100_near_identical_frames_on_the_boundary(size):
    pool, model, twins = crowded_boundary()
    picks = batch(pool, model, size)
    assert len(picks) == size
    assert len(twins.intersection(frame_ids(picks))) == 1


@pytest.mark.parametrize("state", ["leased", "answered"])
def test_a_frame_that_the_model_has_yet_to_learn_keeps_its_twins_out(state):
    pool, model, twins = crowded_boundary()
    out = [min(twins)]
    picks = batch(pool, model, 20, unavailable=out, **{state: out})
    assert not twins.intersection(frame_ids(picks))


def test_picks_lie_near_the_boundary_and_outside_the_reserve():
    project = worked(classes([500] * 4, noise=2), batches=5)
    pool, answered = project.pool, list(project.answers)
    picks = batch(pool, project.model, 10, unavailable=answered, audits_served=99)
    distances = np.abs(pool.predict(project.model.hyperplanes[1], pool.frame_ids)[0])
    margins = [pick.margin for pick in picks]
    assert margins == pytest.approx(distances[frame_ids(picks) - 1], abs=1e-4)
    assert max(margins) < np.quantile(distances, 0.1)
    assert not np.isin(frame_ids(picks) - 1, find_reserve(pool).positions).any()


def test_active_picks_teach_a_rare_label_far_sooner_than_random_ones():
    labelled, held_out = split(classes([60, *[100] * 40], noise=1.6), seed=0)
    active, random = worked(labelled, batches=10), project_of(labelled)
    random.select = choose_at_random
    random.start_from_examples(1, 2)
    random.label_batch(3 * len(active.answers))
    by_margin, by_chance = Scorer(held_out, 1)([active.model, random.model])
    assert by_margin > by_chance + 0.1


def test_a_region_batch_spreads_over_the_kinds_of_object():
    labelled = regions(400)
    looks, kind = blobs([200, *[20] * 10])
    labelled.segment.row_vectors[:] += np.repeat(looks - 3, ROWS, axis=0)
    picks = worked(labelled, batches=0).label_batch(10)
    assert len(set(kind[frame_ids(picks) - 1])) >= 7  # Random picks reach about 5.


def planes_with(positives):
    return {
        label_id: Hyperplane(np.ones(1), 0.0, count) for label_id, count in enumerate(positives)
    }


@given(sizes=st.lists(st.integers(1, 40), min_size=1, max_size=20), unlearnt=st.integers(0, 5))
def test_effort_is_shared_the_same_whatever_the_batch_sizes(sizes, unlearnt):
    planes, turns, served, audits = planes_with([1, 4, 50]), Counter(), 0, 0
    for size in sizes:
        effort = share_effort(range(served, served + size), audits, planes, unlearnt)
        turns += effort.margin_picks
        served, audits = served + size, audits + effort.audit_draws
        assert audits <= served // 5
    whole = share_effort(range(served), 0, planes, unlearnt)
    assert (turns, audits) == (whole.margin_picks, whole.audit_draws)


def test_a_label_with_few_positives_gets_more_turns():
    turns = share_effort(range(1000), 0, planes_with([1, 100]), 0).margin_picks
    assert turns[0] / turns[1] == pytest.approx(10, rel=0.1)


def test_a_thousand_labels_all_get_a_model_and_a_turn():
    labelled = classes([6] * 1000, noise=0.5)
    project = project_of(labelled, labelled.label_names)
    one_each = {truth.objects[0].label_id: truth.frame_id for truth in labelled.truth.values()}
    project.start_from(one_each.values())
    assert len(project.model.hyperplanes) == 1000
    picks = batch(project.pool, project.model, 100, label_ids=one_each)
    assert len({pick.label_id for pick in picks}) > 75
    assert len(share_effort(range(4000), 0, project.model.hyperplanes, 0).margin_picks) == 1000
