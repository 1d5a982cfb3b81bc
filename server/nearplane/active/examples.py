"""Turns judgements into each label's weighted positive and negative rows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nearplane.active.arrays import Floats, Ints, lottery, run_starts, spread_runs
from nearplane.active.judgement import MATCH_IOU, JudgedObject, Judgement
from nearplane.active.pool import Pool

_CLEAR_IOU = 0.2
_CLEAR_INSIDE = 0.5
_PART_INSIDE = 0.9
# A part looks like its whole, and would often outrank it. At full weight it drags the whole down.
_PART_WEIGHT = 0.25
_DRAWN_WEIGHT = 16.0  # Of all a label's drawn masks together.
_READ_TOGETHER = 2048
_TRACKED_WEIGHT = 1 / 6  # A filmstrip of six near copies counts as one more frame.
_IMPORTANCE_WEIGHTS = {None: 1.0, 0: 0.25, 1: 0.5, 2: 1.0, 3: 1.5}


@dataclass(frozen=True, eq=False, slots=True)
class FrameExamples:
    """A target is a row's weight: above 0 for a positive, below for a negative, 0 to leave out."""

    asked: frozenset[int]
    row_ids: range  # The frame's own rows in the pool. One for each drawn object follows them.
    drawn: Floats  # (drawn objects, d)
    targets: dict[int, Floats]  # (rows,) by label present. For other asked labels all are -1.
    weight: float  # Of all its rows.


def frame_examples(
    pool: Pool, judgement: Judgement, row_ids: range, importance_label: int | None
) -> FrameExamples:
    drawn = [judged for judged in judgement.objects if judged.vector is not None]
    vectors = np.array([judged.vector for judged in drawn]).reshape(-1, len(pool.centre))
    targets = {}
    for label_id in {judged.label_id for judged in judgement.objects} & judgement.asked:
        if positives := judgement.positives(label_id, importance_label):
            own = [_drawn_target(judged, label_id, positives) for judged in drawn]
            targets[label_id] = np.concatenate([_row_targets(positives, len(row_ids)), own])
    weight = _TRACKED_WEIGHT if judgement.is_tracked else 1.0
    return FrameExamples(judgement.asked, row_ids, pool.as_row(vectors), targets, weight)


def _drawn_target(judged: JudgedObject, label_id: int, positives: list[JudgedObject]) -> float:
    if judged in positives:
        return _IMPORTANCE_WEIGHTS[judged.importance]
    # An object of another label may be the very same thing, so it is no sure negative.
    return -1.0 if judged.label_id == label_id else 0.0


def _row_targets(positives: list[JudgedObject], count: int) -> Floats:
    weights, clear, is_part = np.zeros(count), np.ones(count, bool), np.zeros(count, bool)
    for judged in positives:
        weight = _IMPORTANCE_WEIGHTS[judged.importance]
        if judged.iou is None or judged.inside is None:
            # It is somewhere in the frame, so the rows share its weight.
            weights, clear = np.maximum(weights, weight / count), np.zeros(count, bool)
        else:
            weights = np.maximum(weights, weight * (judged.iou >= MATCH_IOU))
            clear &= (judged.iou < _CLEAR_IOU) & (judged.inside < _CLEAR_INSIDE)
            is_part |= judged.inside >= _PART_INSIDE
    return np.select([weights > 0, clear, is_part], [weights, -1.0, -_PART_WEIGHT])


class ExampleTable:
    """The examples of many frames, end to end. The rows stay in the pool until they are needed."""

    def __init__(self, pool: Pool, frames: Sequence[FrameExamples]) -> None:
        own = np.array([len(frame.row_ids) for frame in frames])
        counts = own + [len(frame.drawn) for frame in frames]
        firsts = np.array([frame.row_ids.start for frame in frames])
        self._pool, self._row_ids = pool, spread_runs(firsts, counts)
        self._drawn = spread_runs(run_starts(counts)[:-1] + own, counts - own)
        self._drawn_rows = np.concatenate([frame.drawn for frame in frames])
        self._row_ids[self._drawn] = 0
        # Each names its example, in this generation of the pool.
        self.checksums = (lottery(self._row_ids, salt=3) * 2**53).astype(np.uint64)
        self.checksums[self._drawn] = self._drawn_rows.view(np.uint32).sum(axis=1, dtype=np.uint64)
        self._weights = np.repeat([frame.weight for frame in frames], counts)
        self._questions: dict[frozenset[int], int] = {}
        numbers = [self._questions.setdefault(f.asked, len(self._questions)) for f in frames]
        self._row_questions = np.repeat(numbers, counts)
        self._present: dict[int, list[tuple[int, Floats]]] = defaultdict(list)
        for start, frame in zip(run_starts(counts).tolist(), frames, strict=False):
            for label_id, targets in frame.targets.items():
                self._present[label_id].append((start, targets))
        self.positive_frames = {label_id: len(found) for label_id, found in self._present.items()}

    def take(self, places: Ints) -> Floats:
        rows = self._pool.index.vectors(self._row_ids[places])
        is_drawn = np.isin(places, self._drawn)
        rows[is_drawn] = self._drawn_rows[np.searchsorted(self._drawn, places[is_drawn])]
        return rows

    def products(self, normals: Floats) -> Floats:
        """(normals, d) gives (normals, examples)."""
        parts = np.split(self._row_ids, range(_READ_TOGETHER, len(self._row_ids), _READ_TOGETHER))
        products = np.hstack([normals @ self._pool.index.vectors(part).T for part in parts])
        products[:, self._drawn] = normals @ self._drawn_rows.T
        return products

    def targets(self, label_id: int) -> Floats:
        asked = np.array([label_id in question for question in self._questions])
        targets = np.where(asked[self._row_questions], -1.0, 0.0)
        for start, frame_targets in self._present[label_id]:
            targets[start : start + len(frame_targets)] = frame_targets
        targets *= self._weights
        # Drawn masks start a label off. But the detector ranks candidates, and with many masks it
        # would learn how a drawn outline differs from a proposed one.
        drawn = self._drawn[targets[self._drawn] > 0]
        targets[drawn] /= max(1.0, targets[drawn].sum() / _DRAWN_WEIGHT)
        return targets
