from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from nearplane_hashing import HyperplaneIndex
from tests.hashing.pools import clustered, distances, mean_near_share, near_share, planes


def test_quality_holds_after_doubling_with_different_rows(index, pool):
    other = clustered(len(pool), seed=7) * 2 + 3
    ids = [index.add(rows) for rows in np.split(other, 200)]
    both = np.vstack([pool, other])
    assert np.array_equal(np.concatenate(ids), np.arange(len(pool), len(both)))
    for source in (pool, other):
        shares = [near_share(both, index.nearest(w, b), w, b) for w, b in planes(source)]
        assert np.mean(shares) >= 0.9


@pytest.mark.parametrize("hashing", ["fitted", "textbook"])
def test_a_pool_grown_from_nothing_holds_every_row_once(pool, hashing):
    index = HyperplaneIndex.build(pool[:0], hashing=hashing)
    for rows in np.split(pool[:90_000], [0, 1, 31_999, 32_000, 32_001, 32_001, 50_000, 50_064]):
        index.add(rows)
    assert len(set(index.nearest(*next(planes(pool)), k=89_999))) == 89_999
    assert mean_near_share(index, pool[:90_000]) >= (0.9 if hashing == "fitted" else 0.05)


def test_quality_holds_after_the_nearest_tenth_is_removed(saved, pool):
    shares = []
    for w, b in planes(pool):
        index, gone = HyperplaneIndex.load(saved), np.argsort(distances(pool, w, b))[:20_000]
        index.remove(gone)
        ids = index.nearest(w, b)
        assert not set(ids) & set(gone)
        shares.append(near_share(pool, ids, w, b, gone))
    assert np.mean(shares) >= 0.9


def test_removing_twice_counts_once(index, pool):
    index.remove([4, 4, 9])
    index.remove(iter([9]))
    assert (len(index), index.size, index.dimension) == (len(pool) - 2, len(pool), 48)


def test_the_callers_array_may_change_afterwards():
    rows = np.eye(3, dtype=np.float32)
    index = HyperplaneIndex.build(rows)
    index.add(rows)
    rows[:] = 7
    assert np.array_equal(index.vectors(range(6)), np.tile(np.eye(3), (2, 1)))


def test_queries_run_while_rows_are_added(index, pool):
    both = np.vstack([pool, clustered(50_000, seed=3) + 2])
    with ThreadPoolExecutor(1) as thread:
        adding = thread.map(index.add, np.split(both[len(pool) :], 100))
        for w, b in list(planes(both)) * 20:
            ids = index.nearest(w, b)
            assert len(set(ids)) == 32
            assert (np.diff(distances(both[ids], w, b)) > -1e-12).all()
        assert sum(map(len, adding)) == 50_000
