"""What the worker's threads share."""

import logging

from nearplane.errors import NearplaneError
from nearplane.learning.encoder import Encoder
from nearplane.learning.learner import Learner
from nearplane.store import Store
from nearplane.worker.turns import Turns

_log = logging.getLogger("nearplane.worker")


class Workshop:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.turns = Turns()
        self.encoder = Encoder(store)
        self._learners: dict[int, Learner] = {}

    def learner(self, project_id: int) -> Learner:
        if project_id not in self._learners:
            self._learners[project_id] = Learner(self.store, self.encoder, project_id)
        return self._learners[project_id]

    def forget(self, project_id: int) -> None:
        """After a failure, the next try starts again from the tables."""
        self._learners.pop(project_id, None)


def report(error: Exception, doing: str) -> str:
    """Logs a failure, and returns its cause in words for an admin."""
    if isinstance(error, NearplaneError):
        _log.error("%s failed: %s", doing, error)
        return str(error)
    _log.error("%s failed", doing, exc_info=error)
    return f"{type(error).__name__}: {error}"[:1000]
