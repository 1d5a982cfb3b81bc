import numpy as np
import pytest

from nearplane_hashing import HyperplaneIndex
from nearplane_hashing.textbook import query_keys, row_keys
from tests.hashing.pools import mean_near_share


@pytest.mark.parametrize("pairs", [1, 2])
@pytest.mark.parametrize("degrees", [0, 20, 45, 70, 90, 120, 160, 180])
def test_the_collision_law(pairs, degrees):
    rng, theta, tables = np.random.default_rng(0), np.radians(degrees), 100_000
    w, across = np.linalg.qr(rng.standard_normal((8, 2))).Q.T
    row = np.cos(theta) * w + np.sin(theta) * across
    projections = rng.standard_normal((tables, pairs, 2, 8))
    observed = np.mean(row_keys(projections, row[None])[0] == query_keys(projections, w))
    law = (1 / 4 - (theta - np.pi / 2) ** 2 / np.pi**2) ** pairs
    assert observed == pytest.approx(law, abs=4 * np.sqrt(law / tables) + 1e-9)


def test_in_few_dimensions_it_beats_chance():
    """There the angles vary, so the law has a slope to work with."""
    pool = np.random.default_rng(0).standard_normal((250_000, 2)).astype(np.float32)
    table = HyperplaneIndex.build(pool, hashing="textbook")
    # 4,000 random rows would hold 4 of the nearest 0.1%: an eighth of a batch.
    assert mean_near_share(table, pool) > 1.5 / 8
