"""Keeps a worker process running for as long as this process wants one."""

import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from nearplane.settings import Settings

_log = logging.getLogger(__name__)
_LONGEST_PAUSE_S = 10
_LEAVING_S = 3


@contextmanager
def supervised_worker(settings: Settings, *, beside_others: bool = False) -> Iterator[None]:
    """Unless `beside_others`, it only stands by while the data folder has another."""
    flags = ["--beside-others"] if beside_others else []
    stopping = threading.Event()
    supervisor = threading.Thread(target=_supervise, args=(settings, flags, stopping), daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()


def _supervise(settings: Settings, flags: list[str], stopping: threading.Event) -> None:
    pause_s = 0.5
    while not stopping.is_set():
        started = time.monotonic()
        with _start(settings, flags) as worker:
            while worker.poll() is None and not stopping.wait(0.2):
                pass
            with suppress(subprocess.TimeoutExpired):
                worker.communicate(timeout=_LEAVING_S)  # The closed pipe tells it to leave.
            worker.kill()
        if not stopping.is_set():
            ran_a_while = time.monotonic() - started > _LONGEST_PAUSE_S
            pause_s = 0.5 if ran_a_while else min(2 * pause_s, _LONGEST_PAUSE_S)
            _log.warning("The worker ended with status %s. Starting another.", worker.returncode)
            stopping.wait(pause_s)


def child_environment(settings: Settings) -> dict[str, str]:
    return {
        "OMP_NUM_THREADS": str(settings.worker_threads),
        "OPENBLAS_NUM_THREADS": "1",  # Its products are small, and idle BLAS threads spin.
        "OMP_WAIT_POLICY": "PASSIVE",
        "MALLOC_ARENA_MAX": "2",  # Or glibc keeps what each of many threads has freed.
        **os.environ,
    }


def _start(settings: Settings, flags: list[str]) -> subprocess.Popen[bytes]:
    worker = subprocess.Popen(
        # -P: a file in the working folder must not stand in for a module.
        [sys.executable, "-P", "-m", "nearplane.worker", *flags],
        stdin=subprocess.PIPE,
        bufsize=0,
        process_group=0,  # Ctrl+C reaches only the supervisor, which then stops it.
        env=child_environment(settings),
    )
    if worker.stdin:
        with suppress(BrokenPipeError):
            worker.stdin.write(settings.model_dump_json().encode() + b"\n")
    return worker
