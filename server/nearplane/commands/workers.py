"""`nearplane worker`: one more worker for an installation."""

import signal
import socket
import sys
import time
from contextlib import suppress

from nearplane.errors import UnavailableError
from nearplane.monitoring.logs import start_logging
from nearplane.settings import Settings
from nearplane.store import open_existing_store, open_store
from nearplane.worker.crew import working_hosts
from nearplane.worker.supervisor import supervised_worker


def run(settings: Settings) -> None:
    start_logging(settings, "supervisor")
    open_store(settings).database.engine.dispose()  # A wrong setting ends the command at once.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    if settings.is_on_sqlite:
        print("SQLite takes one worker. This one works whenever the data folder has no other.")
    print("The worker is running.", flush=True)
    with (
        supervised_worker(settings, beside_others=not settings.is_on_sqlite),
        suppress(KeyboardInterrupt),
    ):
        while True:
            time.sleep(3600)


def check(settings: Settings) -> None:
    with open_existing_store(settings).database.read() as session:
        hosts = working_hosts(session, settings)
    if socket.gethostname() not in hosts:
        raise UnavailableError("No worker is running on this machine")
    print(f"A worker is running on this machine. Workers in all: {len(hosts)}")
