from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from nearplane.active.accuracy import Estimate, evaluate, evaluate_test_set
from nearplane.active.audit import draw_audit, find_reserve, rank_reserve
from nearplane.active.inclusion import inclusion_probabilities
from nearplane.active.pool import Pool
from nearplane.active.stopping import has_stopped_paying
from nearplane.simulation.held_out import Scorer, split
from tests.active.scenes import classes, regions, worked


@pytest.fixture(scope="module")
def project():
    return worked(classes([100, 450, 450], noise=2), batches=6, size=50)


def audit_of(project, audited=None):
    models = [version.model for version in project.versions]
    return evaluate(project.pool, models, audited or project.audited, project.draws)


def drawn(pool, model, count, rng):
    ranking = rank_reserve(pool, model, 1)
    found = draw_audit(pool, ranking, count, np.zeros(len(ranking.weights), bool), rng)
    return np.array([position for position, _ in found]), [draw for _, draw in found]


def test_the_audit_takes_a_fifth_of_the_work_and_never_trains(project):
    assert all(4 * version.audits <= version.labels for version in project.versions)
    assert len(project.draws) >= len(project.answers) // 5 - 1
    assert not {frame_id for frame_id, _ in project.draws} & {*project.model.trained_frames}


def test_the_audit_finds_more_positives_than_a_uniform_sample_would(project):
    evaluation = audit_of(project)
    assert evaluation.positives[1] > 1.5 * 0.1 * evaluation.answers


def test_inclusion_probabilities_match_how_often_frames_are_drawn(project):
    pool, model, rng = project.pool, project.model, np.random.default_rng(0)
    reserve, totals = find_reserve(pool), np.zeros(pool.size)
    for _ in range(300):
        positions, draws = drawn(pool, model, 40, rng)
        totals[positions] += 1 / inclusion_probabilities(pool, [model], positions, draws)
    scores = pool.predict(model.hyperplanes[1], pool.frame_ids[reserve.positions])[0]
    by_score = (totals * reserve.share / 300)[reserve.positions[np.argsort(scores)]]
    assert by_score.all()
    assert [part.mean() for part in np.array_split(by_score, 5)] == pytest.approx([1] * 5, abs=0.1)


# The widths only rule out a vacuous interval. benchmarks/audit.py measures them on real vectors.
@pytest.mark.parametrize(("share", "widest"), [(0.1, 0.3), (0.01, 0.45)])
def test_the_interval_holds_the_true_figure_for_common_and_rare_labels(share, widest):
    sizes = [int(30_000 * share), *[int(3000 * (1 - share))] * 10]
    labelled, held_out = split(classes(sizes, noise=2.2), seed=0)
    model = worked(held_out, batches=4, size=30).model
    whole = Pool.fit([labelled.segment])
    true = Scorer(labelled, 1)([model])[0]
    rng, estimates = np.random.default_rng(0), []
    for run in range(60):
        # Other ids put other frames in the reserve.
        pool = replace(whole, frame_ids=whole.frame_ids + 100_000 * run, _derived={})
        positions, draws = drawn(pool, model, 200, rng)
        audited = [
            replace(labelled.truth[whole.frame_ids[position]], frame_id=pool.frame_ids[position])
            for position in positions
        ]
        numbered = [(each.frame_id, draw) for each, draw in zip(audited, draws, strict=True)]
        estimates.append(evaluate(pool, [model], audited, numbered).models[0].labels[1])
    assert 0.3 < true < 0.95
    assert np.mean([estimate.low <= true <= estimate.high for estimate in estimates]) >= 0.85
    assert np.median([estimate.high - estimate.low for estimate in estimates]) <= widest


def test_a_region_audit_holds_the_true_figure():
    held = []
    for seed in range(40):
        labelled, held_out = split(regions(1200, noise=2), seed)
        project = worked(labelled, batches=5, size=60)
        estimate = audit_of(project).models[-1].overall
        assert estimate.high - estimate.low < 0.3
        held.append(estimate.low < Scorer(held_out, 1)([project.model])[0] < estimate.high)
    assert sum(held) >= 32  # A true 90% interval does worse in 1.5% of such trials.


def test_too_few_audit_answers_give_a_reason_and_no_figure(project):
    evaluation = audit_of(project, project.audited[:5])
    assert [accuracy.overall for accuracy in evaluation.models] == [None] * len(project.versions)
    assert "So far there are 5" in evaluation.missing


def test_a_tiny_pool_spares_no_frame_for_an_audit():
    project = worked(classes([20, 20]), batches=4)
    assert not project.draws
    assert "none to spare" in audit_of(project).missing


def test_an_audit_answer_counts_only_for_the_labels_asked(project):
    other = [replace(judgement, asked=frozenset([2])) for judgement in project.audited]
    assert audit_of(project, other).models[-1].labels == {}


def test_a_fixed_test_set_gives_plain_average_precision(project):
    tested = list(project.labelled.truth.values())[:300]
    scores, _ = project.pool.predict(project.model.hyperplanes[1], range(1, 301))
    true = average_precision_score([each.objects[0].label_id == 1 for each in tested], scores)
    figures = evaluate_test_set(project.pool, [project.model], tested).models[0].labels
    assert figures[1].average_precision == pytest.approx(true, abs=1e-4)


def curve(precisions, width=0.1):
    return [(50 * n, Estimate(p, p - width, p)) for n, p in enumerate(precisions, 1)]


def test_labels_have_stopped_paying_when_the_last_third_gained_nothing():
    level = [0.5, 0.7, 0.8, 0.85, 0.85, 0.853]
    assert has_stopped_paying(curve(level))
    assert not has_stopped_paying(curve([0.5, 0.6, 0.7, 0.75, 0.78, 0.8]))
    assert not has_stopped_paying(curve(level, width=0.5))
    assert not has_stopped_paying(curve([0.9]))
    assert not has_stopped_paying([(100, None)])
