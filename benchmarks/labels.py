"""How long the numeric part of the loop takes with many rows, answers, labels and versions.

    python -m benchmarks.labels PICTURES --cache DIR [--only rows labels]

PICTURES has a subfolder for each class. Larger pools are made of noisy copies of its vectors.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from nearplane.active.accuracy import evaluate
from nearplane.active.arrays import Floats, Ints
from nearplane.active.explore import similar_frames
from nearplane.active.pool import Pool
from nearplane.active.selection import warm_up
from nearplane.commands.simulate import read_labelled
from nearplane.simulation.labelled import LabelledSet
from nearplane.simulation.loop import Project

ANSWERS = 5000
VERSIONS = 60
ROUNDS = 30
NOISE = 0.5  # Of the vectors' spread: enough that no two copies are near-duplicates.


def project_of_copies(vectors: Floats, classes: Ints, rows: int, asked: int) -> Project:
    rng = np.random.default_rng(0)
    originals, noise = rng.integers(len(vectors), size=rows), NOISE * vectors.std(axis=0)
    copies = np.empty((rows, vectors.shape[1]), np.float16)
    for chunk in np.array_split(np.arange(rows), rows // 10_000):
        shifts = rng.standard_normal((len(chunk), len(noise)), np.float32)
        copies[chunk] = vectors[originals[chunk]] + noise * shifts
    labelled = LabelledSet.of_classes(copies, [(str(each),) for each in classes[originals]])
    pool = Pool.fit([labelled.segment])
    warm_up(pool)
    return Project(pool, labelled, frozenset(sorted(labelled.label_names)[:asked]), rng)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def measure(name: str, project: Project) -> None:
    while len(project.answers) < ANSWERS:
        project.label_batch(100)
    rounds = len(project.versions)
    for _ in range(ROUNDS):
        project.label_batch(10)
    slowest_s = max(version.training_s for version in project.versions)
    times = np.array([(v.training_s, v.selection_s) for v in project.versions[rounds:]])
    training, choosing = np.median(times, axis=0)
    models = [version.model for version in project.versions[-VERSIONS:]]
    scoring = [
        seconds(lambda: evaluate(project.pool, models, project.audited, project.draws))
        for _ in range(3)
    ]
    similar = seconds(lambda: similar_frames(project.pool, 1, 60))
    print(
        f"{name}: {len(models[-1].hyperplanes)} learnt. After 10 more answers, training takes "
        f"{training:.3f} s and choosing 10 frames {choosing:.3f} s (medians; the slowest round "
        f"took {times.sum(axis=1).max():.3f} s, and the slowest training on 100 new answers "
        f"{slowest_s:.3f} s). Scoring {VERSIONS} versions on {len(project.draws)} audit answers "
        f"takes {np.median(scoring):.3f} s, and 'more like this' {similar:.3f} s.",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=["rows", "labels"], default=["rows", "labels"])
    options = parser.parse_args()

    labelled = read_labelled(options.pictures, None, options.cache)
    vectors = labelled.segment.frame_vectors.astype(np.float32)
    classes = np.array([truth.objects[0].label_id for truth in labelled.truth.values()])
    if "rows" in options.only:
        project = project_of_copies(vectors, classes, 1_000_000, asked=1)
        project.start_from_examples(1, 2)
        measure("1,000,000 rows, one label", project)
    if "labels" in options.only:
        # Each label is what lies nearest to one of 1,000 pictures.
        centred = vectors - vectors.mean(axis=0)
        anchors = np.random.default_rng(0).choice(centred, 1000, replace=False)
        nearest = (centred @ (anchors.T / np.linalg.norm(anchors, axis=1))).argmax(axis=1)
        measure("100,000 rows, 1,000 labels", project_of_copies(vectors, nearest, 100_000, 1000))


if __name__ == "__main__":
    main()
