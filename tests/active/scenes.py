"""Made-up pools whose true answers are known."""

import numpy as np

from nearplane.active.judgement import JudgedObject, Judgement
from nearplane.active.pool import Pool
from nearplane.active.segment import Segment
from nearplane.simulation.labelled import LabelledSet
from nearplane.simulation.loop import Project

WIDTH = 48
ROWS = 6  # Candidate regions in a frame.


def blobs(sizes, noise=0.6, seed=0):
    """Vectors around one centre for each size, shuffled, and the number of each one's blob."""
    rng = np.random.default_rng(seed)
    blob = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    centres = rng.normal(size=(len(sizes), WIDTH))
    vectors = 3 + centres[blob] + noise * rng.normal(size=(len(blob), WIDTH))
    return vectors.astype(np.float32), blob


def classes(sizes, noise=0.6, seed=0):
    """Label 1 is the first blob, label 2 the second, and so on."""
    vectors, blob = blobs(sizes, noise, seed)
    return LabelledSet.of_classes(vectors, [{f"{number:04d}"} for number in blob])


def regions(frames, noise=0.6, seed=0):
    """Each frame holds an object of label 1, which is exactly one of its separate candidates."""
    rng = np.random.default_rng(seed)
    wanted, places = rng.normal(size=WIDTH), rng.integers(ROWS, size=frames)
    rows = rng.normal(size=(frames, ROWS, WIDTH)).astype(np.float32)
    rows[np.arange(frames), places] = wanted + noise * rng.normal(size=(frames, WIDTH))
    apart = np.eye(ROWS, dtype=np.float32)
    truth = {
        number + 1: Judgement(
            number + 1,
            frozenset([1]),
            (JudgedObject(1, None, rows[number, place], apart[place], apart[place]),),
            apart,
        )
        for number, place in enumerate(places)
    }
    looks = rng.normal(size=(frames, WIDTH)).astype(np.float32)
    segment = Segment(np.array([*truth]), looks, np.full(frames, ROWS), rows.reshape(-1, WIDTH))
    return LabelledSet(segment, {1: "thing"}, truth)


def pool_of(vectors):
    """The frame at position n has the id n + 1."""
    return Pool.fit([Segment.of_frames(np.arange(1, len(vectors) + 1), vectors)])


def project_of(labelled, label_ids=(1,), seed=0):
    pool = Pool.fit([labelled.segment])
    return Project(pool, labelled, frozenset(label_ids), np.random.default_rng(seed))


def worked(labelled, batches, size=10, seed=0):
    """A project of label 1 that began from two positives."""
    project = project_of(labelled, seed=seed)
    project.start_from_examples(1, 2)
    for _ in range(batches):
        project.label_batch(size)
    return project


def answer(frame_id, present=(), asked=(1,), role="train"):
    return Judgement(frame_id, frozenset(asked), tuple(map(JudgedObject, present)), role=role)
