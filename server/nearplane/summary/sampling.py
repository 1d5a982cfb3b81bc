"""Picks the frames that are looked at closely."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nearplane.vision.arrays import Floats

Seconds = NDArray[np.float64]

_SURVEY_EVERY_S = 2
_SHORT_VIDEO_S = 40  # Here every frame is surveyed, or there would be few to choose from.


def sharpest_frames(times: Seconds, sharpness: Floats, edges: Sequence[float]) -> list[int]:
    """The sharpest of each few seconds, in order. Every event has at least one."""
    if edges[-1] <= _SHORT_VIDEO_S:
        return list(range(len(times)))
    slots = times // _SURVEY_EVERY_S + np.searchsorted(edges[1:-1], times, side="right")
    sharpest_first = np.argsort(-sharpness, kind="stable")
    return sorted(sharpest_first[np.unique(slots[sharpest_first], return_index=True)[1]].tolist())


def spread_out[Item](items: Sequence[Item], count: int) -> list[Item]:
    """Up to `count` of them, one from the middle of each equal part."""
    count = min(count, len(items))
    return [items[(2 * part + 1) * len(items) // (2 * count)] for part in range(count)]
