"""How far the work on one set of labels has come."""

from array import array
from collections.abc import Iterable

import numpy as np

from nearplane.active.arrays import Ints


class Progress:
    """Kept up answer by answer, so that no batch has to go through them all."""

    def __init__(
        self, answered: Iterable[int], audit_frames: Iterable[int], test_frames: Iterable[int]
    ) -> None:
        self._in_order = array("q", answered)
        self.answered = set(self._in_order)
        # Dicts, for their order.
        self.open_audits = {key: None for key in audit_frames if key not in self.answered}
        self.open_tests = {key: None for key in test_frames if key not in self.answered}

    def answered_ids(self) -> Ints:
        """Oldest first."""
        return np.array(self._in_order, np.int64)

    def add_answer(self, frame_id: int) -> None:
        if frame_id not in self.answered:
            self.answered.add(frame_id)
            self._in_order.append(frame_id)
            self.open_audits.pop(frame_id, None)
            self.open_tests.pop(frame_id, None)

    def add_audit(self, frame_id: int) -> None:
        if frame_id not in self.answered:
            self.open_audits[frame_id] = None
