"""Keeps a project's judgements, and trains a model from them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from nearplane.active.arrays import Floats, id_array
from nearplane.active.duplicates import has_duplicate
from nearplane.active.examples import ExampleTable, FrameExamples, frame_examples
from nearplane.active.judgement import Judgement
from nearplane.active.model import Hyperplane, Model
from nearplane.active.pool import Pool
from nearplane.active.svm import START_C, Problem, fit_svm, tune_svm

_FRAME_BALANCE = 1.0
_REGION_BALANCE = 0.25
_MOVING_SCORE = -0.85  # A new negative that scores lower would hardly move the hyperplane.
_FIRST_TUNING = 20
_RETUNE_GROWTH = 1.5
_SCORED_TOGETHER = 128


class Trainer:
    """Belongs to one generation. `importance_label` is the label for which 0 means a negative."""

    def __init__(self, pool: Pool, importance_label: int | None = None) -> None:
        self._pool = pool
        self._importance_label = importance_label
        self._examples: dict[int, FrameExamples] = {}
        self._measuring: set[int] = set()  # Audit and test frames.
        self._held_out: set[int] = set()  # Their near-duplicates among the examples.
        self._questions: dict[frozenset[int], frozenset[int]] = {}

    def update(self, judgements: Iterable[Judgement]) -> None:
        """Takes in judgements of frames in the pool. One replaces any earlier for its frame."""
        latest = {judgement.frame_id: judgement for judgement in judgements}
        training = {key: value for key, value in latest.items() if value.role == "train"}
        positions = self._pool.positions(training)
        self.remove(latest)
        for position, (frame_id, judgement) in zip(positions, training.items(), strict=True):
            # Equal sets of a thousand labels are slow to compare, and one set is not.
            asked = self._questions.setdefault(judgement.asked, judgement.asked)
            row_ids = range(*self._pool.row_starts[position : position + 2].tolist())
            self._examples[frame_id] = frame_examples(
                self._pool, replace(judgement, asked=asked), row_ids, self._importance_label
            )
        self._held_out |= self._duplicates(set(training), self._measuring)
        measuring = latest.keys() - training.keys()
        self._held_out |= self._duplicates(set(self._examples), measuring)
        self._measuring |= measuring

    def remove(self, frame_ids: Iterable[int]) -> None:
        """Forgets these frames' judgements."""
        gone = set(frame_ids)
        for frame_id in gone:
            self._examples.pop(frame_id, None)
        self._held_out -= gone
        if self._measuring & gone:
            self._measuring -= gone
            self._held_out = self._duplicates(self._held_out, self._measuring)

    def train(self, previous: Model | None = None) -> Model:
        """A hyperplane of `previous` that no judgement moves is kept, as the same object."""
        earlier = previous.hyperplanes if previous else {}
        frame_ids = sorted(self._examples.keys() - self._held_out)
        planes = self._fit(frame_ids, earlier) if frame_ids else {}
        for label_id in (self._labels_with_both_classes() & earlier.keys()) - planes.keys():
            planes[label_id] = earlier[label_id]  # The hold-out has emptied one of its classes.
        return Model(
            dict(sorted(planes.items())),
            np.array(self._pool.centre),
            id_array(frame_ids),
            id_array(sorted(self._held_out)),
        )

    def _fit(self, frame_ids: list[int], earlier: dict[int, Hyperplane]) -> dict[int, Hyperplane]:
        table = ExampleTable(self._pool, [self._examples[frame_id] for frame_id in frame_ids])
        balance = _FRAME_BALANCE if self._pool.rows_are_frames else _REGION_BALANCE
        planes = {}
        for label_id, scores in _earlier_scores(table, earlier):
            plane, targets = earlier.get(label_id), table.targets(label_id)
            if plane and scores is not None and plane.support == _support(table, targets, scores):
                planes[label_id] = plane
            elif (targets < 0).any():
                problem = Problem.weighted(table, targets, balance)
                fit = fit_svm(problem, plane.c if plane else START_C, scores)
                tuned_on, count = plane.tuned_on if plane else 0, int(np.count_nonzero(targets))
                if count >= max(_FIRST_TUNING, tuned_on * _RETUNE_GROWTH):
                    fit, tuned_on = tune_svm(problem, fit), count
                if (
                    np.abs(fit.w).max() > 1e-6
                ):  # Identical frames in both classes give no direction.
                    support = _support(table, targets, fit.scores)
                    positives = table.positive_frames[label_id]
                    planes[label_id] = Hyperplane(fit.w, fit.b, positives, support, fit.c, tuned_on)
        return planes

    def _labels_with_both_classes(self) -> set[int]:
        held_out = (self._examples[frame_id] for frame_id in self._held_out)
        asked = frozenset[int]().union(*{frame.asked for frame in held_out})
        return {label_id for frame in self._examples.values() for label_id in frame.targets} & asked

    def _duplicates(self, frame_ids: set[int], among: set[int]) -> set[int]:
        if not frame_ids or not among:
            return set()
        pool, ids = self._pool, id_array(frame_ids)
        return set(ids[has_duplicate(pool, pool.positions(ids), pool.positions(among))].tolist())


def _earlier_scores(
    table: ExampleTable, earlier: dict[int, Hyperplane]
) -> Iterator[tuple[int, Floats | None]]:
    """Each label that has a positive, with the examples' scores under its earlier hyperplane."""
    known = [label_id for label_id in table.positive_frames if label_id in earlier]
    for start in range(0, len(known), _SCORED_TOGETHER):
        label_ids = known[start : start + _SCORED_TOGETHER]
        products = table.products(np.array([earlier[label_id].w for label_id in label_ids]))
        for label_id, row in zip(label_ids, products, strict=True):
            yield label_id, row + earlier[label_id].b
    yield from ((label_id, None) for label_id in table.positive_frames if label_id not in earlier)


def _support(table: ExampleTable, targets: Floats, scores: Floats) -> int:
    """A checksum of the positives and of the negatives well inside the margin."""
    holding = (targets > 0) | ((targets < 0) & (scores > _MOVING_SCORE))
    factors = targets[holding].astype(np.float32).view(np.uint32) | 1
    return int((table.checksums[holding] * factors).sum(dtype=np.uint64))
