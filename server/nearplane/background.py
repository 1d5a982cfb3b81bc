"""Work that nobody is waiting on: it logs its failures, and is tried again."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from nearplane.errors import NearplaneError
from nearplane.outages import log_outage, outage_of

Chore = Callable[[], None]

_log = logging.getLogger(__name__)
_RETRY_AFTER_S = 2


def keep_doing(chore: Chore, every_s: float) -> None:
    """In a thread of its own, until the process ends."""

    def repeat() -> None:
        while True:
            try:
                chore()
                time.sleep(every_s)
            except Exception as error:
                report(error, "Background work")
                time.sleep(_RETRY_AFTER_S)

    threading.Thread(target=repeat, daemon=True).start()


def report(error: Exception, doing: str) -> str:
    """Logs a failure, and returns its cause in words for an admin."""
    if outage := outage_of(error):
        log_outage(outage)
        return str(outage)
    if isinstance(error, NearplaneError):
        _log.error("%s failed: %s", doing, error)
        return str(error)
    _log.error("%s failed", doing, exc_info=error)
    return f"{type(error).__name__}: {error}"[:1000]


def outlast_outages[Result](
    work: Callable[[], Result], on_outage: Callable[[str], None] = lambda _cause: None
) -> Result:
    """Tries again for as long as the database, the storage or the disk is the trouble."""
    while True:
        try:
            return work()
        except Exception as error:
            if (outage := outage_of(error)) is None:
                raise
            log_outage(outage)
            with suppress(Exception):  # It may need the very database.
                on_outage(str(outage))
            time.sleep(_RETRY_AFTER_S)
