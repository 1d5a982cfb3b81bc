"""The worker process. Its supervisor writes the settings to its standard input."""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from nearplane.monitoring.logs import start_logging
from nearplane.settings import Settings
from nearplane.worker.seats import take_seat

_NICENESS = 10


def main() -> None:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)  # Before any thread starts, since Linux keeps it for each thread.
    settings = Settings.model_validate_json(sys.stdin.readline())
    before_exit: list[Callable[[], None]] = []
    threading.Thread(target=_exit_with_supervisor, args=(before_exit,), daemon=True).start()
    start_logging(settings, "worker")
    with take_seat(settings, beside_others="--beside-others" in sys.argv) as seat:
        # Imported late, so that the seconds this takes run at the lower priority.
        from nearplane.worker.shift import begin_shift

        before_exit.append(begin_shift(settings, seat))
        while True:
            time.sleep(3600)


def _exit_with_supervisor(before_exit: list[Callable[[], None]]) -> None:
    # The pipe closes however the supervisor ends. No step needs a clean exit.
    sys.stdin.read()
    for leave in before_exit:
        with suppress(Exception):  # The others then notice the silence.
            leave()
    os._exit(0)


if __name__ == "__main__":
    main()
