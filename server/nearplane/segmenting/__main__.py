"""The segmenter process. It reads the settings, then requests, and ends when its input does."""

import logging
import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from nearplane import memory
from nearplane.background import keep_doing
from nearplane.errors import NearplaneError
from nearplane.monitoring.logs import start_logging
from nearplane.segmenting.engine import Engine
from nearplane.segmenting.messages import Reply, Request, Segment
from nearplane.settings import Settings
from nearplane.store import open_store

_log = logging.getLogger(__name__)
_LOOK_AHEAD_EVERY_S = 0.2
_RETRY_AFTER_S = 10
_WAITING_AT_ONCE = 8
_NICENESS = 5  # After batches and answers, and before the worker.


class _Server:
    def __init__(self, settings: Settings) -> None:
        # Libraries print, so the replies keep the standard output to themselves.
        self._output = os.fdopen(os.dup(sys.stdout.fileno()), "w")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        self._settings = settings
        self._writing = threading.Lock()
        self._tried = threading.Event()
        self._engine: Engine | None = None
        self._failure: Exception = NearplaneError()
        self._quick = ThreadPoolExecutor(settings.worker_threads)
        self._patient = ThreadPoolExecutor(_WAITING_AT_ONCE)

    def receive(self, request: Request) -> None:
        is_quick = isinstance(request.work, Segment) and request.work.quick
        (self._quick if is_quick else self._patient).submit(self._answer, request)

    def load_and_look_ahead(self) -> None:
        while True:
            try:
                if self._engine is None:
                    self._engine = Engine(open_store(self._settings))
                    self._tried.set()
                    self._send(Reply(number=0))
                self._engine.prepare_next()
            except Exception as error:
                if str(error) != str(self._failure):
                    _report(error)
                self._failure = error
                self._tried.set()
                time.sleep(_RETRY_AFTER_S)
            time.sleep(_LOOK_AHEAD_EVERY_S)

    def _answer(self, request: Request) -> None:
        self._tried.wait()
        try:
            reply = (
                self._engine.answer(request) if self._engine else _refusal(request, self._failure)
            )
        except Exception as error:
            _report(error)
            reply = _refusal(request, error)
        self._send(reply)

    def _send(self, reply: Reply) -> None:
        with self._writing:
            print(reply.model_dump_json(), file=self._output, flush=True)


def _report(error: Exception) -> None:
    _log.error("%s", error, exc_info=None if isinstance(error, NearplaneError) else error)


def _refusal(request: Request, error: Exception) -> Reply:
    if isinstance(error, NearplaneError):
        return Reply(number=request.number, error=str(error), status=error.status)
    cause = "Click-to-mask failed. The server's log says why."
    return Reply(number=request.number, error=cause, status=503)


def main() -> None:
    os.nice(_NICENESS)
    settings = Settings.model_validate_json(sys.stdin.buffer.readline())
    start_logging(settings, "segmenter")
    server = _Server(settings)
    threading.Thread(target=server.load_and_look_ahead, daemon=True).start()
    keep_doing(memory.give_back, memory.EVERY_S)
    for line in sys.stdin.buffer:
        server.receive(Request.model_validate_json(line))
    os._exit(0)  # No step needs a clean exit.


if __name__ == "__main__":
    main()
