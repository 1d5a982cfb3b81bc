"""What the worker's threads share."""

from nearplane.learning.encoder import Encoder
from nearplane.learning.learner import Learner
from nearplane.store import Store
from nearplane.worker.claims import Claims
from nearplane.worker.turns import Turns


class Workshop:
    def __init__(self, store: Store, worker_id: str) -> None:
        self.store = store
        self.claims = Claims(store, worker_id)
        self.turns = Turns()
        self.encoder = Encoder(store)
        self.led_jobs: set[int] = set()  # The imports whose workflows have run here.
        self.learners: dict[int, Learner] = {}

    def learner(self, project_id: int) -> Learner:
        return self.learners.setdefault(project_id, Learner(self.store, self.encoder, project_id))

    def forget(self, project_id: int) -> None:
        """After a failure, the next try starts again from the tables."""
        self.learners.pop(project_id, None)
