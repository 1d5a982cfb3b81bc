"""What one batch works out for a model, kept for the batches that follow from the same model.

A search of the index finds enough frames for many small batches. Nothing here says who has a
frame: each batch checks the stock against what is unavailable to it.
"""

from dataclasses import dataclass, field

import numpy as np
from cachetools import LRUCache

from nearplane.active.arrays import Flags, Floats, Ints
from nearplane.active.audit import Ranking, rank_reserve
from nearplane.active.duplicates import has_duplicate
from nearplane.active.model import Model
from nearplane.active.pool import Pool

_KEPT_RANKINGS = 64


@dataclass(eq=False)
class Shortlist:
    """One label's next picks, best first."""

    positions: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    margins: Floats = field(default_factory=lambda: np.empty(0))
    compared: set[int] = field(default_factory=set)  # The ids of frames that it has no twin of.
    demand: int = 0  # How many picks have gone out from this model's lists.
    earlier_demand: int = 0  # And from those of the model before.

    def keep(self, kept: Flags) -> None:
        self.positions, self.margins = self.positions[kept], self.margins[kept]

    def drop_twins_of(self, pool: Pool, frame_ids: set[int]) -> None:
        if (fresh := frame_ids - self.compared) and len(self.positions):
            self.keep(~has_duplicate(pool, self.positions, pool.known_positions(fresh)))
        self.compared |= fresh


class Stock:
    """Not thread-safe."""

    def __init__(self) -> None:
        self._made_for: tuple[Model | None, int] = (None, 0)
        self._shortlists: dict[int, Shortlist] = {}
        self._rankings: LRUCache[int, Ranking] = LRUCache(_KEPT_RANKINGS)

    def is_for(self, pool: Pool, model: Model | None) -> bool:
        return self._made_for == (model, pool.size)

    def renew(self, pool: Pool, model: Model | None) -> None:
        """Drops what was made for another model or a smaller pool. A refit brings a new model."""
        if not self.is_for(pool, model):
            self._made_for = (model, pool.size)
            self._shortlists = {
                label_id: Shortlist(earlier_demand=shortlist.demand)
                for label_id, shortlist in self._shortlists.items()
            }
            self._rankings.clear()

    def shortlist(self, label_id: int) -> Shortlist:
        return self._shortlists.setdefault(label_id, Shortlist())

    def ranking(self, pool: Pool, model: Model, label_id: int) -> Ranking:
        if label_id not in self._rankings:
            self._rankings[label_id] = rank_reserve(pool, model, label_id)
        return self._rankings[label_id]
