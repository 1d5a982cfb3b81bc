"""Each model version's average precision, from the audit or from a fixed test set."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from nearplane.active.arrays import Flags, Floats
from nearplane.active.audit import MIN_AUDITED_POOL, AuditDraw
from nearplane.active.detections import Truth
from nearplane.active.inclusion import draw_chances, inclusion_probabilities
from nearplane.active.judgement import Judgement
from nearplane.active.model import Model
from nearplane.active.pool import Pool
from nearplane.active.precision import average_precision, plausible_precisions

MIN_ANSWERS = 10
MIN_POSITIVES = 3
_SAMPLES = 400


@dataclass(frozen=True)
class Estimate:
    average_precision: float
    low: float  # The ends of a 90% interval.
    high: float


@dataclass(frozen=True)
class Accuracy:
    overall: Estimate | None  # The mean over the labels below.
    labels: dict[int, Estimate]  # Those with enough answers and positives.


@dataclass(frozen=True)
class Evaluation:
    models: list[Accuracy]  # In the order given.
    answers: int
    positives: dict[int, int]  # Positive frames, by label id.
    missing: str | None  # Why there is no figure yet, in a sentence.


def evaluate(
    pool: Pool,
    models: Sequence[Model],
    audited: Sequence[Judgement],
    draws: Sequence[tuple[int, AuditDraw]],
    importance_label: int | None = None,
) -> Evaluation:
    """Scores every version on today's audit. `draws` holds all, in order, answered or not."""
    if pool.size < MIN_AUDITED_POOL:
        missing = f"A pool of under {MIN_AUDITED_POOL} frames has none to spare for an audit."
        return Evaluation([Accuracy(None, {}) for _ in models], 0, {}, missing)
    by_frame = {judgement.frame_id: judgement for judgement in audited}
    # A draw with no answer tells nothing, so it counts as never made.
    last = {frame_id: number for number, (frame_id, _) in enumerate(draws) if frame_id in by_frame}
    answered = [draws[number] for number in sorted(last.values())]
    judgements = [by_frame[frame_id] for frame_id, _ in answered]
    records = [draw for _, draw in answered]
    positions = pool.positions([frame_id for frame_id, _ in answered])
    chances = draw_chances(pool, models, positions, records)

    def weigh(asked: Flags) -> Floats:
        return 1 / inclusion_probabilities(chances[:, asked], records, asked)

    return _evaluate(pool, models, judgements, weigh, importance_label, "audit")


def evaluate_test_set(
    pool: Pool,
    models: Sequence[Model],
    tested: Sequence[Judgement],
    importance_label: int | None = None,
) -> Evaluation:
    """Scores every version on frames that a team has set aside, all of equal weight."""
    return _evaluate(
        pool, models, tested, lambda asked: np.ones(asked.sum()), importance_label, "test"
    )


def _evaluate(
    pool: Pool,
    models: Sequence[Model],
    judgements: Sequence[Judgement],
    weigh: Callable[[Flags], Floats],
    importance_label: int | None,
    kind: str,
) -> Evaluation:
    positives = Counter(
        label_id
        for judgement in judgements
        for label_id in judgement.asked
        & {each.label_id for each in judgement.objects if each.is_positive(importance_label)}
    )
    rows = pool.rows(pool.positions([judgement.frame_id for judgement in judgements]))
    luck = np.random.default_rng(0).exponential(size=(_SAMPLES, len(judgements) + 2))
    figures: list[dict[int, tuple[float, Floats, Floats]]] = [{} for _ in models]
    for label_id in sorted(label for label, count in positives.items() if count >= MIN_POSITIVES):
        asked = np.array([label_id in judgement.asked for judgement in judgements])
        if asked.sum() < MIN_ANSWERS:
            continue
        relevant = [judgement for judgement in judgements if label_id in judgement.asked]
        objects = [judgement.positives(label_id, importance_label) for judgement in relevant]
        truth = Truth(relevant, objects, rows.starts[:-1][asked], np.diff(rows.starts)[asked])
        weights, own_luck = weigh(asked), luck[:, np.append([True, True], asked)]
        for model, by_label in zip(models, figures, strict=True):
            scores: Floats = np.zeros(len(rows.units))  # Before it is learnt, a label is at chance.
            if label_id in model.hyperplanes:
                scores = rows.scores([model.hyperplanes[label_id]], model.centre)[0]
            found = truth.detect(scores)
            point = float(average_precision(found, weights[None])[0])
            by_label[label_id] = (point, *plausible_precisions(found, weights, own_luck))
    accuracies = [_summarise(by_label) for by_label in figures]
    missing = None
    if not any(figures):
        missing = _what_is_missing(kind, len(judgements), max(positives.values(), default=0))
    return Evaluation(accuracies, len(judgements), dict(positives), missing)


def _summarise(by_label: dict[int, tuple[float, Floats, Floats]]) -> Accuracy:
    if not by_label:
        return Accuracy(None, {})
    points, lows, highs = zip(*by_label.values(), strict=True)
    overall = _estimate(float(np.mean(points)), np.mean(lows, axis=0), np.mean(highs, axis=0))
    return Accuracy(overall, {label_id: _estimate(*each) for label_id, each in by_label.items()})


def _estimate(point: float, lows: Floats, highs: Floats) -> Estimate:
    low, high = float(np.quantile(lows, 0.05)), float(np.quantile(highs, 0.95))
    point = min(point, 1.0)
    return Estimate(point, min(low, point), min(max(high, point), 1.0))


def _what_is_missing(kind: str, answers: int, positives: int) -> str:
    return (
        f"Accuracy needs {MIN_ANSWERS} {kind} answers for a label, {MIN_POSITIVES} of them "
        f"positive. So far there are {answers}, with {positives} positive."
    )
