"""Find the rows of a large pool that lie nearest a hyperplane."""

from nearplane_hashing.checks import InvalidInputError
from nearplane_hashing.index import Hashing, HyperplaneIndex
from nearplane_hashing.storage import DamagedIndexError

__all__ = ["DamagedIndexError", "Hashing", "HyperplaneIndex", "InvalidInputError"]
