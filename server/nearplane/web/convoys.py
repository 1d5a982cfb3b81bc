"""Serves calls that wait for the same lock together, on one thread and in one transaction."""

import asyncio
from collections.abc import Callable, Hashable, Sequence

from nearplane.outages import outage_of

_MOST_TOGETHER = 32  # The lock is held for all of them, and others want it too.


class Convoys[Call, Reply]:
    """A lone call leaves at once. Those that come while it is served leave together after it.

    `serve` gives a reply for each call, or raises and changes nothing. Then each call goes alone,
    so that one's error is never another's.
    """

    def __init__(self, serve: Callable[[Sequence[Call]], Sequence[Reply]]) -> None:
        self._serve = serve
        self._waiting: dict[Hashable, list[tuple[Call, asyncio.Future[Reply]]]] = {}
        self._drivers: set[asyncio.Task[None]] = set()

    async def join(self, key: Hashable, call: Call) -> Reply:
        """Only calls with the same key go together."""
        key = (asyncio.get_running_loop(), key)  # A future belongs to one event loop.
        if key not in self._waiting:
            self._waiting[key] = []
            self._drivers.add(driver := asyncio.create_task(self._drive(key)))
            driver.add_done_callback(self._drivers.discard)
        reply: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self._waiting[key].append((call, reply))
        return await reply

    async def _drive(self, key: Hashable) -> None:
        waiting = self._waiting[key]
        try:
            while leaving := waiting[:_MOST_TOGETHER]:
                del waiting[:_MOST_TOGETHER]
                outcomes = await asyncio.to_thread(self._outcomes, [call for call, _ in leaving])
                for (_, reply), outcome in zip(leaving, outcomes, strict=True):
                    if reply.cancelled():
                        continue
                    if isinstance(outcome, Exception):
                        reply.set_exception(outcome)
                    else:
                        reply.set_result(outcome)
        finally:
            del self._waiting[key]

    def _outcomes(self, calls: Sequence[Call]) -> Sequence[Reply | Exception]:
        try:
            return self._serve(calls)
        except Exception as error:
            if len(calls) == 1 or outage_of(error):
                return [error] * len(calls)
        return [outcome for call in calls for outcome in self._outcomes([call])]
