"""How likely each audited frame was to be audited at all, over all the draws together."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from nearplane.active.arrays import Flags, Floats, Ints
from nearplane.active.audit import AuditDraw, find_reserve, rank_weights
from nearplane.active.model import Model
from nearplane.active.pool import Pool
from nearplane.active.rows import FrameRows


def draw_chances(
    pool: Pool, models: Sequence[Model], positions: Ints, draws: Sequence[AuditDraw]
) -> Floats:
    """(draws, frames): each frame's chance in each draw, had it still been open.

    Draw i gave the frame at `positions[i]`. Versions are thinned, so the kept one that is nearest
    in age stands in for the one that made a draw.
    """
    reserve, drawn = pool.derived(find_reserve), pool.rows(positions)
    chances = np.zeros((len(draws), len(positions)))
    for version, by_label in _draws_by_version(models, draws).items():
        planes = [models[version].hyperplanes[label_id] for label_id in by_label]
        own = drawn.frame_scores(planes, models[version].centre)
        others = pool.derived(_reserve_rows).frame_scores(planes, models[version].centre)
        for place, numbers in enumerate(by_label.values()):
            for pool_size in {draws[number].pool_size for number in numbers}:
                alike = [number for number in numbers if draws[number].pool_size == pool_size]
                count = max(1, int(np.searchsorted(reserve.positions, pool_size)))
                # The margin keeps a frame from outranking itself by a rounding error.
                ranks = count - np.searchsorted(np.sort(others[place, :count]), own[place] + 1e-5)
                # The reserve is a smaller share of the pool once that has grown large.
                thinning = draws[alike[0]].details["reserve_share"] / reserve.share
                weights = rank_weights(ranks * thinning, count * thinning) * (positions < pool_size)
                chances[alike] = weights / [[draws[n].details["open_weight"]] for n in alike]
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


def _draws_by_version(
    models: Sequence[Model], draws: Sequence[AuditDraw]
) -> dict[int, dict[int, list[int]]]:
    """The numbers of the draws, by the place of their model and then by label."""
    grouped: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    ages = np.array([len(model.trained_frames) for model in models])
    for number, draw in enumerate(draws):
        label_id = draw.details["label_id"]
        knowing = np.flatnonzero([label_id in model.hyperplanes for model in models])
        if len(knowing):
            nearest = knowing[np.argmin(np.abs(ages[knowing] - draw.details["trained_on"]))]
            grouped[int(nearest)][label_id].append(number)
    return grouped
