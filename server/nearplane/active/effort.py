"""Shares the slots of a batch among the audit, the labels with a model, and those without.

A slot's use follows from its number in the project's whole stream of work, so ten batches of one
are shared out as one batch of ten is.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from nearplane.active.arrays import Ints
from nearplane.active.audit import AUDIT_ONE_IN
from nearplane.active.model import Hyperplane

# Multiples of these, modulo 1, fill the interval evenly and independently of each other.
_STEPS = (0.7548776662466927, 0.5698402909980532)
_CATCH_UP_ONE_IN = 3  # An audit that is behind takes no more of the slots than this.
_MAX_COVERAGE_SHARE = 0.7


@dataclass(frozen=True)
class Effort:
    margin_picks: Counter[int]  # By label id. The other slots that are no audit cover the pool.
    audit_draws: int


def share_effort(
    slots: range, audits_served: int, planes: Mapping[int, Hyperplane], unlearnt: int
) -> Effort:
    if not planes:
        return Effort(Counter(), 0)
    audits, others = 0, []
    for slot in slots:
        due = (slot + 1) // AUDIT_ONE_IN - audits_served - audits
        if due > 0 and slot % _CATCH_UP_ONE_IN == 0:
            audits += 1
        else:
            others.append(slot)
    # One covering pick searches for every unlearnt label at once.
    coverage_share = min(np.sqrt(unlearnt / (unlearnt + len(planes))), _MAX_COVERAGE_SHARE)
    numbers = np.array(others, np.int64)
    numbers = numbers[numbers * _STEPS[0] % 1 >= coverage_share]
    return Effort(Counter(_labels_in_turn(numbers, planes)), audits)


def _labels_in_turn(numbers: Ints, planes: Mapping[int, Hyperplane]) -> list[int]:
    """A label with few positives has the most to gain, and gets more turns."""
    label_ids = sorted(planes)
    running = np.cumsum([1 / np.sqrt(planes[label_id].positives) for label_id in label_ids])
    turns = np.searchsorted(running, numbers * _STEPS[1] % 1 * running[-1])
    return [label_ids[turn] for turn in turns]
