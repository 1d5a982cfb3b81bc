"""Turns every error into an RFC 9457 problem document."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from nearplane.errors import NearplaneError, describe_validation

PROBLEM_TYPE = "application/problem+json"


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


PROBLEM_RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": f"The cause, as `{PROBLEM_TYPE}`"}
}


def add_problem_handlers(app: FastAPI) -> None:
    @app.exception_handler(NearplaneError)
    async def known(_request: Request, error: NearplaneError) -> JSONResponse:
        return _problem(error.status, str(error))

    @app.exception_handler(RequestValidationError)
    async def invalid(_request: Request, error: RequestValidationError) -> JSONResponse:
        return _problem(422, describe_validation(error.errors()))

    @app.exception_handler(HTTPException)
    async def refused(_request: Request, error: HTTPException) -> JSONResponse:
        return _problem(error.status_code, error.detail, error.headers)

    @app.exception_handler(Exception)
    async def unexpected(_request: Request, _error: Exception) -> JSONResponse:
        return _problem(500, "The request failed and changed nothing. The server's log says why.")


def _problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    # The detail may quote a request, whose JSON can hold half a surrogate pair.
    detail = detail.encode(errors="replace").decode()
    problem = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)
    challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return JSONResponse(
        problem.model_dump(), status, {**challenge, **(headers or {})}, media_type=PROBLEM_TYPE
    )
