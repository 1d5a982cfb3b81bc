"""One log for each process, on the standard error, as text or as JSON lines."""

import json
import logging
import sys
import threading
from datetime import UTC, datetime
from typing import Any

from nearplane.monitoring.redaction import Redactor
from nearplane.settings import Settings

_LOGGERS_WITH_OWN_HANDLERS = ("uvicorn", "uvicorn.error", "dbos")
_log = logging.getLogger("nearplane")


def start_logging(settings: Settings, process: str) -> None:
    """Call it once as a process starts. Libraries, warnings and crashes all go through it.

    A record's `extra={"fields": {...}}` become keys of its JSON line.
    """
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(settings, process))
    # Below WARNING, libraries tell of the URLs that they call, and those may hold secrets.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    _log.setLevel(logging.INFO)
    for logger in map(logging.getLogger, _LOGGERS_WITH_OWN_HANDLERS):
        logger.handlers, logger.propagate = [handler], False
    logging.captureWarnings(True)
    sys.excepthook = lambda _type, error, _trace: _log.critical("It crashed", exc_info=error)
    threading.excepthook = lambda crash: _log.error("A thread crashed", exc_info=crash.exc_value)


class _Formatter(logging.Formatter):
    def __init__(self, settings: Settings, process: str) -> None:
        super().__init__(f"%(asctime)s {process}: %(message)s")
        self._process, self._as_json = process, settings.log_format == "json"
        self._redacted = Redactor(settings)

    def format(self, record: logging.LogRecord) -> str:
        if not self._as_json:
            return self._redacted(super().format(record))
        entry: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "process": self._process,
            "pid": record.process,
            "logger": record.name,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            entry["exception"] = self.formatException(record.exc_info)
        return json.dumps(
            {key: self._redacted(it) if isinstance(it, str) else it for key, it in entry.items()},
            default=lambda other: self._redacted(str(other)),
        )
