"""Rows that a query must not return, as one bit a row."""

import numpy as np

from nearplane_hashing.arrays import Array, Ids
from nearplane_hashing.machine import compiled, inlined


@inlined
def is_hidden(bits: Array, row: int) -> bool:
    return bool(bits[row >> 3] >> (row & 7) & 1)


@compiled
def hide(bits: Array, ids: Ids, size: int) -> int:
    """Set the bits of those ids that exist, and count the ones that were not set before."""
    newly = 0
    for row in ids:
        if 0 <= row < size:
            newly += not is_hidden(bits, row)
            bits[row >> 3] |= 1 << (row & 7)
    return newly


def visible(bits: Array, size: int) -> Ids:
    return np.flatnonzero(np.unpackbits(~bits, count=size, bitorder="little"))
