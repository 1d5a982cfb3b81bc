"""A frame's overlapping regions, and the paper's segmentation agent.

A frame is cut into small pieces that follow its edges. A region is a set of pieces.
"""

import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from nearplane.vision.arrays import Floats, Mask, Size

_PROJECTED_REGIONS = 140  # With more, the projection only copies the map that it is given.


@dataclass(frozen=True, eq=False)
class Regions:
    size: Size  # The working size, at which the pieces were cut.
    packed_pieces: bytes
    packed_members: NDArray[np.uint8]
    areas: Floats  # (pieces,) as shares of the frame
    rim: Floats  # (pieces,) the length of each along the frame's border, in pixels
    contacts: csr_array  # (pieces, pieces) the length of the edge that two share, in pixels
    blend: csr_array  # (pieces, patches) which patches speak for a piece; rows sum to 1

    @property
    def nbytes(self) -> int:
        sparse = sum(m.data.nbytes + m.indices.nbytes for m in (self.contacts, self.blend))
        return sparse + len(self.packed_pieces) + self.packed_members.nbytes + 16 * len(self.areas)

    def pieces(self) -> NDArray[np.uint16]:
        """The piece of each pixel, (h, w)."""
        return np.frombuffer(zlib.decompress(self.packed_pieces), np.uint16).reshape(
            self.size[::-1]
        )

    def members(self, count: int | None = None) -> Mask:
        """The pieces of the first `count` regions, (regions, pieces). Coarse ones come first."""
        return np.unpackbits(self.packed_members[:count], axis=1, count=len(self.areas)).view(bool)

    def to_patches(self, values: Floats) -> Floats:
        """From (..., pieces) to (..., patches)."""
        weights = np.maximum(self.areas @ self.blend, 1e-12)
        means: Floats = (values * self.areas) @ self.blend / weights
        return means

    def project(self, values: Floats) -> Floats:
        """Each region takes the mean of the patches' `values`; each place, its regions' maximum."""
        members = self.members(_PROJECTED_REGIONS).astype(np.float32)
        means = members @ (self.areas * (self.blend @ values)) / (members @ self.areas)
        return self.to_patches((members * means[:, None]).max(axis=0))
