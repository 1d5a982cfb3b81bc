"""The segmenter's work: clicks first, and between them the frames that people will see next."""

import threading
from collections import deque

from nearplane import masks
from nearplane.segmenting.ahead import LookAhead
from nearplane.segmenting.messages import FrameRef, Reply, Request, Segment, Track
from nearplane.segmenting.trails import Trails
from nearplane.segmenting.views import Views
from nearplane.store import Store
from nearplane.vision.sam import ZOOM_PX, Sam
from nearplane.vision.tracking import Tracker

_REMEMBERED_FRAMES = 200
_AHEAD_A_THREAD = 4  # Well within the cache of views, or they would push each other out.


class Engine:
    def __init__(self, store: Store) -> None:
        self._store = store
        # Half of the cores, since two encodings may run beside the clicks.
        threads = max(1, store.settings.worker_threads // 2)
        self._sam = Sam(store.settings.segmenter, threads)
        self._views = Views(store, self._sam)
        self._trails = Trails(self._sam, self._views)
        self._ahead = LookAhead(_AHEAD_A_THREAD * store.settings.worker_threads)
        self._tracking = threading.Lock()
        self._tracker: Tracker | None = None
        self._has_seen_video = False
        self._clicked: deque[int] = deque(maxlen=_REMEMBERED_FRAMES)
        self._prepared: deque[int] = deque(maxlen=_REMEMBERED_FRAMES)

    def answer(self, request: Request) -> Reply:
        if isinstance(request.work, Track):
            return Reply(number=request.number, counts=self._track(request.work))
        return self._segment(request.number, request.work)

    def prepare_next(self) -> None:
        if not self._views.is_idle:
            return
        with self._store.database.read() as session:
            frames = self._ahead.frames(session, set(self._clicked.copy()))
        if fresh := [frame for frame in frames if frame.id not in self._prepared]:
            self._prepared.append(fresh[0].id)
            self._views.whole(FrameRef.model_validate(fresh[0])).exception()
        elif self._has_seen_video:
            self._loaded_tracker()  # Its first use converts it, which takes seconds.

    def _segment(self, number: int, work: Segment) -> Reply:
        if work.frame.id not in self._clicked.copy():
            self._clicked.append(work.frame.id)
        self._has_seen_video |= work.frame.time_s is not None
        views = self._views
        whole = views.whole_if_ready(work.frame) if work.quick else views.whole(work.frame).result()
        if whole is None:
            return Reply(number=number, final=False)
        trail = self._trails.follow(work, whole)
        return Reply(number=number, counts=[[trail.counts or ""]], final=trail.final)

    def _track(self, work: Track) -> list[list[str]]:
        first, *later = work.frames
        size = [first.height, first.width]
        given = [masks.decode({"size": size, "counts": counts}) for counts in work.counts]
        views = (self._views.whole(frame, ZOOM_PX).result() for frame in work.frames)
        tracker = self._loaded_tracker()
        return [
            [masks.encode(field.mask((frame.width, frame.height)))["counts"] for field in fields]
            for frame, fields in zip(later, tracker.follow(next(views), given, views), strict=True)
        ]

    def _loaded_tracker(self) -> Tracker:
        with self._tracking:
            if self._tracker is None:
                self._tracker = Tracker(self._sam.folder, self._store.settings.worker_threads)
            return self._tracker
