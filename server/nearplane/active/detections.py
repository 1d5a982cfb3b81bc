"""What a model finds in judged frames, and which of its findings are right."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nearplane.active.arrays import Flags, Floats, Ints
from nearplane.active.judgement import MATCH_IOU, JudgedObject, Judgement

_SAME_THING_IOU = 0.3  # Of two candidates that overlap this much, only the better is a finding.


@dataclass(frozen=True, eq=False)
class Detections:
    """Best first. In a frame project each frame is one detection, and one object at most."""

    frames: Ints  # (detections,)
    scores: Floats  # (detections,)
    hits: Flags  # (detections,)
    objects: Ints  # (frames,) how many there are to find, matched by a candidate or not


class Truth:
    """One label's objects in some frames, laid out to score many models against."""

    def __init__(
        self,
        judgements: Sequence[Judgement],
        objects: Sequence[Sequence[JudgedObject]],
        starts: Ints,
        counts: Ints,
    ) -> None:
        """`starts` and `counts` say where each frame's rows are in the scores given to `detect`."""
        width, most = int(counts.max()), max(1, *map(len, objects))
        self._real = np.arange(width) < counts[:, None]
        self._rows = np.where(self._real, starts[:, None] + np.arange(width), 0)
        self._overlapping = np.ones((len(counts), width, width), bool)
        self._iou = np.zeros((len(counts), width, most), np.float32)
        self.objects = np.zeros(len(counts), np.int64)
        for frame, (judgement, present) in enumerate(zip(judgements, objects, strict=True)):
            count = counts[frame]
            placed = [judged.iou for judged in present if judged.iou is not None]
            if len(placed) < len(present):  # With no place given, the best row stands for it.
                self._iou[frame, :, 0], self.objects[frame] = 1, 1
                continue
            if judgement.row_iou is not None:
                self._overlapping[frame, :count, :count] = judgement.row_iou >= _SAME_THING_IOU
            self.objects[frame] = len(placed)
            for number, iou in enumerate(placed):
                self._iou[frame, :count, number] = iou

    def detect(self, row_scores: Floats) -> Detections:
        """Suppresses overlapping rows, and matches each object once, best rows first."""
        scores = np.where(self._real, row_scores[self._rows], -np.inf)
        frames = np.arange(len(scores))
        kept, hits = self._real.copy(), np.zeros_like(self._real)
        unmatched = np.ones((len(scores), self._iou.shape[2]), bool)
        for row in np.argsort(-scores, axis=1, kind="stable").T:
            alive = kept[frames, row]
            kept &= ~(self._overlapping[frames, row] & alive[:, None])
            kept[frames, row] = alive
            iou = self._iou[frames, row] * unmatched
            hits[frames, row] = hit = alive & (iou.max(axis=1) >= MATCH_IOU)
            unmatched[frames[hit], iou.argmax(axis=1)[hit]] = False
        order = np.argsort(-scores[kept], kind="stable")
        return Detections(
            np.nonzero(kept)[0][order], scores[kept][order], hits[kept][order], self.objects
        )
