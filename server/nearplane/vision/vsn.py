"""The Visual-Spatial Network, which learns what is important from frames without labels.

Bertasius, Park, Yu and Shi, "Unsupervised Learning of Important Objects from First-Person
Videos", ICCV 2017. Here the pathways read frozen DINOv2 features.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import safetensors.torch
import torch
from scipy import ndimage
from scipy.spatial.distance import cdist
from torch import nn

from nearplane.errors import InvalidInputError
from nearplane.vision.arrays import Floats
from nearplane.vision.frames import EncodedFrame
from nearplane.vision.pathways import Pathway, joined_inputs, pathway_inputs
from nearplane.vision.prior import Prior, estimate_prior, gaussian, recentred

MAX_TRAINING_FRAMES = 256  # For a project, where people wait. Each frame takes about 1 MB.
_ANCHOR_WIDTHS = 2  # After the first round the tie to the prior is this many times as loose.
_SALIENCE_POWER = 0.15
_SPREAD_WIDTH = 0.2
_SMOOTHING_PX = 4
_SETTLED = 0.8  # The overlap of successive maps at which the rounds stop.
_MAX_RECENTRINGS = 2
_CENTRED = 0.025  # A prior that would move less than this stays.
_REPORTS_APART = 16


@dataclass(frozen=True)
class Recipe:
    """What the paper's ablations vary."""

    spatial: tuple[bool, bool] = (False, True)  # Whether each pathway sees positions.
    prior: Prior | None = None  # None estimates it from the frames.
    max_alternations: int = 3


class Vsn(nn.Module):
    anchor: torch.Tensor  # (x, y, width)
    area: torch.Tensor  # The share of a frame that the taught masks cover.

    def __init__(self, width: int, recipe: Recipe = Recipe()) -> None:
        super().__init__()
        self.visual, self.spatial = (Pathway(width, spatial) for spatial in recipe.spatial)
        self.register_buffer("anchor", torch.zeros(3))
        self.register_buffer("area", torch.zeros(()))

    def importance(self, frame: EncodedFrame) -> Floats:
        """From 0 to 1, (h, w) at the frame's working size."""
        return to_pixel_map(frame, self.piece_importance(frame, frame.affinity()))

    def piece_importance(self, frame: EncodedFrame, affinity: Floats) -> Floats:
        """(pieces,)"""
        even = evened(frame, affinity, self.predict(frame) * frame.salience() ** _SALIENCE_POWER)
        anchored = self.anchored(frame, even)
        # Halfway to the taught area, so that large, vague maps do not outrank small, sure ones.
        scale = (self.area.item() / (anchored.mean() + 1e-9)) ** 0.5
        values: Floats = frame.regions.blend @ (anchored * scale)
        return values

    def predict(self, frame: EncodedFrame) -> Floats:
        """The pathways' mean, (patches,)."""
        inputs = pathway_inputs(frame)
        return (self.visual.predict(inputs) + self.spatial.predict(inputs)) / 2

    def anchored(self, frame: EncodedFrame, values: Floats) -> Floats:
        """Damps the patches' `values` far from the prior."""
        x, y, width = self.anchor.tolist()
        return values * gaussian(frame.positions(), (x, y), width)

    def to_bytes(self) -> bytes:
        return safetensors.torch.save(self.state_dict())

    @classmethod
    def from_bytes(cls, data: bytes) -> Vsn:
        weights = safetensors.torch.load(data)
        vsn = cls(weights["visual.hidden.weight"].shape[1] - 2)
        vsn.load_state_dict(weights)
        return vsn


def evened(frame: EncodedFrame, affinity: Floats, values: Floats) -> Floats:
    """The patches' `values`, evened out among nearby patches that look alike."""
    positions = frame.positions()
    apart = cdist(positions, positions, "sqeuclidean").astype(np.float32)
    weights = affinity**2 * np.exp(-apart / (2 * _SPREAD_WIDTH**2))
    even: Floats = weights @ values / weights.sum(axis=1)
    return even


def to_pixel_map(frame: EncodedFrame, piece_values: Floats) -> Floats:
    smooth: Floats = ndimage.gaussian_filter(piece_values[frame.regions.pieces()], _SMOOTHING_PX)
    return smooth.clip(0, 1)


def fit_vsn(
    frames: Sequence[EncodedFrame],
    seed: int = 0,
    on_progress: Callable[[float], None] | None = None,
    recipe: Recipe = Recipe(),
) -> Vsn:
    """Trains on all of the frames. `on_progress` gets the share done."""
    if not frames:
        raise InvalidInputError("The VSN needs at least one frame")
    report = on_progress or (lambda share: None)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        vsn = _Rounds(frames, recipe, report).run()
    report(1.0)
    return vsn


class _Rounds:
    """Cross-pathway supervision: each pathway learns from the other's maps, snapped to regions."""

    def __init__(
        self, frames: Sequence[EncodedFrame], recipe: Recipe, report: Callable[[float], None]
    ) -> None:
        self._frames, self._recipe, self._report = frames, recipe, report
        self._done = self._calls = 0
        self._prior = recipe.prior or estimate_prior(frames)
        self._inputs = joined_inputs(frames, self._pause)
        self._each_inputs = self._inputs.split([frame.attention.size for frame in frames])

    def run(self) -> Vsn:
        vsn, maps = self._initial_round()
        for _ in range(0 if self._recipe.prior else _MAX_RECENTRINGS):
            moved = recentred(self._prior, self._frames, maps)
            if math.dist(moved.centre, self._prior.centre) < _CENTRED:
                break
            self._prior = moved
            vsn, maps = self._initial_round()
        area = vsn.area.item()
        for _ in range(self._recipe.max_alternations):
            before = np.concatenate(maps)
            for student in (vsn.spatial, vsn.visual):  # V2S, then S2V.
                masks = self._segment(map(vsn.anchored, self._frames, maps, strict=True))
                maps = self._teach(student, masks, area)
            after = np.concatenate(maps)
            if np.minimum(before, after).sum() >= _SETTLED * np.maximum(before, after).sum():
                break
        if not self._recipe.max_alternations:
            vsn.spatial.load_state_dict(vsn.visual.state_dict())
        return vsn

    def _initial_round(self) -> tuple[Vsn, list[Floats]]:
        vsn = Vsn(len(self._frames[0].vector), self._recipe)
        masks = self._segment(_first_guess(frame, self._prior) for frame in self._frames)
        vsn.area.fill_(float(np.median([mask.mean() for mask in masks])))
        vsn.anchor = torch.tensor([*self._prior.centre, self._prior.width * _ANCHOR_WIDTHS])
        return vsn, self._teach(vsn.visual, masks, vsn.area.item())

    def _segment(self, maps: Iterable[Floats]) -> list[Floats]:
        return self._collect(
            _stretch(frame.regions.project(values)) ** self._prior.sharpness
            for frame, values in zip(self._frames, maps, strict=True)
        )

    def _teach(self, student: Pathway, masks: Sequence[Floats], area: float) -> list[Floats]:
        # Every mask is scaled to one area. A maximum over regions only grows masks, and left to
        # grow they take in the hands, then the worktop.
        targets = [np.minimum(mask * area / (mask.mean() + 1e-9), 1) for mask in masks]
        student.learn(self._inputs, targets, self._pause)
        self._done += 1
        return self._collect(student.predict(inputs) for inputs in self._each_inputs)

    def _collect[T](self, work: Iterable[T]) -> list[T]:
        results = []
        for result in work:
            results.append(result)
            self._pause()
        return results

    def _pause(self) -> None:
        self._calls += 1
        if self._calls % _REPORTS_APART == 0:
            self._report(self._done / (1 + _MAX_RECENTRINGS + 2 * self._recipe.max_alternations))


def _first_guess(frame: EncodedFrame, prior: Prior) -> Floats:
    """The prior, weighted towards what the backbone attends to."""
    return gaussian(frame.positions(), prior.centre, prior.width) * np.sqrt(frame.salience())


def _stretch(values: Floats) -> Floats:
    """From 0 to 1. The projection's floor, which the largest regions give every place, goes."""
    raised = np.maximum(values - np.median(values), 0)
    stretched: Floats = raised / (raised.max() + 1e-9)
    return stretched
