"""The rows of some frames, gathered in memory to be scored."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nearplane.active.arrays import Floats, Ints, best_of_runs
from nearplane.active.model import Hyperplane, Model

Classifier = tuple[Model, int]  # A version, and the id of one of its labels.


@dataclass(frozen=True, eq=False)
class FrameRows:
    units: Floats  # (rows, d) centred and of unit length, each frame's together
    norms: Floats  # (rows,) their lengths before that
    starts: Ints  # (frames + 1,)
    centre: Floats

    def scores(self, classifiers: Sequence[Classifier]) -> Floats:
        """(classifiers, rows). A label that its model has not learnt scores 0 throughout."""
        unlearnt = Hyperplane(np.zeros_like(self.centre), 0.0)
        planes = [model.hyperplanes.get(label_id, unlearnt) for model, label_id in classifiers]
        w = np.array([plane.w for plane in planes], np.float32).reshape(-1, len(self.centre))
        scores: Floats = w @ self.units.T
        # A model of an earlier generation saw the rows around another centre.
        by_centre = defaultdict(list)
        for place, (model, _) in enumerate(classifiers):
            by_centre[model.centre.tobytes()].append(place)
        for places in by_centre.values():
            if (shift := self.centre - classifiers[places[0]][0].centre).any():
                squared = self.norms**2 + 2 * self.norms * (self.units @ shift) + shift @ shift
                products = scores[places] * self.norms + (w[places] @ shift)[:, None]
                scores[places] = products / np.sqrt(np.maximum(squared, 1e-12))
        scores += np.array([plane.b for plane in planes], np.float32)[:, None]
        return scores

    def frame_scores(self, classifiers: Sequence[Classifier]) -> Floats:
        """(classifiers, frames): each frame's best score."""
        return best_of_runs(self.scores(classifiers), self.starts)
