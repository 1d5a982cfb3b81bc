"""A hierarchy of overlapping regions, and the paper's segmentation agent."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import ward_tree
from sklearn.feature_extraction.image import grid_to_graph

from nearplane.vision.arrays import Floats, Mask

_REGIONS = 140


@dataclass(frozen=True, eq=False)
class Regions:
    pieces: NDArray[np.uint16]  # (h, w): the piece that each pixel belongs to
    members: Mask  # (regions, pieces)

    @property
    def nbytes(self) -> int:
        return self.pieces.nbytes + self.members.nbytes

    def means(self, values: Floats) -> Floats:
        means: Floats = self.members @ values.ravel() / self.members.sum(axis=1, dtype=np.float32)
        return means

    def project(self, values: Floats) -> Floats:
        """Each region takes the mean of `values`; each pixel, the maximum of its regions."""
        best: Floats = (self.members * self.means(values)[:, None]).max(axis=0)
        return best.reshape(values.shape)


def find_regions(patches: Floats) -> Regions:
    height, width, _ = patches.shape
    count = height * width
    flat = patches.reshape(count, -1)
    merges = ward_tree(flat, connectivity=grid_to_graph(height, width))[0]
    members = np.eye(2 * count - 1, count, dtype=bool)
    for node, (left, right) in enumerate(merges, start=count):
        members[node] = members[left] | members[right]
    pieces = np.arange(count, dtype=np.uint16).reshape(height, width)
    return Regions(pieces, members[-_REGIONS:].copy())
