"""Serves the built web UI."""

from pathlib import Path

from fastapi import FastAPI
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from nearplane.errors import UnavailableError

_BUILT_UI = Path(__file__).parent.parent / "static"


class _Site(StaticFiles):
    async def check_config(self) -> None:
        if not _BUILT_UI.is_dir():
            raise UnavailableError("The web UI is not built. In a checkout, `make run` builds it.")

    async def get_response(self, path: str, scope: Scope) -> Response:
        is_asset = path.startswith("assets")
        try:
            response = await super().get_response(
                "api-docs.html" if path == "docs" else path, scope
            )
        except HTTPException as error:
            if is_asset or error.status_code != 404:
                raise
            # The page's own router reads the address.
            response = await super().get_response("index.html", scope)
        # Assets have their content's hash in their names.
        response.headers["Cache-Control"] = (
            "max-age=31536000, immutable" if is_asset else "no-cache"
        )
        return response


def add_site(app: FastAPI) -> None:
    """Answers every path that no route has, except below /api."""
    site = _Site(directory=_BUILT_UI, check_dir=False)
    not_found = app.router.default
    app.router.default = lambda scope, receive, send: (
        not_found if scope["type"] != "http" or scope["path"].startswith("/api/") else site
    )(scope, receive, send)
