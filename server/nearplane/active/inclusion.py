"""How likely each audited frame was to be audited at all, over all the draws together."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from nearplane.active.arrays import Floats, Ints
from nearplane.active.audit import AuditDraw, find_reserve, rank_weights
from nearplane.active.model import Model
from nearplane.active.pool import Pool
from nearplane.active.rescoring import frame_scores

_SCORED_TOGETHER = 128
_DRAWS_TOGETHER = 64  # All of them at once would take memory by the square of their number.


def inclusion_probabilities(
    pool: Pool, models: Sequence[Model], positions: Ints, draws: Sequence[AuditDraw]
) -> Floats:
    """Each frame's probability of being in the reserve and given by one of the draws.

    Draw i gave the frame at `positions[i]`.
    """
    shares = np.array([draw.details["reserve_share"] for draw in draws])
    # A frame that leaves the shrinking reserve has had only the draws until then.
    leaving = shares - np.append(shares[1:], 0)
    ends, own = np.flatnonzero(leaving), np.arange(len(draws))
    stages = np.searchsorted(ends, own)
    totals = np.zeros((len(ends), len(draws)))
    totals[stages, own] = [draw.probability for draw in draws]
    for numbers, chances in _chances(pool, models, positions, draws):
        chances[np.arange(len(numbers)), numbers] = 0
        for stage in np.unique(stages[numbers]):
            totals[stage] += chances[stages[numbers] == stage].sum(axis=0)
    probabilities: Floats = leaving[ends] @ -np.expm1(-np.cumsum(totals, axis=0))
    return probabilities


def _chances(
    pool: Pool, models: Sequence[Model], positions: Ints, draws: Sequence[AuditDraw]
) -> Iterator[tuple[list[int], Floats]]:
    """Some draws' numbers, and each frame's chance in them had it still been open.

    Versions are thinned, so the kept one that is nearest in age stands in for the one that made a
    draw.
    """
    reserve = pool.derived(find_reserve)
    grouped = list(_draws_by_classifier(models, draws).items())
    for start in range(0, len(grouped), _SCORED_TOGETHER):
        keys, groups = zip(*grouped[start : start + _SCORED_TOGETHER], strict=True)
        classifiers = [(model, label_id) for model, label_id, _ in keys]
        own = frame_scores(pool, classifiers, positions)
        others = frame_scores(pool, classifiers, reserve.positions)
        for place, ((_, _, pool_size), group) in enumerate(zip(keys, groups, strict=True)):
            count = max(1, int(np.searchsorted(reserve.positions, pool_size)))
            # The margin keeps a frame from outranking itself by a rounding error.
            ranks = count - np.searchsorted(np.sort(others[place, :count]), own[place] + 1e-5)
            for first in range(0, len(group), _DRAWS_TOGETHER):
                numbers = group[first : first + _DRAWS_TOGETHER]
                shares, flats, open_weights = (
                    np.array([[draws[number].details[key]] for number in numbers])
                    for key in ("reserve_share", "flat_ranks", "open_weight")
                )
                thinning = shares / reserve.share  # The share falls once the pool is large.
                weights = rank_weights(ranks * thinning, count * thinning, flats)
                yield numbers, weights / open_weights * (positions < pool_size)


def _draws_by_classifier(
    models: Sequence[Model], draws: Sequence[AuditDraw]
) -> dict[tuple[Model, int, int], list[int]]:
    """The numbers of the draws, by their model, their label and the pool's size at the time."""

    @cache
    def nearest(label_id: int, age: int) -> Model | None:
        knowing = (model for model in models if label_id in model.hyperplanes)
        return min(knowing, key=lambda model: abs(len(model.trained_frames) - age), default=None)

    grouped = defaultdict(list)
    for number, draw in enumerate(draws):
        label_id = draw.details["label_id"]
        if model := nearest(label_id, draw.details["trained_on"]):
            grouped[model, label_id, draw.pool_size].append(number)
    return grouped
