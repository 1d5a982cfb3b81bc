"""Counts and times every request, and logs it if the operator wants that."""

import logging
import time
from functools import cache
from http import HTTPMethod

from prometheus_client import Counter, Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_log = logging.getLogger("nearplane.requests")
_METHODS = frozenset(method.value for method in HTTPMethod)
_CLIENT_LEFT = 499  # As nginx calls it.

_REQUESTS = Counter("nearplane_requests", "Requests", ["method", "route", "status"])
_SECONDS = Histogram(
    "nearplane_request_seconds",
    "The time until a reply begins",
    ["method", "route"],
    buckets=(0.005, 0.01, 0.015, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60),
)


class Traffic:
    def __init__(self, app: ASGIApp, log_requests: bool) -> None:
        self._app = app
        self._log_requests = log_requests

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, is_noted = time.perf_counter(), False

        async def send_and_note(message: Message) -> None:
            nonlocal is_noted
            if message["type"] == "http.response.start":
                is_noted = True
                self._note(scope, message["status"], time.perf_counter() - started)
            await send(message)

        await self._app(scope, receive, send_and_note)
        if not is_noted:
            self._note(scope, _CLIENT_LEFT, time.perf_counter() - started)
        return None

    def _note(self, scope: Scope, status: int, seconds: float) -> None:
        method = scope["method"] if scope["method"] in _METHODS else "OTHER"
        route = route_of(scope)
        requests, times = _series(method, route, status)
        requests.inc()
        times.observe(seconds)
        if self._log_requests:
            given = scope.get("path_params", {}).items()
            ids = {key: int(it) for key, it in given if key.endswith("_id") and _is_id(it)}
            client, ms = (scope.get("client") or ("",))[0], round(seconds * 1000, 1)
            fields = {"method": method, "route": route, "status": status, "ms": ms}
            path = route.format_map({key: ids.get(key, "-") for key, _ in given})
            extra = {"fields": {**fields, "client": client, **ids}}
            _log.info("%s %s %s %s %s ms", client, method, path, status, ms, extra=extra)


def route_of(scope: Scope) -> str:
    """The route's template. A path itself may hold an invite, and paths are without number."""
    if (route := scope.get("route")) is None:
        return "other"
    template: str = route.path
    return template


def _is_id(text: str) -> bool:
    return text.isascii() and text.isdecimal() and len(text) <= 10


@cache
def _series(method: str, route: str, status: int) -> tuple[Counter, Histogram]:
    return _REQUESTS.labels(method, route, status), _SECONDS.labels(method, route)
