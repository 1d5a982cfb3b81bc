"""Checks and headers that apply to every request."""

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nearplane.monitoring.routes import HEALTH_PATHS
from nearplane.settings import Settings
from nearplane.web.bodies import within_limits
from nearplane.web.hosts import Hosts
from nearplane.web.problems import problem

_SAFETY_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; img-src 'self' blob: data:; font-src 'self' data:; "
        b"media-src 'self' blob:; style-src 'self' 'unsafe-inline'; object-src 'none'; "
        b"base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"no-referrer"),
    (b"x-content-type-options", b"nosniff"),
]


class Guards:
    """Refuses foreign host names and oversized bodies, and adds the safety headers."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._max_upload_mb = settings.max_upload_mb
        self._hosts = Hosts(settings)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = message["headers"] = [*message.get("headers", ()), *_SAFETY_HEADERS]
                if not any(name == b"cache-control" for name, _ in own):
                    own.append((b"cache-control", b"no-store"))
            await send(message)

        app, path = self._app, scope["path"]
        headers = dict(reversed(scope["headers"]))  # Of two alike, the routes see the first.
        host = headers.get(b"host", b"").decode("latin-1")
        if path not in HEALTH_PATHS and (refusal := self._hosts.refusal(host)):
            app = problem(400, refusal)
        elif b"%00" in scope["query_string"] or "\0" in path:
            app = problem(400, "An address cannot hold the character NUL")
        receive = within_limits(receive, path, headers, self._max_upload_mb)
        return await app(scope, receive, send_with_headers)
