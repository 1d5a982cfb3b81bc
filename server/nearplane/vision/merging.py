"""Builds a tree of regions by merging the two most alike neighbours, again and again."""

import numba
import numpy as np
from numpy.typing import NDArray

from nearplane.vision.arrays import Floats, Mask


def merge_tree(
    features: Floats, areas: Floats, neighbours: NDArray[np.int32], size_weight: float
) -> Mask:
    """The pieces of every node, (nodes, pieces), with the last merged first.

    `neighbours` lists each touching pair once, (pairs, 2), and connects all pieces. A
    `size_weight` of 1 is Ward's criterion; with less, a small distinct thing stays apart longer.
    """
    count = len(features)
    members = np.eye(2 * count - 1, count, dtype=bool)
    centres = np.concatenate([features, features[1:]], dtype=np.float32)
    sizes = np.concatenate([areas, areas[1:]], dtype=np.float32)
    _merge(members, centres, sizes, neighbours.copy(), size_weight)
    return members[::-1]


@numba.njit(cache=True, nogil=True, fastmath=True)
def _merge(
    members: Mask, centres: Floats, sizes: Floats, pairs: NDArray[np.int32], size_weight: float
) -> None:
    """Fills in the rows after the pieces' own. `pairs` shrinks to those between live nodes."""
    nodes, pieces = members.shape
    live = len(pairs)
    costs = np.full(live, -1.0)  # Negative until it is known.
    paired_with = np.full(nodes, -1)
    left = right = -1  # The last two merged, which are now `node - 1`.
    for node in range(pieces, nodes):
        kept = cheapest = 0
        for pair in range(live):
            one, other, cost = pairs[pair, 0], pairs[pair, 1], costs[pair]
            if one in (left, right):
                one, other = other, one
            if other in (left, right):
                if one in (left, right) or paired_with[one] == node:
                    continue
                paired_with[one], other, cost = node, node - 1, -1.0
            if cost < 0:
                distance = np.float32(0)
                for axis in range(centres.shape[1]):
                    distance += (centres[one, axis] - centres[other, axis]) ** 2
                size = sizes[one] * sizes[other] / (sizes[one] + sizes[other])
                cost = distance * size**size_weight
            pairs[kept, 0], pairs[kept, 1], costs[kept] = one, other, cost
            if cost < costs[cheapest]:
                cheapest = kept
            kept += 1
        live, left, right = kept, pairs[cheapest, 0], pairs[cheapest, 1]
        sizes[node] = sizes[left] + sizes[right]
        for axis in range(centres.shape[1]):
            total = centres[left, axis] * sizes[left] + centres[right, axis] * sizes[right]
            centres[node, axis] = total / sizes[node]
        for piece in range(pieces):
            members[node, piece] = members[left, piece] | members[right, piece]
