"""The rows of some frames, gathered in memory to be scored."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nearplane.active.arrays import Floats, Ints, best_of_runs
from nearplane.active.model import Hyperplane


@dataclass(frozen=True, eq=False)
class FrameRows:
    units: Floats  # (rows, d) centred and of unit length, each frame's together
    norms: Floats  # (rows,) their lengths before that
    starts: Ints  # (frames + 1,)
    centre: Floats

    def scores(self, planes: Sequence[Hyperplane], centre: Floats) -> Floats:
        """(planes, rows). `centre` is the one they were trained under, maybe another pool's."""
        w = np.array([plane.w for plane in planes], np.float32)
        products = w @ self.units.T
        if (shift := self.centre - centre).any():
            squared = self.norms**2 + 2 * self.norms * (self.units @ shift) + shift @ shift
            products = products * self.norms + (w @ shift)[:, None]
            products /= np.sqrt(np.maximum(squared, 1e-12))
        scores: Floats = products + np.array([[plane.b] for plane in planes], np.float32)
        return scores

    def frame_scores(self, planes: Sequence[Hyperplane], centre: Floats) -> Floats:
        """(planes, frames): each frame's best score."""
        return best_of_runs(self.scores(planes, centre), self.starts)
