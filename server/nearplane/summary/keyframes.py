"""Puts keyframes in order, so that every storyboard is the start of any longer one."""

from dataclasses import dataclass

import numpy as np

from nearplane.summary.things import Indices
from nearplane.vision.arrays import Floats

MAX_KEYFRAMES = 500
_MOST_CANDIDATES = 1000
_MOST_TO_COVER = 1000
_REACH = 0.7  # How unlike a region may be and still count as shown, over the usual distance.
_NEARLY_AS_TELLING = 0.95


@dataclass(frozen=True, eq=False)
class Contents:
    """A row for each frame, in order of time."""

    looks: Floats  # (frames, k, d): its most important regions, each of length 1
    weights: Floats  # (frames, k): their importance
    prominence: Floats  # How clearly anything in it matters.
    events: Indices
    groups: Indices  # That of its main region. No group spans two events.
    quality: Floats  # That region's importance, less if the frame is blurred.


def usual_length(duration_s: float, events: int) -> int:
    """One for each event, and more for a longer video."""
    by_duration = min(round(5 * (duration_s / 60) ** 0.5), 60)
    return min(max(events, by_duration), MAX_KEYFRAMES)


def rank_keyframes(frames: Contents) -> list[int]:
    """Each next keyframe shows the most that the earlier ones do not. Every event gets one first.

    Of a group's frames that would add about as much, the one of the highest quality is taken.
    """
    candidates = _shortlist(frames)
    events, groups = frames.events[candidates], frames.groups[candidates]
    worth = frames.prominence[candidates]
    unshown = _shown_by(frames, candidates)
    left, in_bare_event = np.ones(len(candidates), bool), np.ones(len(candidates), bool)
    ranked = []
    for _ in range(min(MAX_KEYFRAMES, len(candidates))):
        eligible = in_bare_event if in_bare_event.any() else left
        gains = np.where(eligible, unshown.sum(axis=1) * worth, -1)
        peers = (groups == groups[gains.argmax()]) & (gains >= _NEARLY_AS_TELLING * gains.max())
        best = np.where(peers, frames.quality[candidates], -1).argmax()
        ranked.append(int(candidates[best]))
        left[best] = False
        in_bare_event &= events != events[best]
        unshown -= unshown[best].copy()
        np.maximum(unshown, 0, out=unshown)
    return ranked


def _shown_by(frames: Contents, candidates: Indices) -> Floats:
    """How much of each sampled region's importance each candidate shows, (candidates, regions)."""
    sampled = slice(None, None, 1 + len(frames.looks) // _MOST_TO_COVER)
    regions = np.concatenate(frames.looks[sampled])
    weights = frames.weights[sampled] / frames.weights[sampled].sum(axis=1, keepdims=True)

    def distances(places: Indices) -> Floats:
        each = [frames.looks[places, rank] @ regions.T for rank in range(frames.looks.shape[1])]
        nearest: Floats = 1 - np.max(each, axis=0)
        return nearest

    reach = _REACH * max(float(distances(candidates).mean()), 1e-3)
    shown = np.zeros((len(candidates), len(regions)), np.float32)
    # With its neighbours, so that a frame from the midst of an action beats a passing one.
    for step, share in ((-1, 0.25), (0, 0.5), (1, 0.25)):
        beside = (candidates + step).clip(0, len(frames.looks) - 1)
        beside = np.where(frames.events[beside] == frames.events[candidates], beside, candidates)
        shown += share * np.exp(-((distances(beside) / reach) ** 2)) * weights.ravel()
    return shown


def _shortlist(frames: Contents) -> Indices:
    """The best frame of each event, and of each stretch of the video."""
    best_first = np.argsort(-frames.quality, kind="stable")
    stretches = np.arange(len(best_first)) * _MOST_CANDIDATES // len(best_first)
    parts = (frames.events, stretches)
    firsts = [np.unique(part[best_first], return_index=True)[1] for part in parts]
    return np.unique(best_first[np.concatenate(firsts)])
