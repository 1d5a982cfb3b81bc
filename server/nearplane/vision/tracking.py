"""Carries masks from frame to frame with SAM 2.1's memory."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nearplane.vision.arrays import Floats, Mask, coverage
from nearplane.vision.fields import Field
from nearplane.vision.runners import load_runners
from nearplane.vision.sam import ZOOM_PX, View

# How many of the latest frames SAM was trained to look at, besides the first.
_MEMORIES, _POINTERS = 6, 15


class _Seen(NamedTuple):
    """What is remembered of one object in one frame."""

    memory: Floats
    pointer: Floats


class Tracker:
    """Takes whole frames that `Sam` has encoded at ZOOM_PX."""

    def __init__(self, folder: Path, threads: int) -> None:
        parts = {"starter": threads, "follower": threads}
        self._runners = load_runners(folder, "tracking_graphs", parts)

    def follow(
        self, first: View, masks: Sequence[Mask], later: Iterable[View]
    ) -> Iterator[list[Field]]:
        """Each of `first`'s masks in each later view. One that is out of sight is empty."""
        histories = [[self._start(first, mask)] for mask in masks]
        for view in later:
            yield [self._find(view, history) for history in histories]

    def _start(self, view: View, mask: Mask) -> _Seen:
        shares = coverage(mask, (ZOOM_PX, ZOOM_PX))
        shown = (shares >= shares.max() / 2).astype(np.float32)
        return _Seen(*self._runners["starter"]({**view.inputs, "mask": shown}))

    def _find(self, view: View, history: list[_Seen]) -> Field:
        """Adds the view to the history."""
        given, *since = history
        memories = [given, *since[::-1][:_MEMORIES]]
        pointers = [*since[::-1][:_POINTERS], given]
        logits, *seen = self._runners["follower"](
            {
                **view.inputs,
                "memories": np.array([each.memory for each in memories]),
                "memory_ages": np.arange(len(memories), dtype=np.int64),
                "pointers": np.array([each.pointer for each in pointers]),
                "pointer_ages": np.array([*range(1, len(pointers)), len(history)], np.float32),
            }
        )
        history.append(_Seen(*seen))
        return Field(view.box, logits)
