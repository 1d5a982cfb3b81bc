"""Turns every error into an RFC 9457 problem document."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from sqlalchemy.exc import IntegrityError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nearplane.errors import ConflictError, NearplaneError, describe_validation
from nearplane.monitoring.traffic import route_of
from nearplane.outages import OutageError, log_outage, outage_of

PROBLEM_TYPE = "application/problem+json"

_log = logging.getLogger("nearplane.api")
_RETRY_AFTER_S = {429: 60, 503: 2, 507: 30}
_UNIQUE_VIOLATION = "23505"  # PostgreSQL's code. SQLite has one writer, and so no such race.


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


PROBLEM_RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": f"The cause, as `{PROBLEM_TYPE}`"}
}


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    # The detail may quote a request, whose JSON can hold half a surrogate pair.
    detail = detail.encode(errors="replace").decode()
    document = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)
    advice = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    if status in _RETRY_AFTER_S:
        advice["Retry-After"] = str(_RETRY_AFTER_S[status])
    return JSONResponse(
        document.model_dump(), status, {**advice, **(headers or {})}, media_type=PROBLEM_TYPE
    )


def add_problem_handlers(app: FastAPI) -> None:
    @app.exception_handler(NearplaneError)
    async def known(_request: Request, error: NearplaneError) -> JSONResponse:
        if isinstance(error, OutageError):
            log_outage(error)
        return problem(error.status, str(error))

    @app.exception_handler(RequestValidationError)
    async def invalid(_request: Request, error: RequestValidationError) -> JSONResponse:
        return problem(422, describe_validation(error.errors()))

    @app.exception_handler(HTTPException)
    async def refused(_request: Request, error: HTTPException) -> JSONResponse:
        return problem(error.status_code, error.detail, error.headers)


class Failures:
    """Answers for the errors that no handler knows. Starlette's own handler for them would raise
    each again, and an outage would fill the log with a traceback for every request."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        has_begun = has_ended = is_event_stream = False

        async def send_and_note(message: Message) -> None:
            nonlocal has_begun, has_ended, is_event_stream
            if has_begun:
                has_ended = not message.get("more_body")
            else:
                media_type = dict(message["headers"]).get(b"content-type", b"")
                has_begun, is_event_stream = True, media_type.startswith(b"text/event-stream")
            await send(message)

        try:
            await self._app(scope, receive, send_and_note)
        except ClientDisconnect:
            pass
        except Exception as error:
            cause = _reported(scope, error)
            if not has_begun:
                await problem(cause.status, str(cause))(scope, receive, send)
            elif is_event_stream and not has_ended:
                await send({"type": "http.response.body"})  # The page connects again.
            # Any other reply is left unfinished, so that half a download cannot pass for whole.
        return None


def _reported(scope: Scope, error: Exception) -> NearplaneError:
    while isinstance(error, ExceptionGroup):  # A stream runs in a task group.
        error = error.exceptions[0]
    if outage := outage_of(error):
        log_outage(outage)
        return outage
    if (
        isinstance(error, IntegrityError)
        and getattr(error.orig, "sqlstate", "") == _UNIQUE_VIOLATION
    ):
        return ConflictError("Another request made the same thing at the same moment")
    _log.error("%s %s failed", scope["method"], route_of(scope), exc_info=error)
    return NearplaneError("The request failed. The server's log says why.")
