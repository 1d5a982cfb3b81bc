"""A data folder's workers each hold a lock file, so the next knows at once that one has died."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from nearplane.settings import Settings


@contextmanager
def take_seat(settings: Settings, *, beside_others: bool) -> Iterator[Path]:
    """Yields the file that names the seat's last worker. Alone, it waits for the first seat."""
    for number in count():
        name = f"worker-{number}" if number else "worker"
        try:
            held = FileLock(settings.data / f"{name}.lock").acquire(0 if beside_others else -1)
        except Timeout:
            continue
        with held:
            yield settings.data / f"{name}.id"
        return
