"""Batches that share a stock must keep the promises of those that do not."""

from dataclasses import replace
from functools import cache

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nearplane.active.selection import BatchRequest, choose_batch
from nearplane.active.stock import Stock
from nearplane.active.training import Trainer
from tests.active.scenes import answer, blobs, pool_of, regions, worked


@cache
def begun():
    return worked(regions(400), batches=1)


def lease(pool, model, size, leased, stock, label_ids=(1,)):
    request = BatchRequest(size, label_ids, leased, (), leased, 0, 1000, stock)
    return [pick.frame_id for pick in choose_batch(pool, model, request, np.random.default_rng(0))]


def test_small_batches_from_one_search_are_those_of_a_large_one(monkeypatch):
    pool, model, stock, leased, searches = begun().pool, begun().model, Stock(), [], []
    together, nearest = lease(pool, model, 3, [], None), pool.index.nearest
    monkeypatch.setattr(
        pool.index, "nearest", lambda *plane, **rest: searches.append(1) or nearest(*plane, **rest)
    )
    for _ in range(3):
        leased += lease(pool, model, 1, leased, stock)
    assert (set(leased), len(searches)) == (set(together), 1)


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 40)), max_size=8))
def test_processes_with_stocks_of_their_own_never_share_a_frame(calls):
    stocks, leased = [Stock() for _ in range(3)], []
    for process, size in calls:
        leased += lease(begun().pool, begun().model, size, leased, stocks[process])
    assert len(set(leased)) == sum(size for _, size in calls)


def test_a_frame_in_stock_goes_when_its_twin_is_leased_elsewhere():
    vectors, blob = blobs([100, 100], noise=1)
    pool = pool_of(np.vstack([vectors, vectors + 0.01]))
    trainer = Trainer(pool)
    trainer.update(answer(number + 1, [1] * int(blob[number])) for number in range(20))
    model, stock = trainer.train(), Stock()
    (first,) = lease(pool, model, 1, [], stock)
    assert lease(pool, model, 1, [], stock) == [first]
    assert first not in lease(pool, model, 1, [(first + 199) % 400 + 1], stock)


def test_a_new_model_gets_new_picks():
    pool, model, stock = begun().pool, begun().model, Stock()
    earlier, plane = lease(pool, model, 3, [], stock), model.hyperplanes[1]
    turned = replace(model, hyperplanes={1: replace(plane, w=plane.w[::-1].copy())})
    later = lease(pool, turned, 3, [], stock)
    assert set(earlier) != set(later) == set(lease(pool, turned, 3, [], None))
