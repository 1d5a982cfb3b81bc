"""How often the audit's 90% interval holds the true average precision, and how wide it is.

    python -m benchmarks.audit PICTURES --cache DIR [--share 0.01] [--blur 0] [--runs 100]

PICTURES has a subfolder for each class. Each run labels a fresh pool for one class through the
product's loop. The truth is the model's average precision on all pictures outside that pool.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score

from nearplane.active.accuracy import Estimate, evaluate
from nearplane.active.arrays import Flags, Floats, unit_length
from nearplane.active.pool import Pool
from nearplane.commands.simulate import read_labelled
from nearplane.simulation.labelled import LabelledSet
from nearplane.simulation.loop import Project

AUDIT_SIZES = (50, 200)
BATCH = 40
LABEL = 1


def trial(
    vectors: Floats, positive: Flags, share: float, pool_size: int, seed: int
) -> Iterator[tuple[str, Estimate | None, float]]:
    """The estimate and the truth, at several moments of one run."""
    rng = np.random.default_rng(seed)
    # Weights that thin the class to `share`, in the pool and in the truth alike.
    weights = np.where(positive, share / positive.mean(), (1 - share) / (1 - positive.mean()))
    order = rng.permutation(len(vectors))
    kept = rng.random(len(order)) < weights[order] / weights.max()
    end = np.flatnonzero(kept)[pool_size]
    inside, outside = order[:end][kept[:end]], order[end:]
    classes = [{"wanted"} if wanted else set() for wanted in positive[inside]]
    labelled = LabelledSet.of_classes(vectors[inside], classes)
    project = Project(Pool.fit([labelled.segment]), labelled, frozenset([LABEL]), rng)
    project.start_from_examples(LABEL, 2)
    unseen = unit_length(vectors[outside] - project.pool.centre)
    for size in AUDIT_SIZES:
        while len(project.draws) < size:
            project.label_batch(min(BATCH, 5 * size - len(project.answers)) or 1)
        models = [version.model for version in project.versions]
        accuracies = evaluate(project.pool, models, project.audited, project.draws).models
        for name, place in (("newest", -1), ("second", 1)):
            scores = unseen @ models[place].hyperplanes[LABEL].w
            true = average_precision_score(
                positive[outside], scores, sample_weight=weights[outside]
            )
            yield f"{size} | {name}", accuracies[place].overall, true


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--share", type=float, help="the label's share; by default the class's")
    parser.add_argument("--blur", type=float, default=0, help="noise, in the vectors' spread")
    parser.add_argument("--pool", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=100)
    options = parser.parse_args()

    labelled = read_labelled(options.pictures, None, options.cache)
    vectors = labelled.segment.frame_vectors.astype(np.float32)
    noise = np.random.default_rng(0).standard_normal(vectors.shape, np.float32)
    vectors += options.blur * vectors.std(axis=0) * noise
    classes = np.array([truth.objects[0].label_id for truth in labelled.truth.values()])
    results = defaultdict(list)
    for run in range(options.runs):
        positive = classes == 1 + run % len(labelled.label_names)
        share = options.share or positive.mean()
        for moment, estimate, true in trial(vectors, positive, share, options.pool, run):
            if estimate:
                results[moment].append(
                    (true, estimate.average_precision, estimate.low, estimate.high)
                )
    print("| Audit answers | Model | Runs with a figure | True AP | Estimate | Held | Width |")
    for moment, rows in sorted(results.items()):
        true, point, low, high = np.array(rows).T
        print(
            f"| {moment} | {len(rows)} | {true.mean():.3f} | {point.mean():.3f} "
            f"| {np.mean((low <= true) & (true <= high)):.0%} | {np.median(high - low):.3f} |"
        )


if __name__ == "__main__":
    main()
