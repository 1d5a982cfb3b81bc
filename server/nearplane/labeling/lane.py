"""The few threads that batches and answers run on."""

from collections.abc import Awaitable, Callable
from functools import partial, wraps
from typing import ParamSpec, TypeVar

from anyio import CapacityLimiter, to_thread

Arguments = ParamSpec("Arguments")
Reply = TypeVar("Reply")

_LANE = CapacityLimiter(8)


def in_lane(route: Callable[Arguments, Reply]) -> Callable[Arguments, Awaitable[Reply]]:
    """These calls take turns at their project's lock. However many wait for it, they leave the
    other routes their threads and connections, and slow routes cannot crowd them out.

    It also saves a thread hop, since FastAPI checks an async route's reply where it is.
    """

    @wraps(route)
    async def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Reply:
        return await to_thread.run_sync(partial(route, *args, **kwargs), limiter=_LANE)

    return run
