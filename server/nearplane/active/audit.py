"""Frames drawn by chance, with known probabilities, to measure accuracy.

Active picks use up a rare label's positives, so an audit of whatever they leave would run dry.
Draws come instead from a reserve, set aside by lottery, which active picks leave alone.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nearplane.active.arrays import Flags, Floats, Ints, best_of_runs, lottery
from nearplane.active.model import Model
from nearplane.active.pool import Pool

AUDIT_ONE_IN = 5  # At most this share of the work, and of the pool.
MIN_AUDITED_POOL = 50  # Smaller pools need every frame for training.

_MAX_RESERVE_ROWS = 32_000  # Few enough to score while a person waits.
_UNIFORM_SHARE = 0.2
_MIN_FLAT_RANKS = 2
_FLAT_SHARE = 0.15  # Of the frames that the model calls positive.


@dataclass(frozen=True, slots=True)
class AuditDraw:
    probability: float  # That this draw, from the reserve, gave this frame.
    pool_size: int
    details: dict[str, Any]  # What it takes to work out any other frame's chance in this draw.


@dataclass(frozen=True, eq=False)
class Reserve:
    share: float
    positions: Ints  # Ascending.
    row_ids: Ints


def find_reserve(pool: Pool) -> Reserve:
    share = min(1 / AUDIT_ONE_IN, _MAX_RESERVE_ROWS / len(pool.row_norms))
    if pool.size < MIN_AUDITED_POOL:
        share = 0.0
    positions = np.flatnonzero(lottery(pool.frame_ids, salt=1) < share)
    return Reserve(share, positions, pool.row_ids(positions))


def rank_weights(ranks: Ints | Floats, count: Floats | int, flat: Floats | float) -> Floats:
    """How draws favour each rank by score among `count` frames. All ranks add up to about 1.

    The best `flat` ranks are about equal. Beyond them each doubling of the rank gets the same
    effort, and a uniform share gives every frame some chance.
    """
    falling = 1 / ((ranks + flat + 0.5) * np.log1p(count / flat))
    weights: Floats = (1 - _UNIFORM_SHARE) * falling + _UNIFORM_SHARE / count
    return weights


@dataclass(frozen=True, eq=False)
class Ranking:
    """How draws favour each frame of the reserve, by its score for one label."""

    weights: Floats
    details: dict[str, Any]


def rank_reserve(pool: Pool, model: Model, label_id: int) -> Ranking:
    reserve = pool.derived(find_reserve)
    scores = best_of_runs(*pool.row_scores(model.hyperplanes[label_id], reserve.positions))
    ranks = np.empty(len(scores), np.int64)
    ranks[np.argsort(-scores)] = np.arange(len(scores))
    flat = _MIN_FLAT_RANKS + _FLAT_SHARE * int(np.count_nonzero(scores > 0))
    details = {
        "label_id": label_id,
        "trained_on": len(model.trained_frames),
        "flat_ranks": flat,
        "reserve_share": reserve.share,
    }
    return Ranking(rank_weights(ranks, len(ranks), flat), details)


def draw_audit(
    pool: Pool, ranking: Ranking, count: int, taken: Flags, rng: np.random.Generator
) -> list[tuple[int, AuditDraw]]:
    """Up to `count` positions, drawn one by one. `taken` has a flag for each in the reserve."""
    reserve, weights = pool.derived(find_reserve), ranking.weights * ~taken
    draws = []
    for _ in range(min(count, int(np.count_nonzero(weights)))):
        running = np.cumsum(weights)
        drawn = np.searchsorted(running, rng.random() * running[-1], side="right")
        details = ranking.details | {"open_weight": float(running[-1])}
        draw = AuditDraw(float(weights[drawn] / running[-1]), pool.size, details)
        draws.append((int(reserve.positions[drawn]), draw))
        weights[drawn] = 0
    return draws
