"""Lets one piece of heavy work run at a time, the most urgent first."""

import heapq
import itertools
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum


class Urgency(IntEnum):
    SOMEONE_IS_WAITING = 0
    RETRAINING = 1
    IMPORT = 2
    SEED_MASKS = 3
    STORYBOARDS = 4


class Turns:
    """The turn also guards the backbones and the worker's pools, which are not thread-safe."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._arrivals = itertools.count()
        self._waiting: list[tuple[Urgency, int]] = []
        self._holder: tuple[Urgency, int] | None = None

    @contextmanager
    def take(self, urgency: Urgency) -> Iterator[None]:
        with self._changed:
            self._wait_for_turn((urgency, next(self._arrivals)))
        try:
            yield
        finally:
            with self._changed:
                self._holder = None
                self._changed.notify_all()

    def pause(self) -> None:
        """Lets more urgent work run, then goes on. The holder calls it between small steps."""
        with self._changed:
            ticket = self._holder
            if ticket and self._waiting and self._waiting[0] < ticket:
                self._holder = None
                self._changed.notify_all()
                self._wait_for_turn(ticket)

    def is_wanted(self) -> bool:
        """Whether other work is waiting."""
        with self._changed:
            return bool(self._waiting)

    def is_in_use(self) -> bool:
        with self._changed:
            return bool(self._holder or self._waiting)

    def _wait_for_turn(self, ticket: tuple[Urgency, int]) -> None:
        heapq.heappush(self._waiting, ticket)
        self._changed.wait_for(lambda: self._holder is None and self._waiting[0] == ticket)
        self._holder = heapq.heappop(self._waiting)
