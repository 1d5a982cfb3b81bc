"""The product's selection beside scikit-activeml's strategies, on the same vectors and budget.

    python -m benchmarks.activeml PICTURES --cache DIR [--budget 100] [--only NAME ...]

PICTURES has a subfolder for each class. A strategy chooses with a logistic regression of its own,
and may choose from the audit's reserve too. The product's SVM then learns from its picks.
"""

import argparse
import inspect
import time
from pathlib import Path
from typing import Any

import numpy as np
from skactiveml import pool as strategies
from skactiveml.classifier import SklearnClassifier
from sklearn.linear_model import LogisticRegression

from nearplane.active.model import Model
from nearplane.active.pool import Pool
from nearplane.active.selection import BatchRequest, Pick, choose_batch
from nearplane.commands.simulate import choose_labels, read_labelled
from nearplane.simulation.held_out import split
from nearplane.simulation.labelled import LabelledSet
from nearplane.simulation.study import Curve, Plan, Study

STRATEGIES = {
    "Margin": strategies.UncertaintySampling("margin_sampling", random_state=0),
    **{
        name: getattr(strategies, name)(random_state=0)
        for name in (
            "Falcun",
            "ContrastiveAL",
            "Badge",
            "Clue",
            "DropQuery",
            "CoreSet",
            "TypiClust",
        )
    },
}


class Rival:
    """One strategy, as a selector of the simulation's loop."""

    def __init__(self, strategy: Any, pool: Pool, labelled: LabelledSet) -> None:
        self._strategy, self._labelled = strategy, labelled
        self._rows = pool.rows(np.arange(pool.size))
        self.times_ms: list[tuple[float, float]] = []  # Of choosing and of training.

    def __call__(
        self, pool: Pool, model: Model | None, request: BatchRequest, rng: np.random.Generator
    ) -> list[Pick]:
        (label_id,) = request.label_ids
        answers = np.full(pool.size, np.nan)
        answers[pool.positions(request.answered)] = [
            bool(self._labelled.truth[frame_id].positives(label_id, None))
            for frame_id in request.answered
        ]
        options = {}
        started = time.perf_counter()
        if "clf" in (parameters := inspect.signature(self._strategy.query).parameters):
            options = {"clf": self._trained(answers), "fit_clf": False}
        elif "estimator" in parameters:
            options = {"estimator": self._trained(answers), "fit_estimator": False}
        trained = time.perf_counter()
        positions = self._strategy.query(self._rows, answers, batch_size=request.size, **options)
        self.times_ms.append((1e3 * (time.perf_counter() - trained), 1e3 * (trained - started)))
        return [Pick(int(frame_id)) for frame_id in pool.frame_ids[positions]]

    def _trained(self, answers: Any) -> SklearnClassifier:
        regression = LogisticRegression(C=8, class_weight="balanced")
        return SklearnClassifier(regression, classes=[0, 1]).fit(self._rows, answers)


def show(name: str, curve: Curve, choosing_ms: float, training_ms: float) -> None:
    precisions = " | ".join(f"{precision:.3f}" for precision in curve.average_precision)
    print(f"| {name} | {precisions} | {choosing_ms:.1f} | {training_ms:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--budget", type=int, default=100)
    parser.add_argument("--labels", type=int, default=20, help="at most this many")
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=STRATEGIES, default=list(STRATEGIES))
    options = parser.parse_args()

    plan = Plan(options.budget, batch=10, positives=2, repeats=options.repeats, seed=0)
    labelled, held_out = split(read_labelled(options.pictures, None, options.cache), plan.seed)
    label_ids = choose_labels(labelled, held_out, [], plan)[: options.labels]
    study, pool = Study(labelled, held_out, label_ids, plan), Pool.fit([labelled.segment])
    ours = study.curve(pool, choose_batch)
    print(f"| AP at | {' | '.join(map(str, ours.labels))} | Choosing, ms | Training, ms |")
    show("nearplane", ours, ours.selection_ms, ours.training_ms)
    for name in options.only:
        rival = Rival(STRATEGIES[name], pool, labelled)
        curve = study.curve(pool, rival)
        show(name, curve, *np.median(rival.times_ms, axis=0))


if __name__ == "__main__":
    main()
