import numpy as np
import pytest

from nearplane_hashing import HyperplaneIndex, InvalidInputError

W = np.ones(3)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda index: index.build([[1.0], [np.nan]]), "row 1 of vectors holds NaN"),
        (lambda index: index.build(W), r"shape \(n, d\), not \(3,\)"),
        (lambda index: index.build(np.empty((3, 0))), "shape"),
        (lambda index: index.build([[1.0], [1.0, 2.0]]), "rectangular"),
        (lambda index: index.build([["a"]]), "real numbers"),
        (lambda index: index.build([W], hashing="md5"), "hashing must be"),
        (lambda index: index.build([W], seed=-1), "seed must be"),
        (lambda index: index.add(np.ones((2, 4))), r"shape \(n, 3\), not \(2, 4\)"),
        (lambda index: index.add([W, W * np.inf]), "row 1"),
        (lambda index: index.add([W * 1e6]), "too large for float16"),
        (lambda index: index.nearest(0 * W, 1.0), "w is zero"),
        (lambda index: index.nearest(W * np.nan, 1.0), "NaN"),
        (lambda index: index.nearest(W, np.inf), "finite"),
        (lambda index: index.nearest(np.ones(4), 0.0), r"shape \(3,\), not \(4,\)"),
        (lambda index: index.nearest(W, W), "one number"),
        (lambda index: index.nearest(W, 0.0, k=-1), "k must be"),
        (lambda index: index.nearest(W, 0.0, k=2.5), "k must be"),
        (lambda index: index.nearest(W, 0.0, exclude=W > 0), "whole-number ids, not bool"),
        (lambda index: index.remove([0, 3]), "id 3 is unknown"),
        (lambda index: index.vectors([-1]), "id -1 is unknown"),
        (lambda index: index.scores(W, 0.0, [7]), "id 7 is unknown"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(call, cause):
    index = HyperplaneIndex.build(np.eye(3, dtype=np.float16))
    with pytest.raises(InvalidInputError, match=cause):
        call(index)
    assert sorted(index.nearest(W, 0.0)) == [0, 1, 2]


@pytest.mark.parametrize("hashing", ["fitted", "textbook"])
def test_a_hashed_pool_refuses_the_same_hyperplanes(pool, hashing):
    index = HyperplaneIndex.build(pool[:40_000, :3], hashing=hashing)
    for w, b, cause in [
        (0 * W, 1.0, "w is zero"),
        ([1, np.nan, 1], 0.0, "finite"),
        ([1, -np.inf, 1], 0.0, "finite"),
        (W, np.nan, "finite"),
        (W, np.inf, "finite"),
    ]:
        with pytest.raises(InvalidInputError, match=cause):
            index.nearest(w, b)
