"""How likely each audited frame was to be audited at all, over all the draws together."""

from collections.abc import Sequence

import numpy as np

from nearplane.active.arrays import Flags, Floats, Ints
from nearplane.active.audit import AuditDraw, find_reserve, rank_weights, ranks_among, reserve_rows
from nearplane.active.model import Model
from nearplane.active.pool import Pool


def draw_chances(
    pool: Pool, models: Sequence[Model], positions: Ints, draws: Sequence[AuditDraw]
) -> Floats:
    """(draws, frames): each frame's chance in each draw, had it still been open.

    Draw i gave the frame at `positions[i]`. Versions are thinned, so the kept one that is nearest
    in age stands in for the one that made a draw.
    """
    reserve, population = pool.derived(find_reserve), pool.derived(reserve_rows)
    drawn = pool.rows(positions)
    scores: dict[tuple[int, int], tuple[Floats, Floats]] = {}
    ages = np.array([len(model.trained_frames) for model in models])
    chances = np.empty((len(draws), len(positions)))
    for number, draw in enumerate(draws):
        label_id = draw.details["label_id"]
        count = max(1, int(np.searchsorted(reserve.positions, draw.pool_size)))
        knowing = np.flatnonzero([label_id in model.hyperplanes for model in models])
        weights: Floats | float = 1 / count
        if len(knowing):
            version = int(knowing[np.argmin(np.abs(ages[knowing] - draw.details["trained_on"]))])
            if (version, label_id) not in scores:
                plane, centre = models[version].hyperplanes[label_id], models[version].centre
                scores[version, label_id] = (
                    drawn.best(drawn.scores([plane], centre))[0],
                    population.best(population.scores([plane], centre))[0],
                )
            own, others = scores[version, label_id]
            # The reserve is a smaller share of the pool once that has grown large.
            thinning = draw.details["reserve_share"] / reserve.share
            ranks = ranks_among(own, others[:count])
            weights = rank_weights(ranks * thinning, count * thinning)
        chances[number] = weights / draw.details["open_weight"] * (positions < draw.pool_size)
        chances[number, number] = draw.probability
    return chances


def inclusion_probabilities(chances: Floats, draws: Sequence[AuditDraw], counted: Flags) -> Floats:
    """Each frame's probability of being in the reserve and given by one of the `counted` draws."""
    shares = np.array([draw.details["reserve_share"] for draw in draws])[counted]
    # A frame that leaves the shrinking reserve has had only the draws until then.
    leaving = shares - np.append(shares[1:], 0)
    probabilities: Floats = leaving @ -np.expm1(-np.cumsum(chances[counted], axis=0))
    return probabilities
