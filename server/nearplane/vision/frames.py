"""What the backbone keeps of a frame for region work."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nearplane.vision.arrays import Floats
from nearplane.vision.regions import Regions


@dataclass(frozen=True, eq=False)
class EncodedFrame:
    vector: Floats  # (d,): the class token
    patches: NDArray[np.float16]  # (h, w, d)
    regions: Regions

    @property
    def nbytes(self) -> int:
        return self.vector.nbytes + self.patches.nbytes + self.regions.nbytes
