"""Chooses a frame's candidate regions, which become its rows in the index, and its seed mask."""

from contextlib import ContextDecorator
from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components
from threadpoolctl import threadpool_limits

from nearplane.vision.arrays import Floats, Mask, Size
from nearplane.vision.candidates import Candidates
from nearplane.vision.frames import EncodedFrame
from nearplane.vision.regions import Regions
from nearplane.vision.rows import describe_shapes
from nearplane.vision.shapes import measure_shapes
from nearplane.vision.vsn import Vsn

_CANDIDATES = 16
_SAME_IOU = 0.6
_SMALLEST = 0.002  # Of the frame.
_LEVELS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8)  # Of the frame's highest importance.
_IMPORTANCE_WEIGHT = 3
_SEED_FIT_WEIGHT = 1.5

# The products are small, and torch's and NumPy's idle threads would spin in each other's way.
_on_one_thread: ContextDecorator = threadpool_limits.wrap(limits=1)


@dataclass(frozen=True, eq=False)
class Proposals:
    candidates: Candidates  # The first is the seed mask.
    vectors: Floats  # (r, d + 10)


@_on_one_thread
def propose(frame: EncodedFrame, vsn: Vsn) -> Proposals:
    affinity = frame.affinity()
    members = _choose(frame, vsn, affinity, _CANDIDATES)
    shapes = measure_shapes(frame, members, affinity)
    vectors = describe_shapes(frame, shapes, np.arange(len(members)))
    return Proposals(_outlines(frame.regions, members), vectors)


@_on_one_thread
def seed_mask(frame: EncodedFrame, vsn: Vsn, size: Size) -> Mask:
    """The mask that a task opens with, (height, width). Never empty."""
    return _outlines(frame.regions, _choose(frame, vsn, frame.affinity(), 1)).mask(0, size)


def _choose(frame: EncodedFrame, vsn: Vsn, affinity: Floats, count: int) -> Mask:
    """The seed, then the likeliest objects that differ from those before them, (r, pieces)."""
    regions = frame.regions
    importance = vsn.piece_importance(frame, affinity)
    importance = (importance + 1e-9) / (importance.max() + 1e-9)
    above = [_main_part(regions, importance >= level, importance) for level in _LEVELS]
    members: Mask = np.vstack([regions.members(), above])
    members = members[members @ regions.areas >= _SMALLEST]
    shapes = measure_shapes(frame, members, affinity)
    weights = members * regions.areas

    scores = shapes.objectness() + _IMPORTANCE_WEIGHT * (weights @ importance) / shapes.area
    shared = weights @ importance**2
    fit = shared / (shapes.area + regions.areas @ importance**2 - shared)  # A soft IoU.
    chosen = [int(np.argmax(scores + _SEED_FIT_WEIGHT * np.log(fit + 1e-9)))]
    while len(chosen) < count:
        shared = weights @ members[chosen[-1]]
        scores[shared > _SAME_IOU * (shapes.area + shapes.area[chosen[-1]] - shared)] = -np.inf
        if np.isneginf(scores).all():
            break
        chosen.append(int(scores.argmax()))
    return members[chosen]


def _main_part(regions: Regions, members: Mask, importance: Floats) -> Mask:
    """The connected part of a set of pieces that holds the most importance."""
    _, parts = connected_components(regions.contacts[members][:, members], directed=False)
    main = np.zeros_like(members)
    main[members] = parts == np.bincount(parts, (importance * regions.areas)[members]).argmax()
    return main


def _outlines(regions: Regions, members: Mask) -> Candidates:
    return Candidates(np.take(members, regions.pieces(), axis=1))
