import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse
from sklearn.cluster import ward_tree
from sklearn.feature_extraction.image import grid_to_graph

from nearplane.vision.candidates import Candidates
from nearplane.vision.merging import merge_tree
from nearplane.vision.regions import Regions

masks = arrays(bool, array_shapes(min_dims=3, max_dims=3, max_side=9))


@given(st.integers(1, 6), st.integers(2, 6), st.integers(0, 1000))
def test_merging_agrees_with_scikit_learns_ward_tree(rows, columns, seed):
    count = rows * columns
    features = np.random.default_rng(seed).normal(size=(count, 4)).astype(np.float32)
    grid = grid_to_graph(rows, columns)
    pairs = np.stack(sparse.triu(grid, 1).nonzero(), axis=1).astype(np.int32)
    expected = list(np.eye(count, dtype=bool))
    for left, right in ward_tree(features, connectivity=grid)[0]:
        expected.append(expected[left] | expected[right])
    tree = merge_tree(features, np.ones(count, np.float32), pairs, size_weight=1.0)
    np.testing.assert_array_equal(tree, expected[::-1])


def test_projection_is_the_mean_of_each_region_then_the_maximum_at_each_place():
    members = np.array([[1, 1, 1, 1], [1, 1, 0, 0], [0, 1, 1, 0]], bool)
    same = sparse.eye_array(4, dtype=np.float32, format="csr")
    areas = np.array([0.1, 0.3, 0.3, 0.3], np.float32)
    regions = Regions((4, 1), b"", np.packbits(members, axis=1), areas, areas, same, same)
    projected = regions.project(np.array([1, 0, 0.4, 0], np.float32))
    np.testing.assert_allclose(projected, [0.25, 0.25, 0.22, 0.22], rtol=1e-5)


def test_some_region_follows_the_things_outline(footage):
    for frame, mask in footage[:6]:
        outlines = Candidates(frame.regions.members()[:, frame.regions.pieces()])
        assert outlines.overlaps(mask)[0].max() > 0.8


@given(masks)
def test_candidates_survive_storage(masks):
    np.testing.assert_array_equal(Candidates.from_bytes(Candidates(masks).to_bytes()).masks, masks)
    for row, mask in enumerate(masks):
        [alone] = Candidates.from_bytes(Candidates(masks).to_bytes(), only=row).masks
        np.testing.assert_array_equal(alone, mask)


@given(masks.filter(lambda masks: masks[0].any()), st.integers(1, 40), st.integers(1, 40))
def test_a_candidate_is_never_empty_at_any_size(masks, width, height):
    mask = Candidates(masks).mask(0, (width, height))
    assert mask.shape == (height, width)
    assert mask.any()


def test_overlaps_with_a_mask_of_a_higher_resolution():
    candidates = Candidates(np.array([[[1, 1, 0, 0]], [[0, 1, 1, 1]]], bool))
    iou, inside = candidates.overlaps(np.tile(np.arange(40) < 15, (10, 1)))
    assert iou == pytest.approx([1.5 / 2, 0.5 / 4])
    assert inside == pytest.approx([1.5 / 2, 0.5 / 3])
    np.testing.assert_allclose(candidates.mutual_iou(), [[1, 0.25], [0.25, 1]])
