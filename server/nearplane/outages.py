"""Failures of what nearplane stands on. They pass, so the work is worth trying again."""

import errno
import logging
import threading

from cachetools import TTLCache, cached
from sqlalchemy import exc

from nearplane.errors import UnavailableError

_log = logging.getLogger(__name__)
_FULL_CODES = ("SQLITE_FULL", "53100")
# SQLite's result names, then PostgreSQL's SQLSTATEs: connection, deadlock, resources, shutdown.
_PASSING_CODES = ("SQLITE_BUSY", "SQLITE_IOERR", "SQLITE_CANTOPEN", "08", "40P01", "53", "57P")


class OutageError(UnavailableError):
    pass


class DiskFullError(OutageError):
    status = 507

    def __init__(self, disk: str = "The data folder's disk") -> None:
        super().__init__(f"{disk} is full. Work goes on once there is room.")


def outage_of(error: BaseException) -> OutageError | None:
    """The outage that an error stands for, in words that hold no address and no password."""
    if isinstance(error, OutageError):
        return error
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return DiskFullError()
    if isinstance(error, exc.TimeoutError):
        return OutageError("The database is too busy. Try again shortly.")
    if not isinstance(error, exc.DBAPIError):
        return None
    code = getattr(error.orig, "sqlite_errorname", None) or getattr(error.orig, "sqlstate", None)
    if code in _FULL_CODES:
        return DiskFullError("The database's disk")
    is_connecting = error.statement is None and isinstance(error, exc.OperationalError)
    if error.connection_invalidated or is_connecting or (code or "").startswith(_PASSING_CODES):
        cause = f" ({code})" if code else ""
        return OutageError(f"The database is not available{cause}. Try again shortly.")
    return None


@cached(TTLCache(16, 10), key=str, lock=threading.Lock())
def log_outage(outage: OutageError) -> None:
    """One line each ten seconds, however many requests and chores meet it."""
    _log.error("%s", outage)
