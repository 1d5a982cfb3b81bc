from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import LinearSVC

from nearplane.active import svm
from nearplane.active.examples import ExampleTable, frame_examples
from nearplane.active.judgement import JudgedObject, Judgement
from nearplane.active.pool import Pool
from nearplane.active.svm import Problem, fit_svm
from nearplane.active.training import Trainer
from nearplane.simulation.held_out import Scorer, split
from tests.active.scenes import (
    WIDTH,
    answer,
    blobs,
    classes,
    pool_of,
    project_of,
    regions,
    worked,
)


@pytest.fixture
def trainer():
    """Frames 1 and 2 are twins. So are 3 and 4."""
    vectors, _ = blobs([1] * 20)
    vectors[[1, 3]] = vectors[[0, 2]] + 0.01
    return Trainer(pool_of(vectors))


def test_a_label_needs_a_positive_and_a_negative(trainer):
    trainer.update([answer(5, [1, 2], asked=[1, 2, 3]), answer(6, [2], asked=[1, 2, 3])])
    assert list(trainer.train().hyperplanes) == [1]


def test_an_answer_says_nothing_of_labels_that_were_not_asked(trainer):
    trainer.update([answer(5, [1], asked=[1]), answer(6, asked=[2])])
    assert not trainer.train().hyperplanes


def test_a_correction_replaces_the_earlier_answer(trainer):
    trainer.update([answer(5, [1]), answer(6)])
    before = trainer.train()
    trainer.update([answer(5), answer(6, [1])])
    assert trainer.train(before).hyperplanes[1].w @ before.hyperplanes[1].w < 0
    trainer.remove([6])
    assert not trainer.train(before).hyperplanes


@pytest.mark.parametrize("role", ["audit", "test"])
def test_measuring_frames_and_their_twins_never_train_whichever_comes_first(trainer, role):
    trainer.update([answer(1, [1]), answer(3, [1], role=role), answer(5, [1]), answer(6)])
    trainer.update([answer(2, [1], role=role), answer(4, [1])])
    model = trainer.train()
    assert (model.trained_frames.tolist(), model.held_out.tolist()) == ([5, 6], [1, 4])
    trainer.remove([2])
    assert trainer.train().trained_frames.tolist() == [1, 5, 6]


def test_only_the_labels_that_an_answer_moves_are_retrained():
    labelled = classes([40] * 10, noise=0.3)
    project = project_of(labelled, labelled.label_names)
    project.start_from(range(1, 200))
    before = project.model.hyperplanes
    project.start_from(labelled.holding(3)[-1:])
    moved = {key for key, plane in project.model.hyperplanes.items() if plane is not before[key]}
    assert 3 in moved
    assert len(moved) < 5


def problem_of(vectors, weights):
    pool = pool_of(vectors)
    frames = [frame_examples(pool, answer(n + 1), range(n, n + 1), None) for n in range(pool.size)]
    return pool.as_row(vectors), Problem(ExampleTable(pool, frames), weights, centre_weight=1e-9)


def test_leaving_far_negatives_out_gives_the_whole_problems_svm():
    vectors, blob = blobs([60, *[200] * 10], noise=1.5)
    rows, problem = problem_of(vectors, np.where(blob == 0, 4.0, -1.0))
    whole = LinearSVC(C=0.5).fit(rows, blob == 0, sample_weight=np.abs(problem.weights))
    assert fit_svm(problem, 0.5, None).scores == pytest.approx(
        whole.decision_function(rows), abs=0.05
    )


@pytest.mark.parametrize("noise", [0.3, 1.5, 4])
@pytest.mark.parametrize("earlier", ["none", "near", "opposite"])
def test_too_many_examples_to_hold_give_the_same_svm(monkeypatch, noise, earlier):
    vectors, blob = blobs([300, *[600] * 7], noise=noise)
    problem = replace(problem_of(vectors, np.where(blob == 0, 4.0, -1.0))[1], centre_weight=8)
    whole = fit_svm(problem, 2, None).scores
    monkeypatch.setattr(svm, "MAX_HELD_ROWS", 100)
    start = {"none": None, "near": whole + 0.2, "opposite": -whole}[earlier]
    assert fit_svm(problem, 2, start).scores == pytest.approx(whole, abs=0.05)


def test_noisy_answers_get_more_regularisation_than_clean_ones():
    vectors, blob = blobs([200, 200], noise=1)
    chance = np.random.default_rng(0).random(400)

    def tuned_c(wrong_share):
        trainer, model = Trainer(pool_of(vectors)), None
        present = (blob == 0) ^ (chance < wrong_share)
        for start in range(0, 400, 20):
            trainer.update(answer(n + 1, [1] * int(present[n])) for n in range(start, start + 20))
            model = trainer.train(model)
        return model.hyperplanes[1].c

    assert tuned_c(0.35) < tuned_c(0)


def targets_of(objects, label_id=1, importance_label=None):
    """The targets of a frame's first four candidates, then those of its drawn objects."""
    pool = Pool.fit([regions(3).segment])
    judgement = Judgement(1, frozenset([1, 2]), tuple(objects))
    examples = frame_examples(pool, judgement, range(4), importance_label)
    return ExampleTable(pool, [examples]).targets(label_id).tolist()


def drawn(label_id=1, importance=None):
    """Its candidates: a match, a partial overlap, a small part of it, and one clear of it."""
    iou, inside = np.array([0.8, 0.3, 0.05, 0]), np.array([0.9, 0.4, 1, 0])
    return JudgedObject(label_id, importance, np.ones(WIDTH), iou, inside)


def test_a_mask_makes_matches_positive_and_its_parts_and_candidates_clear_of_it_negative():
    assert targets_of([drawn()]) == [1, 0, -0.25, -1, 1]


def test_importance_weights_a_positive():
    assert targets_of([drawn(importance=3)])[0] > 1 > targets_of([drawn(importance=0)])[0] > 0


def test_importance_0_is_a_negative_for_the_label_important():
    assert targets_of([drawn(importance=0)], importance_label=1) == [-1] * 5


def test_drawn_masks_count_for_less_as_they_add_up():
    assert sum(targets_of([drawn()] * 80)[4:]) == pytest.approx(sum(targets_of([drawn()] * 20)[4:]))


def test_a_region_project_learns_to_detect_its_object():
    labelled, held_out = split(regions(300), seed=0)
    assert Scorer(held_out, 1)([worked(labelled, batches=3).model])[0] > 0.95


def test_a_strip_of_tracked_frames_weighs_as_one_frame():
    vectors, _ = blobs([1] * 8)
    pool = pool_of(vectors)
    strip = [replace(answer(number, [1]), is_tracked=True) for number in range(2, 8)]
    frames = [
        frame_examples(pool, each, range(each.frame_id - 1, each.frame_id), None)
        for each in (answer(1, [1]), *strip, answer(8))
    ]
    first, *tracked, last = ExampleTable(pool, frames).targets(1)
    assert first == pytest.approx(sum(tracked)) == -last
