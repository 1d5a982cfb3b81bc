"""The rows of some frames, gathered in memory to be scored."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nearplane.active.arrays import Floats, Ints
from nearplane.active.model import Hyperplane


@dataclass(frozen=True, eq=False)
class FrameRows:
    units: Floats  # (rows, d) centred and of unit length, each frame's together
    norms: Floats  # (rows,) their lengths before that
    starts: Ints  # (frames + 1,)
    centre: Floats

    def scores(self, planes: Sequence[Hyperplane], centre: Floats | None = None) -> Floats:
        """(planes, rows). `centre` is the one they were trained under, if it may be another."""
        w = np.array([plane.w for plane in planes], np.float32)
        products = w @ self.units.T
        if centre is not None and (shift := self.centre - centre).any():
            squared = self.norms**2 + 2 * self.norms * (self.units @ shift) + shift @ shift
            products = products * self.norms + (w @ shift)[:, None]
            products /= np.sqrt(np.maximum(squared, 1e-12))
        scores: Floats = products + np.array([[plane.b] for plane in planes], np.float32)
        return scores

    def best(self, scores: Floats) -> Floats:
        """Each frame's highest score, along the last axis."""
        if len(self.starts) == len(self.units) + 1:
            return scores
        return np.maximum.reduceat(scores, self.starts[:-1], axis=-1)

    def best_row(self, scores: Floats) -> Ints:
        """Which of each frame's rows has the highest score, counted from the frame's first."""
        owners = np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))
        return np.lexsort((-scores, owners))[self.starts[:-1]] - self.starts[:-1]
