"""What the backbone keeps of a frame for region work."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from nearplane.vision.arrays import Floats, cell_centres, unit_rows
from nearplane.vision.regions import Regions

_AFFINITY_SCALE = 0.2
_SALIENCE_PATCHES = 0.7


@dataclass(frozen=True, eq=False)
class EncodedFrame:
    vector: Floats  # (d,): the class token
    patch_levels: NDArray[np.int8]  # (patches, d), in reading order
    patch_steps: Floats  # (d,): what one level is worth
    attention: Floats  # (rows, columns): where the class token looks; sums to 1
    regions: Regions

    @property
    def nbytes(self) -> int:
        arrays = (self.vector, self.patch_levels, self.patch_steps, self.attention)
        return sum(array.nbytes for array in arrays) + self.regions.nbytes

    def patches(self) -> Floats:
        """(patches, d)"""
        return self.patch_levels * self.patch_steps

    def positions(self) -> Floats:
        """Each patch's (x, y), from 0 to 1."""
        return cell_centres(*self.attention.shape)

    def salience(self) -> Floats:
        """The attention on each patch, smoothed, with a mean of 1."""
        smooth: Floats = ndimage.gaussian_filter(self.attention, _SALIENCE_PATCHES).ravel()
        return smooth * np.float32(smooth.size)

    def affinity(self) -> Floats:
        """How alike each two patches look, from 0 to 1."""
        units = unit_rows(self.patches())
        alike: Floats = np.exp((units @ units.T - 1) / _AFFINITY_SCALE)
        return alike
