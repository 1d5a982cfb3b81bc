"""A project's video as footage to summarise: its stored frames, and the original for motion."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import repeat

import numpy as np

from nearplane.errors import NotFoundError
from nearplane.media.originals import original_path
from nearplane.media.pictures import load_picture
from nearplane.media.tables import Frame, Source
from nearplane.store import Store
from nearplane.storyboards.originals import end_of, movements_at
from nearplane.storyboards.page import PICTURE_PX
from nearplane.storyboards.videos import frames_of
from nearplane.summary.footage import Footage


def frames_each_second(store: Store, video: Source) -> list[Frame]:
    """The first of each second, however many the import took."""
    firsts: dict[int, Frame] = {}
    with store.database.read() as session:
        for frame in session.scalars(frames_of(video.id).execution_options(yield_per=1000)):
            firsts.setdefault(int((frame.time_s or 0) + 1e-6), frame)
    if not firsts:
        raise NotFoundError("The video has no frames left in the project")
    return list(firsts.values())


def footage_of(
    store: Store, video: Source, frames: Sequence[Frame], pause: Callable[[], None]
) -> Footage:
    """Without the original, motion is unknown, and the video ends a second after its last frame."""
    times = np.array([frame.time_s or 0 for frame in frames]).round(3)
    original = original_path(store, video)
    is_there = (
        video.kind == "video" and original.is_file() and original.stat().st_size == video.size
    )
    return Footage(
        times=times,
        end_s=end_of(original, times[-1].item()) if is_there else times[-1].item() + 1,
        picture=lambda place: load_picture(store, frames[place], PICTURE_PX),
        movements=partial(movements_at, original, pause=pause)
        if is_there
        else lambda _: repeat(None),
    )
