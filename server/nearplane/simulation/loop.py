"""The service's loop without the service: choose a batch, answer it, retrain."""

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

import numpy as np

from nearplane.active.audit import AuditDraw, find_reserve
from nearplane.active.judgement import Judgement
from nearplane.active.model import Model
from nearplane.active.pool import Pool
from nearplane.active.selection import BatchRequest, Pick, choose_batch
from nearplane.active.training import Trainer
from nearplane.simulation.labelled import LabelledSet

NEGATIVES_A_POSITIVE = 4  # Among the examples that a run starts from.

Selector = Callable[[Pool, Model | None, BatchRequest, np.random.Generator], list[Pick]]


@dataclass(frozen=True)
class Version:
    model: Model
    labels: int  # Answers that may train.
    audits: int
    selection_s: float  # Spent on its last batch.
    training_s: float


@dataclass
class Project:
    """What the database would hold."""

    pool: Pool
    labelled: LabelledSet
    asked: frozenset[int]
    rng: np.random.Generator
    select: Selector = choose_batch
    answers: dict[int, Judgement] = field(default_factory=dict)
    draws: list[tuple[int, AuditDraw]] = field(default_factory=list)
    versions: list[Version] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._trainer = Trainer(self.pool)

    @property
    def model(self) -> Model | None:
        return self.versions[-1].model if self.versions else None

    @property
    def labels(self) -> int:
        return len(self.answers) - len(self.draws)

    @property
    def audited(self) -> list[Judgement]:
        return [self.answers[frame_id] for frame_id, _ in self.draws]

    def start_from(self, frame_ids: Collection[int]) -> None:
        self._learn([Pick(frame_id) for frame_id in frame_ids], 0.0)

    def start_from_examples(self, label_id: int, positives: int) -> None:
        """Begins as an admin would, with a few known positives and some negatives."""
        outside = np.delete(self.pool.frame_ids, self.pool.derived(find_reserve).positions)
        shuffled = self.rng.permutation(outside)
        holding = np.isin(shuffled, self.labelled.holding(label_id))
        negatives = shuffled[~holding][: NEGATIVES_A_POSITIVE * positives]
        self.start_from(np.append(shuffled[holding][:positives], negatives).tolist())

    def label_batch(self, size: int) -> list[Pick]:
        answered = np.fromiter(self.answers, np.int64)
        request = BatchRequest(
            size, self.asked, answered, answered, (), len(answered), len(self.draws)
        )
        started = time.perf_counter()
        picks = self.select(self.pool, self.model, request, self.rng)
        if picks:
            self._learn(picks, time.perf_counter() - started)
        return picks

    def _learn(self, picks: list[Pick], selection_s: float) -> None:
        fresh = [self.labelled.answer(pick.frame_id, self.asked, pick.draw) for pick in picks]
        self.answers.update({judgement.frame_id: judgement for judgement in fresh})
        self.draws += [(pick.frame_id, pick.draw) for pick in picks if pick.draw]
        started = time.perf_counter()
        self._trainer.update(fresh)
        model = self._trainer.train(self.model)
        training_s = time.perf_counter() - started
        self.versions.append(Version(model, self.labels, len(self.draws), selection_s, training_s))
