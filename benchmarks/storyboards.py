"""A storyboard's events and keyframes, beside simpler ways to find them.

    python -m benchmarks.storyboards VIDEOS CLIPS

VIDEOS has first-person videos and segments.csv; CLIPS has uncut clips named after their kitchen.
"""

import argparse
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from benchmarks.storyboard_measures import (
    LENGTHS,
    Action,
    boundary_f1,
    covered,
    covered_uniformly,
    read_actions,
)
from nearplane.commands.storyboard import read_footage
from nearplane.summary.events import cut_events
from nearplane.summary.footage import Footage, Skim, Summariser
from nearplane.summary.histograms import COLOUR_SHARE, joint_histograms
from nearplane.vision.arrays import Floats, unit_rows
from nearplane.vision.backbone import Backbone
from nearplane.vision.settings import BackboneSettings

_OMEGAS = 0.1 * 1.07 ** np.arange(32)
_SPLICES = 40
_LONGEST_SCENE = 20


@dataclass(frozen=True, eq=False)
class Video:
    name: str
    times: np.ndarray
    end_s: float
    skim: Skim
    actions: list[Action]
    keyframes: list[float]

    @property
    def changes_of_kitchen(self) -> list[float]:
        return [new.start_s for old, new in pairwise(self.actions) if old.kitchen != new.kitchen]


def new_summariser() -> Summariser:
    threads = os.process_cpu_count() or 1
    return Summariser(Backbone(BackboneSettings(), threads), threads, lambda *_: None)


@contextmanager
def opened(path: Path) -> Iterator[Footage]:
    with tempfile.TemporaryFile() as spool:
        yield read_footage(path, spool, 1, lambda *_: None)[0]


def study(summariser: Summariser, path: Path, actions: list[Action] | None) -> Video:
    with opened(path) as footage:
        ranked = summariser.summarise(footage).ranked if actions else []
        actions = actions or [Action(0, footage.end_s, path.name[:3], frozenset())]
        keyframes = [moment.time_s for moment in ranked]
        skim = summariser.skim(footage)
        return Video(path.stem, footage.times, footage.end_s, skim, actions, keyframes)


def show_events(videos: Sequence[Video], clips: Sequence[Video]) -> None:
    """A fixed Omega is swept for each kind of histogram, so that each is seen at its best."""
    print("| Histograms | Omega | F1 | Events in one kitchen | Clips cut | F1 on splices |")
    print("|---|---|---|---|---|---|")
    _, row = _score_events(videos, clips, COLOUR_SHARE, None)
    print(f"| **Both, as shipped** | The video's own | {row} |")
    for name, share in (("Both", COLOUR_SHARE), ("Lab colour", 1.0), ("Backbone vectors", 0.0)):
        scored = [(*_score_events(videos, clips, share, omega), omega) for omega in _OMEGAS]
        passing = [omega for merit, _, omega in scored if merit >= 0.95]
        _, row, omega = max(scored)
        span = f"{passing[0]:.2f} to {passing[-1]:.2f}" if passing else "none"
        print(f"| {name} | {omega:.2f} (good: {span}) | {row} |")


def _score_events(
    videos: Sequence[Video], clips: Sequence[Video], share: float, omega: float | None
) -> tuple[float, str]:
    """The mean F1 on splices, or 0 if a target is missed, and the table's cells."""
    looks = {
        it: joint_histograms(it.skim.colours, it.skim.vectors, share) for it in [*videos, *clips]
    }

    def cuts(video: Video) -> list[float]:
        return cut_events(video.times, looks[video], video.end_s, omega)[1:-1]

    f1 = min(boundary_f1(cuts(it), it.changes_of_kitchen) for it in videos if it.changes_of_kitchen)
    counts = [len(cuts(video)) + 1 for video in videos if not video.changes_of_kitchen]
    clips_cut = sum(bool(cuts(clip)) for clip in clips)
    spliced = []
    for scenes in _splices(looks):
        ends = np.cumsum([len(scene) for scene in scenes]).tolist()
        found = cut_events(np.arange(float(ends[-1])), np.vstack(scenes), ends[-1], omega)
        spliced.append(boundary_f1(found[1:-1], ends[:-1]))
    meets = f1 >= 0.85 and max(counts) <= 8 and not clips_cut
    cells = f"{f1:.2f} | {', '.join(map(str, counts))} | {clips_cut} of {len(clips)}"
    return meets * float(np.mean(spliced)), f"{cells} | {np.mean(spliced):.2f}"


def _splices(looks: dict[Video, Floats]) -> Iterator[list[Floats]]:
    """New videos of one action from each kitchen, in a new order."""
    kitchens: dict[str, list[Floats]] = {}
    for video, rows in looks.items():
        for action in video.actions:
            inside = rows[(action.start_s <= video.times) & (video.times < action.end_s)]
            kitchens.setdefault(action.kitchen, []).append(inside[:_LONGEST_SCENE])
    rng = np.random.default_rng(0)
    for _ in range(_SPLICES):
        order = [kitchens[name] for name in rng.permutation(sorted(kitchens))]
        yield [scenes[rng.integers(len(scenes))] for scenes in order]


def show_coverage(videos: Sequence[Video]) -> None:
    print(f"| Video | Keyframes | {' | '.join(map(str, LENGTHS))} | Mean |")
    print("|---|---|" + "---|" * (len(LENGTHS) + 1))
    for video in videos:
        rows = {
            "**Storyboard**": [covered(video.actions, video.keyframes[:n]) for n in LENGTHS],
            "Uniform": [covered_uniformly(video.actions, n) for n in LENGTHS],
            "Uniform, 1.5x as many": [
                covered_uniformly(video.actions, n * 3 // 2) for n in LENGTHS
            ],
            "k-means": [_covered_by_k_means(video, n) for n in LENGTHS],
        }
        title = f"{video.name}, {covered(video.actions, video.times)} objects"
        for name, counts in rows.items():
            cells = " | ".join(f"{count:.1f}" for count in [*counts, np.mean(counts)])
            print(f"| {title} | {name} | {cells} |")
            title = ""


def _covered_by_k_means(video: Video, count: int) -> float:
    """The frames nearest the centres of the backbone's vectors. The mean of five starts."""
    vectors = unit_rows(video.skim.vectors)
    fits = (KMeans(count, random_state=seed).fit_transform(vectors) for seed in range(5))
    return float(np.mean([covered(video.actions, video.times[it.argmin(axis=0)]) for it in fits]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path)
    parser.add_argument("clips", type=Path)
    given = parser.parse_args()
    summariser = new_summariser()
    with threadpool_limits(1):
        videos = [
            study(summariser, given.videos / f"{name}.mp4", actions)
            for name, actions in read_actions(given.videos / "segments.csv").items()
        ]
        clips = [study(summariser, path, None) for path in sorted(given.clips.glob("*.mp4"))]
        show_coverage(videos)
        show_events(videos, clips)


if __name__ == "__main__":
    main()
