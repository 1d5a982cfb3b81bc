"""What a model finds in judged frames, and which of its findings are right."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nearplane.active.arrays import Flags, Floats, Ints
from nearplane.active.judgement import MATCH_IOU, JudgedObject, Judgement
from nearplane_hashing.machine import compiled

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
        counts: Ints,
    ) -> None:
        """`counts` says how many of the scores given to `detect` are each frame's."""
        width, most = int(counts.max()), max(1, *map(len, objects))
        self._frames, self._places = np.divmod(
            np.flatnonzero(np.arange(width) < counts[:, None]), width
        )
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
        order = np.argsort(-row_scores)
        frames, places = self._frames[order], self._places[order]
        kept, hits = _match(frames, places, self._overlapping, self._iou)
        scores = row_scores[order[kept]].astype(np.float32)
        return Detections(frames[kept], scores, hits[kept], self.objects)


@compiled
def _match(frames: Ints, places: Ints, overlapping: Flags, iou: Floats) -> tuple[Flags, Flags]:
    """Which rows, given best first by frame and place in it, are findings, and which are right."""
    kept, hits = np.zeros(len(frames), np.bool_), np.zeros(len(frames), np.bool_)
    suppressed = np.zeros((len(iou), iou.shape[1]), np.bool_)
    matched = np.zeros((len(iou), iou.shape[2]), np.bool_)
    for rank in range(len(frames)):
        frame, place = frames[rank], places[rank]
        if suppressed[frame, place]:
            continue
        kept[rank] = True
        for other in range(iou.shape[1]):
            suppressed[frame, other] |= overlapping[frame, place, other]
        best, best_iou = -1, MATCH_IOU
        for number in range(iou.shape[2]):
            if not matched[frame, number] and iou[frame, place, number] >= best_iou:
                best, best_iou = number, iou[frame, place, number]
        if best >= 0:
            hits[rank] = matched[frame, best] = True
    return kept, hits
