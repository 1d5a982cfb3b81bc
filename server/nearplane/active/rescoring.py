"""Scores a pool's rows with many model versions, also those of earlier generations."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from nearplane.active.arrays import Floats, Ints, best_of_runs, slices
from nearplane.active.model import Hyperplane, Model
from nearplane.active.pool import Pool

Classifier = tuple[Model, int]  # A version, and the id of one of its labels.

_READ_TOGETHER = 2048


def row_scores(pool: Pool, classifiers: Sequence[Classifier], positions: Ints) -> Floats:
    """(classifiers, rows). A label that its model has not learnt scores 0 throughout."""
    unlearnt = Hyperplane(np.zeros_like(pool.centre), 0.0)
    planes = [model.hyperplanes.get(label_id, unlearnt) for model, label_id in classifiers]
    w = np.array([plane.w for plane in planes], np.float32).reshape(-1, len(pool.centre))
    by_centre = defaultdict(list)
    for place, (model, _) in enumerate(classifiers):
        by_centre[model.centre.tobytes()].append(place)
    row_ids = pool.row_ids(positions)
    scores = np.empty((len(planes), len(row_ids)), np.float32)
    for part in slices(len(row_ids), _READ_TOGETHER):
        units, norms = pool.index.vectors(row_ids[part]), pool.row_norms[row_ids[part]]
        scores[:, part] = w @ units.T
        for places in by_centre.values():
            # A model of an earlier generation saw the rows around another centre.
            if (shift := pool.centre - classifiers[places[0]][0].centre).any():
                squared = norms**2 + 2 * norms * (units @ shift) + shift @ shift
                products = scores[places, part] * norms + (w[places] @ shift)[:, None]
                scores[places, part] = products / np.sqrt(np.maximum(squared, 1e-12))
    scores += np.array([plane.b for plane in planes], np.float32)[:, None]
    return scores


def frame_scores(pool: Pool, classifiers: Sequence[Classifier], positions: Ints) -> Floats:
    """(classifiers, frames): each frame's best score."""
    return best_of_runs(row_scores(pool, classifiers, positions), pool.starts(positions))
