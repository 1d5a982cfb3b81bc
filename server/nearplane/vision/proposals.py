"""Chooses a frame's candidate regions, which become its rows in the index, and its seed mask."""

from dataclasses import dataclass

import numpy as np

from nearplane.vision.arrays import Floats, Mask, Size, coverage
from nearplane.vision.candidates import Candidates
from nearplane.vision.frames import EncodedFrame
from nearplane.vision.vsn import Vsn

_CANDIDATES = 16


@dataclass(frozen=True, eq=False)
class Proposals:
    candidates: Candidates  # The first is the seed mask.
    vectors: Floats  # (r, d)


def propose(frame: EncodedFrame, vsn: Vsn) -> Proposals:
    regions = frame.regions
    masks = regions.members[:, regions.pieces]
    iou = Candidates(masks).mutual_iou()
    scores = regions.means(vsn.importance(frame)) * masks.mean(axis=(1, 2)) ** 0.2
    kept: list[int] = []
    for region in np.argsort(-scores):
        if len(kept) < _CANDIDATES and not (iou[region, kept] > 0.4).any():
            kept.append(int(region))
    vectors = np.stack([describe_mask(frame, mask) for mask in masks[kept]])
    return Proposals(Candidates(masks[kept].repeat(4, axis=1).repeat(4, axis=2)), vectors)


def seed_mask(frame: EncodedFrame, vsn: Vsn, size: Size) -> Mask:
    """The mask that a task opens with, (height, width). Never empty."""
    return propose(frame, vsn).candidates.mask(0, size)


def describe_mask(frame: EncodedFrame, mask: Mask) -> Floats:
    """The mean patch feature under a mask of any resolution, (d,)."""
    height, width, _ = frame.patches.shape
    weights = coverage(mask, (width, height))
    vector: Floats = np.tensordot(weights / weights.sum(), frame.patches.astype(np.float32))
    return vector
