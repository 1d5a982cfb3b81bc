"""Scores models on frames that were kept out of the pool."""

import numpy as np

from nearplane.active.arrays import unit_length
from nearplane.active.detections import Truth
from nearplane.active.model import Model
from nearplane.active.precision import average_precision
from nearplane.simulation.labelled import LabelledSet

_SHARE = 0.3
_MAX_FRAMES = 10_000


def split(labelled: LabelledSet, seed: int) -> tuple[LabelledSet, LabelledSet]:
    """The pool, and the frames held out of it."""
    order = np.random.default_rng(seed).permutation(len(labelled.truth))
    count = min(int(len(order) * _SHARE), _MAX_FRAMES)
    return labelled.subset(order[count:]), labelled.subset(order[:count])


class Scorer:
    """The average precision that the audit estimates, for one label, with every frame known."""

    def __init__(self, held_out: LabelledSet, label_id: int) -> None:
        segment, judgements = held_out.segment, list(held_out.truth.values())
        objects = [judgement.positives(label_id, None) for judgement in judgements]
        self._truth = Truth(judgements, objects, segment.row_counts)
        self._rows = segment.row_vectors.astype(np.float32)
        self._label_id = label_id

    def __call__(self, models: list[Model]) -> list[float]:
        """The models are of one pool."""
        units = unit_length(self._rows - models[0].centre)
        weights = np.ones((len(self._truth.objects), 1))
        figures = []
        for model in models:
            plane = model.hyperplanes.get(self._label_id)
            scores = units @ plane.w if plane else np.zeros(len(units))
            figures.append(float(average_precision(self._truth.detect(scores), weights)[0]))
        return figures
