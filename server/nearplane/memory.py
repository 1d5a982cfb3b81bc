"""When a process frees memory, and when it hands that back to the system."""

import ctypes
import gc
from contextlib import suppress

EVERY_S = 5


def give_back() -> None:
    """glibc keeps what lies between blocks in use, so each peak would stay for good."""
    with suppress(AttributeError):  # Other C libraries lack it.
        ctypes.CDLL(None).malloc_trim(0)


def collect_seldom() -> None:
    """A large import or export keeps millions of objects, and each full collection visits all."""
    gc.set_threshold(200_000)
