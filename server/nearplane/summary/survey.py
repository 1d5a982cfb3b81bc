"""What is kept of a frame's candidate regions: a small part of what its features take."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import batched

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from nearplane.summary.cues import frame_cues, frequency_cues
from nearplane.summary.hands import HandFinder
from nearplane.summary.motion import Movement
from nearplane.vision.arrays import Floats, unit_rows
from nearplane.vision.frames import EncodedFrame
from nearplane.vision.proposals import propose
from nearplane.vision.shapes import measure_shapes
from nearplane.vision.vsn import Vsn

_ITEMS_PER_THREAD = 4


@dataclass(frozen=True, eq=False)
class Survey:
    outlines: bytes  # Of `Candidates`.
    packed_looks: NDArray[np.float16]
    overlaps: Floats  # (r, r): what two regions share, as a part of the smaller
    own_cues: Floats  # (r, c): the VSN's two, and the frame's others if they were asked for

    @property
    def looks(self) -> Floats:
        """(r, d), of length 1."""
        return self.packed_looks.astype(np.float32)

    @property
    def vsn_scores(self) -> Floats:
        return self.own_cues[:, 0]

    @property
    def vsn_means(self) -> Floats:
        return self.own_cues[:, 1]

    def cues(self, others: Sequence[Survey]) -> Floats:
        """All of `CUES`. The regions' frequency is measured among the `others`."""
        return np.hstack([self.own_cues, frequency_cues(self.looks, [it.looks for it in others])])


def survey_frame(
    frame: EncodedFrame,
    vsn: Vsn,
    picture: Image.Image,
    movement: Movement | None = None,
    hands: HandFinder | None = None,
) -> Survey:
    """Without `hands`, only the VSN's cues are measured."""
    regions, affinity = frame.regions, frame.affinity()
    candidates, pieces = propose(frame, vsn).candidates, regions.pieces()
    sizes = np.bincount(pieces.ravel())
    inside = np.array([np.bincount(pieces[it], minlength=len(sizes)) for it in candidates.masks])
    members = inside / sizes >= (inside / sizes).max(axis=1, keepdims=True) / 2
    shapes = measure_shapes(frame, members, affinity)
    weights = members * regions.areas

    importance = vsn.piece_importance(frame, affinity).clip(1e-9, 1)
    peaks = (importance / importance.max()) ** 2
    shared = weights @ peaks
    fit = shared / (shapes.area + regions.areas @ peaks - shared)  # A soft IoU with the VSN's map.
    columns = [fit, weights @ importance / shapes.area]
    if hands:
        columns.append(frame_cues(frame, candidates.masks, shapes, picture, movement, hands))
    overlaps = weights @ members.T / np.minimum.outer(shapes.area, shapes.area)
    return Survey(
        outlines=candidates.to_bytes(),
        packed_looks=look_of(frame, shapes.cover).astype(np.float16),
        overlaps=overlaps.astype(np.float32),
        own_cues=np.column_stack(columns).astype(np.float32),
    )


def look_of(frame: EncodedFrame, cover: Floats) -> Floats:
    """The mean feature of the patches that each row of `cover` weighs, of length 1."""
    return unit_rows(cover @ unit_rows(frame.patches()))


def in_parallel[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """In order. Only a few items are read ahead, and no thread works while the caller does."""
    with ThreadPoolExecutor(threads) as pool:
        for some in batched(items, _ITEMS_PER_THREAD * threads, strict=False):
            yield from list(pool.map(work, some))
