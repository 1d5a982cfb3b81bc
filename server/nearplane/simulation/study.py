"""Runs each method on each label, and averages the learning curves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from nearplane.active.pool import Pool
from nearplane.active.selection import choose_batch
from nearplane.errors import InvalidInputError
from nearplane.simulation.held_out import Scorer
from nearplane.simulation.labelled import LabelledSet
from nearplane.simulation.loop import NEGATIVES_A_POSITIVE, Project, Selector
from nearplane.simulation.methods import Method, choose_at_random, pool_for

_RANDOM_GROWTH = 0.25  # Random picks need no model, so their batches can grow.
_ROUND_NUMBERS = [step * 10**power for power in range(1, 8) for step in (1, 1.5, 2, 3, 4, 5, 7)]


@dataclass(frozen=True)
class Plan:
    budget: int  # Labels for each run. Audit answers come on top.
    batch: int
    positives: int  # Known at the start. With 0, coverage has to find the first.
    repeats: int
    seed: int

    def __post_init__(self) -> None:
        if min(self.batch, self.repeats) < 1 or min(self.positives, self.seed) < 0:
            raise InvalidInputError(
                "--batch and --repeats are at least 1; --positives and --seed, at least 0"
            )
        if self.budget < (start := self.positives * (1 + NEGATIVES_A_POSITIVE) or self.batch):
            raise InvalidInputError(f"--budget is less than the {start} labels a run starts with")


@dataclass(frozen=True)
class Curve:
    labels: list[int]
    audit_answers: list[float]  # Given besides those labels.
    average_precision: list[float]  # The mean over labels and repeats.
    selection_ms: float  # Medians, for a batch.
    training_ms: float


@dataclass(frozen=True)
class Study:
    labelled: LabelledSet
    held_out: LabelledSet
    label_ids: Sequence[int]
    plan: Plan
    on_run: Callable[[], None] = lambda: None

    def curve_of(self, method: Method) -> Curve:
        pool = pool_for(method, self.labelled.segment, self.plan.seed)
        return self.curve(pool, choose_at_random if method == "random" else choose_batch)

    def curve(self, pool: Pool, select: Selector) -> Curve:
        """Random picks go on through the whole pool, to show how many they need."""
        budget = pool.size if select is choose_at_random else self.plan.budget
        runs = []
        for label_id in self.label_ids:
            score = Scorer(self.held_out, label_id)
            for repeat in range(self.plan.repeats):
                versions = self._run(pool, select, label_id, repeat, budget).versions
                precisions = score([version.model for version in versions])
                counts = [(v.labels, v.audits, v.selection_s, v.training_s) for v in versions]
                runs.append(np.column_stack([counts, precisions]).T)
                self.on_run()
        last = int(min(budget, *(run[0, -1] for run in runs)))
        first = max(run[0, 0] for run in runs)
        marks = [int(mark) for mark in _ROUND_NUMBERS if first <= mark < last] + [last]
        audits, precision = (
            np.mean([np.interp(marks, run[0], run[column]) for run in runs], axis=0).tolist()
            for column in (1, 4)
        )
        selection_s, training_s = np.median(np.hstack(runs)[2:4], axis=1).tolist()
        return Curve(marks, audits, precision, selection_s * 1000, training_s * 1000)

    def _run(
        self, pool: Pool, select: Selector, label_id: int, repeat: int, budget: int
    ) -> Project:
        rng = np.random.default_rng([self.plan.seed, label_id, repeat])
        project = Project(pool, self.labelled, frozenset([label_id]), rng, select)
        if self.plan.positives:
            project.start_from_examples(label_id, self.plan.positives)
        growth = _RANDOM_GROWTH if select is choose_at_random else 0
        while project.labels < budget:
            if not project.label_batch(max(self.plan.batch, int(project.labels * growth))):
                break
        return project


@dataclass(frozen=True)
class Saving:
    labels: int
    audit_answers: float
    average_precision: float
    random_labels: int  # What random picks need for that average precision.
    random_reached_it: bool  # If not, they need more than `random_labels`, the whole pool.
    times_fewer: float


def savings(active: Curve, random: Curve) -> list[Saving]:
    """For each point of `active`, where `random` first gets as high, on a logarithmic scale."""
    found = []
    for labels, audits, precision in zip(
        active.labels, active.audit_answers, active.average_precision, strict=True
    ):
        reaching = np.flatnonzero(np.array(random.average_precision) >= precision)
        needed = random.labels[-1]
        if len(reaching):
            around = slice(max(reaching[0] - 1, 0), reaching[0] + 1)
            logs = np.log(random.labels[around])
            needed = round(np.exp(np.interp(precision, random.average_precision[around], logs)))
        found.append(Saving(labels, audits, precision, needed, len(reaching) > 0, needed / labels))
    return found
