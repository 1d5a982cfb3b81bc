"""Says when more labels have stopped paying."""

from collections.abc import Sequence

from nearplane.active.accuracy import Estimate

_RECENT_SHARE = 1 / 3
_MIN_RECENT_ANSWERS = 50
_WORTHWHILE_GAIN = 0.01
_MAX_WIDTH = 0.3


def has_stopped_paying(curve: Sequence[tuple[int, Estimate | None]]) -> bool:
    """Whether the last third of the answers raised average precision by less than 0.01.

    `curve` holds each version's number of answers and its estimate, oldest first. All versions
    are scored on the same audit, so their difference is far surer than either figure.
    """
    points = [(answers, estimate) for answers, estimate in curve if estimate]
    if not points:
        return False
    total, latest = points[-1]
    cutoff = total - max(_MIN_RECENT_ANSWERS, total * _RECENT_SHARE)
    earlier = [estimate for answers, estimate in points if answers <= cutoff]
    if not earlier or latest.high - latest.low > _MAX_WIDTH:
        return False
    return latest.average_precision - earlier[-1].average_precision < _WORTHWHILE_GAIN
