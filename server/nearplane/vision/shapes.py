"""Measures how much sets of pieces look like whole objects."""

from dataclasses import dataclass

import numpy as np

from nearplane.vision.arrays import Floats, Mask
from nearplane.vision.frames import EncodedFrame

_USUAL_AREA = 0.067


@dataclass(frozen=True, eq=False)
class Shapes:
    cover: Floats  # (sets, patches): the share of each patch that a set covers
    area: Floats  # (sets,) as a share of the frame
    leak: Floats  # (sets,) the normalised cut: how much of what it resembles lies outside it
    raggedness: Floats  # (sets,) outline over the root of area; about 4 for a square
    rim: Floats  # (sets,) the share of its outline that is the frame's border

    @property
    def size(self) -> Floats:
        """The log of the area, 0 for that of a usual object."""
        size: Floats = np.log(self.area / _USUAL_AREA)
        return size

    def objectness(self) -> Floats:
        """Higher for a self-contained, compact thing of middling size, clear of the border."""
        # The weights are rounded from a logistic fit of which regions match an object.
        outline = np.log(self.raggedness) + 7 * self.rim
        score = -0.3 * self.size**2 - 3.5 * np.log(self.leak) - outline
        return score.astype(np.float32)


def measure_shapes(frame: EncodedFrame, members: Mask, affinity: Floats) -> Shapes:
    """`members` is (sets, pieces), and no set is empty."""
    regions = frame.regions
    inside = members.astype(np.float32)
    cover = regions.to_patches(inside)
    resembled = cover @ affinity
    volume = resembled.sum(axis=1)
    cut = (resembled * (1 - cover)).sum(axis=1)
    rim = inside @ regions.rim
    outline = rim + ((inside @ regions.contacts) * (1 - inside)).sum(axis=1)
    area = inside @ regions.areas
    return Shapes(
        cover=cover,
        area=area,
        # The added patch makes a set that fills the frame leak wholly, not by 0 / 0.
        leak=(cut + 1) / (np.minimum(volume, affinity.sum() - volume) + 1),
        raggedness=outline / np.sqrt(area * regions.size[0] * regions.size[1]),
        rim=rim / outline,
    )
