"""Takes a video's frames through every stage. Pictures are read when needed, and never all held."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from PIL import Image
from scipy import ndimage

from nearplane.summary.events import cut_events
from nearplane.summary.hands import HandFinder
from nearplane.summary.histograms import colour_histogram, joint_histograms
from nearplane.summary.motion import Movement
from nearplane.summary.regression import Regressor
from nearplane.summary.sampling import Seconds, sharpest_frames, spread_out
from nearplane.summary.story import Story, Surveyed, tell_story
from nearplane.summary.survey import Survey, in_parallel, survey_frame
from nearplane.summary.things import Example
from nearplane.vision.arrays import Floats, fit_area
from nearplane.vision.backbone import Backbone
from nearplane.vision.frames import EncodedFrame
from nearplane.vision.vsn import Vsn, fit_vsn

OnProgress = Callable[[str, float], None]  # Gets a stage's name, and the share of it that is done.

_VSN_FRAMES = 128
_SHARPNESS_PX = 240


@dataclass(frozen=True, eq=False)
class Footage:
    times: Seconds  # Rising, and about a second apart.
    end_s: float
    picture: Callable[[int], Image.Image]
    movements: Callable[[Sequence[float]], Iterable[Movement | None]] = lambda at: repeat(None)


@dataclass(frozen=True, eq=False)
class Lessons:
    """What people's outlines have taught."""

    regressor: Regressor
    hands: HandFinder
    examples: list[Example]
    frame_count: int


@dataclass(frozen=True, eq=False)
class Skim:
    colours: Floats
    vectors: Floats
    sharpness: Floats


@dataclass(frozen=True, eq=False)
class Summariser:
    backbone: Backbone
    threads: int
    on_progress: OnProgress  # It is called often, and only while no other thread works.

    def summarise(
        self, footage: Footage, vsn: Vsn | None = None, lessons: Lessons | None = None
    ) -> Story:
        """With no `vsn`, one is fitted here. With no `lessons`, it alone ranks the regions."""
        skim = self.skim(footage)
        edges = cut_events(
            footage.times, joint_histograms(skim.colours, skim.vectors), footage.end_s
        )
        frames = sharpest_frames(footage.times, skim.sharpness, edges)
        surveys = self.survey(footage, frames, vsn, lessons.hands if lessons else None)
        seen = Surveyed(frames, footage.times[frames], skim.sharpness[frames], surveys)
        regressor = lessons.regressor if lessons else None
        scores = (seen.importance(place, regressor) for place in range(len(frames)))
        return tell_story(
            edges,
            seen,
            self.collect("Choosing keyframes", scores, len(frames)),
            lessons.examples if lessons else [],
        )

    def skim(self, footage: Footage) -> Skim:
        def glance(picture: Image.Image) -> tuple[Floats, Floats, float]:
            grey = picture.convert("L").resize(fit_area(picture.size, _SHARPNESS_PX))
            sharpness = ndimage.laplace(np.asarray(grey, np.float32)).var()
            return colour_histogram(picture), self.backbone.describe_frames([picture])[0], sharpness

        pictures = map(footage.picture, range(len(footage.times)))
        glances = in_parallel(glance, pictures, self.threads)
        rows = self.collect("Finding events", glances, len(footage.times))
        return Skim(*(np.array(column, np.float32) for column in zip(*rows, strict=True)))

    def survey(
        self, footage: Footage, frames: Sequence[int], vsn: Vsn | None, hands: HandFinder | None
    ) -> list[Survey]:
        encoded: dict[int, EncodedFrame] = {}
        if vsn is None:
            sample = spread_out(frames, _VSN_FRAMES)
            encodings = in_parallel(self.encode, map(footage.picture, sample), self.threads)
            listed = self.collect("Sampling frames", encodings, len(sample))
            encoded = dict(zip(sample, listed, strict=True))
            vsn = fit_vsn(
                listed, on_progress=lambda share: self.on_progress("Learning what matters", share)
            )

        def work(shot: tuple[int, Image.Image, Movement | None]) -> Survey:
            frame, picture, movement = shot
            features = encoded.get(frame) or self.encode(picture)
            return survey_frame(features, vsn, picture, movement, hands)

        movements = footage.movements(footage.times[frames].tolist()) if hands else repeat(None)
        shots = zip(frames, map(footage.picture, frames), movements, strict=False)
        return self.collect("Finding objects", in_parallel(work, shots, self.threads), len(frames))

    def encode(self, picture: Image.Image) -> EncodedFrame:
        return self.backbone.encode([picture])[0]

    def collect[Item](self, stage: str, items: Iterator[Item], total: int) -> list[Item]:
        collected: list[Item] = []
        self.on_progress(stage, 0)
        for item in items:
            collected.append(item)
            self.on_progress(stage, len(collected) / total)
        return collected
