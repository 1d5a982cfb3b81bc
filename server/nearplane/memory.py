"""Hands freed memory back to the system."""

import ctypes
from contextlib import suppress

EVERY_S = 5


def give_back() -> None:
    """glibc keeps what lies between blocks in use, so each peak would stay for good."""
    with suppress(AttributeError):  # Other C libraries lack it.
        ctypes.CDLL(None).malloc_trim(0)
