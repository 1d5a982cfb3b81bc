"""Encodes frames and parts of them for SAM, each once, into a bounded cache."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor

from cachetools import LRUCache

from nearplane.media.pictures import open_picture
from nearplane.segmenting.messages import FrameRef
from nearplane.store import Store
from nearplane.vision.fields import Box
from nearplane.vision.sam import WHOLE_PX, ZOOM_PX, Sam, View

# More cores serve more people. A whole frame takes 4.7 MB, and a zoom 2.1 MB.
_CACHE_BYTES_A_THREAD = 50_000_000
_MOST_UNDER_WAY = 4  # Beyond that, a frame is encoded only for someone who waits for it.

_Key = tuple[int, Box, int]


class Views:
    def __init__(self, store: Store, sam: Sam) -> None:
        self._store, self._sam = store, sam
        self._lock = threading.Lock()
        room = _CACHE_BYTES_A_THREAD * store.settings.worker_threads
        self._done: LRUCache[_Key, View] = LRUCache(room, lambda view: view.nbytes)
        self._under_way: dict[_Key, Future[View]] = {}
        # One for each size, so that a zoom never waits for a frame that is being encoded ahead.
        self._encoders = {side: ThreadPoolExecutor(1, "encoder") for side in (WHOLE_PX, ZOOM_PX)}

    @property
    def is_idle(self) -> bool:
        return not self._under_way

    def whole_if_ready(self, frame: FrameRef) -> View | None:
        """If it is not, it is begun, unless many others are under way."""
        view = self.ready(frame, Box(0, 0, frame.width, frame.height), WHOLE_PX)
        if view is None and len(self._under_way) < _MOST_UNDER_WAY:
            self.whole(frame)
        return view

    def ready(self, frame: FrameRef, box: Box, side: int) -> View | None:
        with self._lock:
            return self._done.get((frame.id, box, side))

    def whole(self, frame: FrameRef, side: int = WHOLE_PX) -> Future[View]:
        return self.part(frame, Box(0, 0, frame.width, frame.height), side)

    def part(self, frame: FrameRef, box: Box, side: int) -> Future[View]:
        key = (frame.id, box, side)
        with self._lock:
            if view := self._done.get(key):
                done: Future[View] = Future()
                done.set_result(view)
                return done
            if key not in self._under_way:
                self._under_way[key] = self._encoders[side].submit(self._encode, frame, key)
            return self._under_way[key]

    def _encode(self, frame: FrameRef, key: _Key) -> View:
        try:
            view = self._sam.encode(open_picture(self._store, frame.as_row()), *key[1:])
            with self._lock:
                self._done[key] = view
            return view
        finally:
            with self._lock:
                del self._under_way[key]
