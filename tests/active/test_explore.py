import numpy as np
import pytest

from nearplane.active.audit import find_reserve
from nearplane.active.explore import clusters, similar_frames
from nearplane.active.pool import Pool
from nearplane.errors import InvalidInputError
from nearplane.simulation.held_out import Scorer, split
from tests.active.scenes import WIDTH, classes, project_of, regions


@pytest.fixture(scope="module")
def rare():
    """Label 1 is in 0.5% of the frames: the pool, and frames outside it."""
    return split(classes([40, *[398] * 20]), seed=0)


def assert_learns_from(frame_ids, labelled, held_out):
    project = project_of(labelled)
    project.start_from(frame_ids)
    for _ in range(3):
        project.label_batch(10)
    assert Scorer(held_out, 1)([project.model])[0] > 0.95


def test_a_label_in_half_a_percent_of_frames_starts_from_an_example_picture(rare):
    labelled, held_out = rare
    example = held_out.segment.frame_vectors[held_out.segment.frame_ids == held_out.holding(1)[0]]
    found, likeness = similar_frames(Pool.fit([labelled.segment]), example[0], 10)
    assert set(found.tolist()) <= set(labelled.holding(1))
    assert likeness.tolist() == sorted(likeness, reverse=True)
    assert_learns_from(found.tolist()[:2], labelled, held_out)


def test_a_label_in_half_a_percent_of_frames_starts_from_a_cluster(rare):
    labelled, held_out = rare
    wanted = set(labelled.holding(1))
    groups = clusters(Pool.fit([labelled.segment]), 48)
    shown = max((group.frame_ids for group in groups), key=lambda ids: len(wanted & {*ids}))
    assert len(wanted & {*shown}) >= 10
    assert sum(group.size for group in groups) == len(labelled.truth)
    assert_learns_from(shown[:2], labelled, held_out)


@pytest.mark.parametrize("labelled", [classes([100, 100]), regions(200)], ids=["frame", "region"])
def test_exploring_lists_neither_the_reserve_nor_the_example_itself(labelled):
    pool = Pool.fit([labelled.segment])
    listed = set(np.delete(pool.frame_ids, find_reserve(pool).positions).tolist())
    example = min(listed)
    assert set(similar_frames(pool, example, 500)[0].tolist()) == listed - {example}
    assert {i for group in clusters(pool, 5, shown=500) for i in group.frame_ids} == listed


def test_a_tiny_pool_has_fewer_clusters_than_asked_for():
    groups = clusters(Pool.fit([classes([1, 1, 1]).segment]), 48)
    assert sorted(group.frame_ids for group in groups) == [[1], [2], [3]]


@pytest.mark.parametrize("example", [np.ones(WIDTH + 1), np.full(WIDTH, np.nan)])
def test_a_malformed_example_is_refused(example):
    with pytest.raises(InvalidInputError, match="finite numbers"):
        similar_frames(Pool.fit([classes([5]).segment]), example, 3)
