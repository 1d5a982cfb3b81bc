"""Finds a video's frames in which nothing has changed, so that they can share one description."""

import numpy as np
from PIL import Image

_GRID = (96, 96)  # Cells large enough to average out codec noise, and small enough to show a bird.
_NOISE_LEVELS = 6


class StillRun:
    """Frames are compared with the run's first, so a slow drift counts as a change in the end."""

    def __init__(self) -> None:
        self._first_index = 0
        self._size = (0, 0)
        self._cells = np.zeros(0, np.int16)

    def first_index(self, index: int, image: Image.Image) -> int:
        """Where the run that this frame belongs to began. A changed frame begins a new one."""
        cells = np.asarray(image.resize(_GRID, Image.Resampling.BOX), np.int16)
        if image.size != self._size or np.abs(cells - self._cells).max() > _NOISE_LEVELS:
            self._first_index, self._size, self._cells = index, image.size, cells
        return self._first_index
