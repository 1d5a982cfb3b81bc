"""`nearplane storyboard`: one page for a video, with no labels and no server."""

import io
import math
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image
from rich.console import Console
from rich.progress import Progress, TaskID
from threadpoolctl import threadpool_limits

from nearplane.errors import InvalidInputError, NotFoundError, UnreadableMediaError
from nearplane.media.copies import to_jpeg
from nearplane.media.discovery import readable_name
from nearplane.media.videos import expected_frames, sample_span
from nearplane.named_paths import require
from nearplane.settings import Settings
from nearplane.storyboards.document import Document, Keyframe, damage_notice, events_of
from nearplane.storyboards.gpx import read_track
from nearplane.storyboards.originals import end_of
from nearplane.storyboards.page import PICTURE_PX, page_text
from nearplane.storyboards.route_map import check_overlap, draw_route
from nearplane.summary.footage import Footage, OnProgress, Summariser
from nearplane.summary.keyframes import MAX_KEYFRAMES, usual_length
from nearplane.vision.backbone import Backbone
from nearplane.vision.settings import BackboneSettings

_LOG_EVERY_S = 10


def run(video: Path, out: Path, frames: int | None, gpx: Path | None, gpx_offset_s: float) -> None:
    """Writes `index.html` and `storyboard.json`. Whatever can be refused is, before the work."""
    if frames is not None and not 1 <= frames <= MAX_KEYFRAMES:
        raise InvalidInputError(f"--frames must be from 1 to {MAX_KEYFRAMES}")
    require(video)
    if not video.is_file():
        raise NotFoundError(f"{video} is not a file")
    seconds = expected_frames(video, 1)
    track = None
    if gpx:
        with gpx.open("rb") as file:
            track = read_track(file, gpx_offset_s)
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InvalidInputError(f"The folder {out} cannot be made: {error.strerror}") from error
    settings = Settings()
    backbone = Backbone(BackboneSettings(model=settings.backbone), settings.worker_threads)
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)

    # The frames wait on the output's disk, since the system's temporary folder may be memory.
    with tempfile.TemporaryFile(dir=out) as spool:
        # Work is shared out by picture, so numeric libraries need no threads of their own.
        with _progress(console) as on_progress, threadpool_limits(1):
            footage, notice = read_footage(video, spool, seconds, on_progress)
            if track is not None:
                check_overlap(track, footage.end_s)
            story = Summariser(backbone, settings.worker_threads, on_progress).summarise(footage)
        shown = story.ranked[: frames or usual_length(footage.end_s, len(story.edges) - 1)]
        keyframes = [
            Keyframe(
                time_s=moment.time_s,
                importance=moment.things[0].importance,
                rank=rank,
                objects=moment.objects(),
                frame_id=None,
                pinned=False,
            )
            for rank, moment in enumerate(shown)
        ]
        document = Document(
            video=readable_name(video.name),
            duration_s=footage.end_s,
            ranked_by="vsn",
            notice=notice,
            events=events_of(story.edges, keyframes),
            map=None if track is None else draw_route(track, story.edges),
        )
        link = Path(os.path.relpath(video.resolve(), out.resolve())).as_posix()
        page = page_text(document, lambda it: footage.picture(shown[it.rank].frame), link)
    (out / "index.html").write_text(page, encoding="utf-8")
    (out / "storyboard.json").write_text(document.model_dump_json(), encoding="utf-8")

    if notice:
        console.print(notice)
    if frames and len(shown) < frames:
        console.print(f"The video is too short for {frames} keyframes.")
    console.print(
        f"Wrote {out / 'index.html'}. Events: {len(document.events)}. Keyframes: {len(shown)}."
    )


def read_footage(
    video: Path, spool: IO[bytes], seconds: int, on_progress: OnProgress
) -> tuple[Footage, str | None]:
    """Decodes the video once, into `spool`. With it comes a notice if only a part was readable."""
    times: list[float] = []
    offsets, damaged = [0], False
    try:
        for time_s, picture in sample_span(video, 0, math.inf, 1, PICTURE_PX):
            times.append(round(time_s, 3))
            offsets.append(offsets[-1] + spool.write(to_jpeg(picture, quality=88)))
            on_progress("Reading the video", min(1, time_s / seconds))
    except UnreadableMediaError:
        damaged = True
    if not times:
        raise UnreadableMediaError("The video holds no frame that can be decoded")
    on_progress("Reading the video", 1)

    def load(frame: int) -> Image.Image:
        spool.seek(offsets[frame])
        return Image.open(io.BytesIO(spool.read(offsets[frame + 1] - offsets[frame]))).copy()

    end_s = end_of(video, times[-1])
    return Footage(np.array(times), end_s, load), damage_notice(end_s) if damaged else None


@contextmanager
def _progress(console: Console) -> Iterator[OnProgress]:
    """A bar for each stage on a screen, and a line now and then in a log."""
    stages: dict[str, TaskID] = {}
    logged_at = 0.0

    def show(stage: str, share: float) -> None:
        nonlocal logged_at
        if is_new := stage not in stages:
            stages[stage] = bars.add_task(stage, total=1)
        bars.update(stages[stage], completed=share)
        if not console.is_terminal and (is_new or time.monotonic() > logged_at + _LOG_EVERY_S):
            console.print(f"{stage}: {share:.0%}")
            logged_at = time.monotonic()

    with Progress(console=console, disable=not console.is_terminal) as bars:
        yield show
