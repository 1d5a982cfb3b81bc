"""Each model version's average precision, from the audit or from a fixed test set."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
from cachetools import cached

from nearplane.active.arrays import Flags, Floats
from nearplane.active.audit import MIN_AUDITED_POOL, AuditDraw
from nearplane.active.detections import Truth
from nearplane.active.inclusion import inclusion_probabilities
from nearplane.active.judgement import Judgement
from nearplane.active.model import Model
from nearplane.active.pool import Pool
from nearplane.active.precision import Resampler, draw_luck, precision_by_threshold
from nearplane.active.rescoring import row_scores

MIN_ANSWERS = 10
MIN_POSITIVES = 3
# An audit frame stands for many. Counted whole at its own rank, it would vouch for them all, and
# flatter a weak model. A test set's figure is plain average precision.
_OWN_SHARES = {"audit": 0.25, "test": 1.0}

# One label's estimates (models,), and samples of their lower and upper ends (models, samples).
_Figures = tuple[Floats, ...]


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
    # For the last model, by label id: [threshold, precision, recall], highest threshold first.
    curves: dict[int, list[list[float]]] = field(default_factory=dict)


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

    @cached({}, key=np.ndarray.tobytes)  # Most labels are asked about in the same frames.
    def weigh(asked: Flags) -> Floats:
        counted = list(compress(records, asked))
        return 1 / inclusion_probabilities(pool, models, positions[asked], counted)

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
    positions = pool.positions([judgement.frame_id for judgement in judgements])
    luck = draw_luck(len(judgements))
    figures: dict[int, _Figures] = {}
    curves = {}
    for label_id in sorted(label for label, count in positives.items() if count >= MIN_POSITIVES):
        asked = np.array([label_id in judgement.asked for judgement in judgements])
        if asked.sum() < MIN_ANSWERS:
            continue
        relevant = [judgement for judgement in judgements if label_id in judgement.asked]
        objects = [judgement.positives(label_id, importance_label) for judgement in relevant]
        truth = Truth(relevant, objects, np.diff(pool.starts(positions[asked])))
        weights = weigh(asked)
        resampler = Resampler(weights, luck[np.append(True, asked)], _OWN_SHARES[kind])
        scores = row_scores(pool, [(model, label_id) for model in models], positions[asked])
        by_model = [resampler.figures(truth.detect(own)) for own in scores]
        figures[label_id] = tuple(map(np.array, zip(*by_model, strict=True)))
        if label_id in models[-1].hyperplanes:
            curves[label_id] = precision_by_threshold(truth.detect(scores[-1]), weights)
    if not figures:
        missing = _what_is_missing(kind, len(judgements), max(positives.values(), default=0))
        return Evaluation(
            [Accuracy(None, {}) for _ in models], len(judgements), dict(positives), missing
        )
    return Evaluation(_summarise(figures), len(judgements), dict(positives), None, curves)


def _summarise(figures: dict[int, _Figures]) -> list[Accuracy]:
    means = (np.mean(each, axis=0) for each in zip(*figures.values(), strict=True))
    by_label = {label_id: _estimates(*each) for label_id, each in figures.items()}
    return [
        Accuracy(overall, {label_id: each[place] for label_id, each in by_label.items()})
        for place, overall in enumerate(_estimates(*means))
    ]


def _estimates(points: Floats, lows: Floats, highs: Floats) -> list[Estimate]:
    low = np.minimum(np.quantile(lows, 0.05, axis=1), points)
    high = np.maximum(np.quantile(highs, 0.95, axis=1), points)
    return list(map(Estimate, points.tolist(), low.tolist(), high.tolist(), strict=True))


def _what_is_missing(kind: str, answers: int, positives: int) -> str:
    return (
        f"Accuracy needs {MIN_ANSWERS} {kind} answers for a label, {MIN_POSITIVES} of them "
        f"positive. So far there are {answers}, with {positives} positive."
    )
