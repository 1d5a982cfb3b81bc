"""Teaches a VSN one label from people's masks, starting from what it learnt without any."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from sklearn.metrics import average_precision_score

from nearplane.vision.arrays import Floats, Mask, coverage
from nearplane.vision.frames import EncodedFrame
from nearplane.vision.pathways import joined_inputs
from nearplane.vision.vsn import Vsn, evened

_FOLDS = 3
_SHARES = (0.15, 0.3, 0.5, 0.75, 0.95)
_DOUBT = 1.5  # Over the number of masks, this is the AP that a share of 1 must gain.


class Lesson(NamedTuple):
    frame: EncodedFrame
    target: Floats  # (patches,): the share of each that the label covers; all 0 if it is absent

    @classmethod
    def of_mask(cls, frame: EncodedFrame, mask: Mask) -> Lesson:
        rows, columns = frame.attention.shape
        return cls(frame, coverage(mask, (columns, rows)).ravel())


@dataclass(frozen=True, eq=False)
class TaughtVsn:
    """A few masks teach their accidents too, so the student only gets a share of the say."""

    unsupervised: Vsn
    student: Vsn
    share: float

    def piece_importance(self, frame: EncodedFrame, affinity: Floats) -> Floats:
        taught = frame.regions.blend @ evened(frame, affinity, self.student.predict(frame))
        known = self.unsupervised.piece_importance(frame, affinity)
        values: Floats = (1 - self.share) * known + self.share * taught
        return values


def teach(vsn: Vsn, lessons: Sequence[Lesson], pause: Callable[[], None]) -> TaughtVsn:
    """At least two of the lessons must show the label."""
    lessons = sorted(lessons, key=lambda lesson: not lesson.target.any())
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        return TaughtVsn(vsn, _student(vsn, lessons, pause), _earned_share(vsn, lessons, pause))


def _student(vsn: Vsn, lessons: Sequence[Lesson], pause: Callable[[], None]) -> Vsn:
    student = copy.deepcopy(vsn)
    inputs = joined_inputs([lesson.frame for lesson in lessons], pause)
    for pathway in (student.visual, student.spatial):
        pathway.learn(inputs, [lesson.target for lesson in lessons], pause)
    return student


def _earned_share(vsn: Vsn, lessons: Sequence[Lesson], pause: Callable[[], None]) -> float:
    """By cross-validation. The lessons that show the label come first."""
    shown = sum(bool(lesson.target.any()) for lesson in lessons)
    folds, precisions = min(_FOLDS, shown), []
    for fold in range(folds):
        others = [lesson for place, lesson in enumerate(lessons) if place % folds != fold]
        student = TaughtVsn(vsn, _student(vsn, others, pause), share=1)
        for frame, target in lessons[fold:shown:folds]:
            pause()
            affinity, truth = frame.affinity(), frame.regions.blend @ target
            known, taught = (each.piece_importance(frame, affinity) for each in (vsn, student))
            precisions.append(
                [
                    average_precision_score(truth >= truth.max() / 2, known + s * (taught - known))
                    for s in _SHARES
                ]
            )
    doubt = _DOUBT * np.array(_SHARES) / shown
    return _SHARES[int(np.argmax(np.mean(precisions, axis=0) - doubt))]
