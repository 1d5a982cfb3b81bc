"""A region's vector: how it looks, then its place, size and shape, and its rank as a candidate.

Looks alone are not enough, since a part of a thing looks just as the whole does.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from nearplane.errors import InvalidInputError
from nearplane.vision.arrays import Floats, Mask, coverage, unit_rows
from nearplane.vision.frames import EncodedFrame
from nearplane.vision.shapes import Shapes, measure_shapes

_FIGURE_WEIGHT = 0.2  # Of each figure's spread, beside looks of length 1.
# With its rank, a first model starts from what the VSN knows, and not from nothing.
_RANK_WEIGHT, _DRAWN_RANK = 0.8, 1
_WHOLE_LEAK, _WHOLE_RAGGEDNESS = 0.47, 5.5  # Those of a candidate that is plainly one object.


def describe_shapes(frame: EncodedFrame, shapes: Shapes, ranks: ArrayLike) -> Floats:
    """(sets, d + 10). Rank 0 is the seed mask."""
    shares = shapes.cover / shapes.cover.sum(axis=1, keepdims=True)
    place = shares @ frame.positions() - 0.5
    figures = [  # Each over its usual spread among candidates.
        place / 0.18,
        place**2 / 0.04,
        shapes.size / 1.1,
        shapes.size**2 / 1.4,
        np.log(shapes.leak) / 0.33,
        np.log(shapes.raggedness) / 0.21,
        shapes.rim / 0.11,
    ]
    looks = unit_rows(shares @ frame.patches())
    standing = _RANK_WEIGHT / np.add(ranks, 1)
    columns = [looks, _FIGURE_WEIGHT * np.column_stack(figures), standing]
    return np.column_stack(columns).astype(np.float32)


def describe_mask(frame: EncodedFrame, mask: Mask) -> Floats:
    """The vector that a candidate would have in the place of `mask`, of any resolution."""
    if not mask.any():
        raise InvalidInputError("An empty mask has no vector")
    regions = frame.regions
    covered = np.bincount(regions.pieces().ravel(), coverage(mask, regions.size).ravel())
    shares = covered / regions.areas
    shapes = measure_shapes(frame, shares[None] >= shares.max() / 2, frame.affinity())
    # A person's mask is a whole object, however ragged it comes out on the pieces. Without this
    # an SVM learns that ragged means drawn.
    whole = replace(
        shapes,
        leak=shapes.leak.clip(max=_WHOLE_LEAK),
        raggedness=shapes.raggedness.clip(max=_WHOLE_RAGGEDNESS),
    )
    vector: Floats = describe_shapes(frame, whole, [_DRAWN_RANK])[0]
    return vector
