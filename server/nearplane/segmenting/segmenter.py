"""The API's side of the segmenter, a process of its own so that no other work slows a click."""

import asyncio
import itertools
import logging
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Annotated

from fastapi import Depends, FastAPI, Request
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import select

from nearplane.errors import NearplaneError, TooManyAttemptsError, UnavailableError
from nearplane.projects.tables import Project
from nearplane.segmenting import messages
from nearplane.store import Store
from nearplane.worker.supervisor import child_environment

_log = logging.getLogger(__name__)
_WAITING_A_THREAD = 10  # Each takes about a second, so nobody waits much longer than this many.
_CROWDED = 8  # With this many requests waiting, a quick one does without the model.
_LONGEST_LINE = 2**28
_CHECK_EVERY_S = 1


class Segmenter:
    """Starts once there is a region project or a request, and again if it dies."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._numbers = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[messages.Reply]] = {}
        self._unsent: asyncio.Queue[messages.Request] = asyncio.Queue()
        self._wanted = asyncio.Event()
        self._has_loaded = False

    @property
    def can_answer_at_once(self) -> bool:
        self._wanted.set()
        return self._has_loaded and len(self._waiting) < _CROWDED

    async def ask(self, work: messages.Segment | messages.Track) -> messages.Reply:
        if len(self._waiting) >= _WAITING_A_THREAD * self._store.settings.worker_threads:
            raise TooManyAttemptsError("Too many clicks are waiting for the model. Try again soon.")
        request = messages.Request(number=next(self._numbers), work=work)
        self._waiting[request.number] = asyncio.get_running_loop().create_future()
        self._unsent.put_nowait(request)
        self._wanted.set()
        try:
            reply = await self._waiting[request.number]
        finally:
            del self._waiting[request.number]
        if reply.error:
            error = NearplaneError(reply.error)
            error.status = reply.status
            raise error
        return reply

    async def supervise(self) -> None:
        while not self._wanted.is_set():
            with suppress(Exception):  # Also a database that is away for a moment.
                if await run_in_threadpool(self._has_region_project):
                    break
            with suppress(TimeoutError):
                await asyncio.wait_for(self._wanted.wait(), _CHECK_EVERY_S)
        while True:
            status = await self._run_child()
            _log.warning("The segmenter ended with status %s. Starting another.", status)
            self._has_loaded = False
            for future in self._waiting.values():
                if not future.done():
                    future.set_exception(UnavailableError("The model is restarting. Try again."))
            await asyncio.sleep(_CHECK_EVERY_S)

    def _has_region_project(self) -> bool:
        with self._store.database.read() as session:
            return session.scalar(select(Project.id).filter_by(unit="region").limit(1)) is not None

    async def _run_child(self) -> int:
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "nearplane.segmenting"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            limit=_LONGEST_LINE,
            start_new_session=True,  # Ctrl+C reaches only the server.
            env=child_environment(self._store.settings),
        )
        assert child.stdin
        assert child.stdout
        sending = asyncio.create_task(self._send(child.stdin))
        try:
            async for line in child.stdout:
                with suppress(ValueError):  # A killed child may leave half a line.
                    self._receive(messages.Reply.model_validate_json(line))
            return await child.wait()
        finally:
            sending.cancel()
            child.stdin.close()

    async def _send(self, pipe: asyncio.StreamWriter) -> None:
        pipe.write(self._store.settings.model_dump_json().encode() + b"\n")
        while True:
            request = await self._unsent.get()
            if request.number in self._waiting:
                pipe.write(request.model_dump_json().encode() + b"\n")

    def _receive(self, reply: messages.Reply) -> None:
        self._has_loaded |= reply.number == 0
        if (future := self._waiting.get(reply.number)) and not future.done():
            future.set_result(reply)


@asynccontextmanager
async def running_segmenter(app: FastAPI) -> AsyncIterator[None]:
    app.state.segmenter = Segmenter(app.state.store)
    supervising = asyncio.create_task(app.state.segmenter.supervise())
    yield
    supervising.cancel()
    await asyncio.wait([supervising])


async def _segmenter(request: Request) -> Segmenter:
    segmenter: Segmenter = request.app.state.segmenter
    return segmenter


SegmenterDep = Annotated[Segmenter, Depends(_segmenter)]
