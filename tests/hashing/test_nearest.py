from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nearplane_hashing import HyperplaneIndex
from nearplane_hashing.index import EXACT_ROWS
from tests.hashing.pools import clustered, distances, mean_near_share, near_share, planes


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    rows=st.integers(0, 80),
    dimension=st.integers(1, 20),
    k=st.integers(0, 100),
    precision=st.sampled_from([np.float16, np.float32, np.float64]),
    exclude=st.sets(st.integers(-5, 100)),
)
def test_a_small_pool_is_exact(rows, dimension, k, precision, exclude):
    rng = np.random.default_rng(rows)
    pool = rng.standard_normal((rows, dimension)).astype(precision)
    w = rng.standard_normal(dimension)
    order = np.argsort(distances(pool, w, 0.3), kind="stable")
    ids = HyperplaneIndex.build(pool).nearest(w, 0.3, k, exclude)
    assert ids.dtype == np.int64
    assert ids.tolist() == [row for row in order if row not in exclude][:k]


def test_picks_are_near_and_in_order(index, pool):
    assert mean_near_share(index, pool) >= 0.9
    for w, b in planes(pool):
        assert (np.diff(distances(pool[index.nearest(w, b)], w, b)) > -1e-12).all()


def test_picks_come_from_all_along_the_boundary():
    rng = np.random.default_rng(0)
    places = rng.integers(40, size=200_000)
    pool = rng.standard_normal((200_000, 48)).astype(np.float32)
    pool[np.arange(200_000), places] += 30
    pool[:, -1] += np.linspace(0, 1.2, 40)[places]
    ids = HyperplaneIndex.build(pool).nearest(np.eye(48)[-1], 0.0)
    assert len(set(places[ids])) >= 16


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda pool: pool[:, :1], id="one dimension"),
        pytest.param(lambda pool: np.tile(pool, 3), id="a cache line and a bit, of low rank"),
        pytest.param(lambda pool: pool.astype(np.float16), id="float16"),
        pytest.param(lambda pool: pool.astype(np.float64) * 1e-100, id="tiny"),
        pytest.param(lambda pool: pool * np.float32(1e30), id="huge"),
        pytest.param(lambda pool: pool + 1000, id="far from the origin"),
        pytest.param(lambda pool: pool * np.logspace(-3, 3, 48, dtype="f4"), id="mixed units"),
        pytest.param(lambda pool: np.maximum(pool - 1, 0), id="sparse"),
        pytest.param(lambda pool: pool * np.exp(pool[::-1, :1]), id="mixed lengths"),
        pytest.param(lambda pool: np.repeat(pool[:6000], 20, axis=0), id="duplicates"),
        pytest.param(lambda pool: pool * (pool[::-1, :1] > 0), id="half the rows are zero"),
        pytest.param(lambda pool: np.vstack([pool[:20] * 1e5, pool]), id="outliers"),
        pytest.param(lambda pool: np.asfortranarray(pool), id="column order"),
    ],
)
def test_any_kind_of_pool(pool, change):
    changed = change(pool[:120_000])
    assert mean_near_share(HyperplaneIndex.build(changed), changed) >= 0.9


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_length_of_w_does_not_matter(index, pool, scale):
    shares = [near_share(pool, index.nearest(w * scale, b * scale), w, b) for w, b in planes(pool)]
    assert np.mean(shares) >= 0.9


@pytest.mark.parametrize("b", [50.0, -1e6])
def test_a_hyperplane_that_misses_the_pool(index, pool, b):
    shares = [near_share(pool, index.nearest(w, b), w, b) for w, _ in planes(pool)]
    assert np.mean(shares) >= 0.9


@pytest.mark.parametrize("hashing", ["fitted", "textbook"])
@pytest.mark.parametrize("b", [0.0, -4.0, 1e300, -1.7e308])
def test_identical_rows_still_fill_a_batch(hashing, b):
    index = HyperplaneIndex.build(np.ones((EXACT_ROWS + 5000, 4), np.float32), hashing=hashing)
    assert len(set(index.nearest(np.ones(4), b))) == 32


@pytest.mark.parametrize("hashing", ["fitted", "textbook"])
@pytest.mark.parametrize(
    ("k", "left"), [(2000, 60_000), (39_000, 40_000), (32, 40), (32, 7), (32, 0)]
)
def test_a_batch_is_full_while_rows_remain(pool, hashing, k, left):
    rows = pool[:100_000]
    w, b = next(planes(rows))
    order = np.argsort(-distances(rows, w, b))
    ids = HyperplaneIndex.build(rows, hashing=hashing).nearest(w, b, k, exclude=order[left:])
    assert len(ids) == len(set(ids)) == min(k, left)
    assert set(ids) <= set(order[:left])


def test_quality_holds_when_most_of_the_boundary_is_excluded(index, pool):
    shares = []
    for w, b in planes(pool):
        distance = distances(pool, w, b)
        gone = np.flatnonzero((distance < np.quantile(distance, 0.3)) & (pool[:, 0] > -1))
        shares.append(near_share(pool, index.nearest(w, b, exclude=gone), w, b, gone))
    assert np.mean(shares) >= 0.9


def test_a_large_batch_is_as_near_as_a_small_one(index, pool):
    shares = [near_share(pool, index.nearest(w, b, k=150), w, b) for w, b in planes(pool)]
    assert np.mean(shares) >= 0.9


def test_one_hyperplane_serves_batch_after_batch(index, pool):
    w, b = next(planes(pool))
    served, shares = [], []
    for _ in range(20):
        ids = index.nearest(w, b, exclude=served)
        shares.append(near_share(pool, ids, w, b, gone=served))
        served.extend(ids)
    assert len(set(served)) == 20 * 32
    assert np.mean(shares) >= 0.9


def test_a_seed_fixes_the_answers_in_every_thread(index, pool):
    queries = list(planes(pool)) * 10
    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(lambda plane: index.nearest(*plane, exclude=[5]), queries))
    rebuilt = HyperplaneIndex.build(pool, seed=0)
    assert np.array_equal(answers, [rebuilt.nearest(w, b, exclude=[5]) for w, b in queries])


def test_every_float16_value_is_scored_exactly():
    values = np.arange(2**16, dtype=np.uint16).view(np.float16)
    values = values[np.isfinite(values)]
    assert np.array_equal(HyperplaneIndex.build(values[:, None]).scores([1.0], 0.0), values)


def test_scores_and_vectors_cover_added_and_removed_rows():
    rows = clustered(50, seed=2)
    index = HyperplaneIndex.build(rows[:30])
    index.add(rows[30:])
    index.remove([3])
    assert np.array_equal(index.vectors([49, 3, 30]), rows[[49, 3, 30]])
    assert np.allclose(index.scores(rows[0], 2.0), rows @ rows[0] + 2, atol=1e-4)
    assert np.array_equal(index.scores(np.zeros(48), 2.0, [40, 3]), [2, 2])
