"""How likely each audited frame was to be audited at all, over all the draws together."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from nearplane.active.arrays import Flags, Floats, Ints
from nearplane.active.audit import AuditDraw, find_reserve, rank_weights
from nearplane.active.model import Model
from nearplane.active.pool import Pool
from nearplane.active.rows import FrameRows

_SCORED_TOGETHER = 128


def draw_chances(
    pool: Pool, models: Sequence[Model], positions: Ints, draws: Sequence[AuditDraw]
) -> Floats:
    """(draws, frames): each frame's chance in each draw, had it still been open.

    Draw i gave the frame at `positions[i]`. Versions are thinned, so the kept one that is nearest
    in age stands in for the one that made a draw.
    """
    reserve, drawn = pool.derived(find_reserve), pool.rows(positions)
    chances = np.zeros((len(draws), len(positions)))
    grouped = list(_draws_by_classifier(models, draws).items())
    for start in range(0, len(grouped), _SCORED_TOGETHER):
        keys, groups = zip(*grouped[start : start + _SCORED_TOGETHER], strict=True)
        classifiers = [(model, label_id) for model, label_id, _ in keys]
        own = drawn.frame_scores(classifiers)
        others = pool.derived(_reserve_rows).frame_scores(classifiers)
        for place, ((_, _, pool_size), numbers) in enumerate(zip(keys, groups, strict=True)):
            count = max(1, int(np.searchsorted(reserve.positions, pool_size)))
            # The margin keeps a frame from outranking itself by a rounding error.
            ranks = count - np.searchsorted(np.sort(others[place, :count]), own[place] + 1e-5)
            shares, flats, open_weights = (
                np.array([[draws[number].details[key]] for number in numbers])
                for key in ("reserve_share", "flat_ranks", "open_weight")
            )
            thinning = shares / reserve.share  # The share falls once the pool is large.
            weights = rank_weights(ranks * thinning, count * thinning, flats)
            chances[numbers] = weights / open_weights * (positions < pool_size)
    np.fill_diagonal(chances, [draw.probability for draw in draws])
    return chances


def inclusion_probabilities(chances: Floats, draws: Sequence[AuditDraw], counted: Flags) -> Floats:
    """Each frame's probability of being in the reserve and given by one of the `counted` draws."""
    shares = np.array([draw.details["reserve_share"] for draw in draws])[counted]
    # A frame that leaves the shrinking reserve has had only the draws until then.
    leaving = shares - np.append(shares[1:], 0)
    ends = np.flatnonzero(leaving)
    probabilities: Floats = leaving[ends] @ -np.expm1(-np.cumsum(chances[counted], axis=0)[ends])
    return probabilities


def _reserve_rows(pool: Pool) -> FrameRows:
    return pool.rows(pool.derived(find_reserve).positions)


def _draws_by_classifier(
    models: Sequence[Model], draws: Sequence[AuditDraw]
) -> dict[tuple[Model, int, int], list[int]]:
    """The numbers of the draws, by their model, their label and the pool's size at the time."""
    grouped = defaultdict(list)
    for number, draw in enumerate(draws):
        label_id, age = draw.details["label_id"], draw.details["trained_on"]
        if knowing := [model for model in models if label_id in model.hyperplanes]:
            gaps = [abs(len(model.trained_frames) - age) for model in knowing]
            grouped[knowing[gaps.index(min(gaps))], label_id, draw.pool_size].append(number)
    return grouped
