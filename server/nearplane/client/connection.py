"""Sends requests, and sends them again where that can do no harm."""

import random
import re
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import httpx

from nearplane.errors import InvalidInputError, NearplaneError
from nearplane.whole_files import written_whole

_PASSING_STATUSES = {408, 429, 502, 503, 504}
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.25, 5
# The first three go by their idempotency key. The rest change nothing the second time.
_REPEATABLE_POST = re.compile(r"/(projects|batches|media|annotations|predict|skip|release|renew)$")
_THIS_MACHINE = ("127.0.0.1", "localhost", "::1")
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


class ApiError(NearplaneError):
    """The server's refusal, in its own words. `status` is 0 if no reply came."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(status, detail)
        self.status, self.detail = status, detail

    def __str__(self) -> str:
        return self.detail


class Connection:
    def __init__(self, url: str, token: str, retry_s: float, timeout_s: float) -> None:
        if not re.match(r"https?://[^/]", url, re.IGNORECASE):
            raise InvalidInputError("The server's address must start with http:// or https://")
        if not re.fullmatch(r"[!-~]+", token):
            raise InvalidInputError(
                "Pass a `token`, or set NEARPLANE_TOKEN. `nearplane token` prints one."
            )
        self._retry_s = retry_s
        base = httpx.URL(url.rstrip("/").removesuffix("/api/v1") + "/api/v1")
        self.http = httpx.Client(
            base_url=base,
            trust_env=base.host not in _THIS_MACHINE,  # A proxy could not reach it.
            headers={"Authorization": f"Bearer {token}"},
            timeout=httpx.Timeout(timeout_s, connect=10),
        )

    def call(self, method: str, path: str, body: Any = None, **query: Any) -> Any:
        request = self.http.build_request(method, path, json=body, params=_given(query))
        return self.send(request, read_json)

    def items(self, path: str, **query: Any) -> Iterator[Any]:
        while True:
            page = self.call("GET", path, **query)
            yield from page["items"]
            if not page["next_cursor"]:
                return
            query["cursor"] = page["next_cursor"]

    def download(self, path: str, target: Path, query: Mapping[str, Any]) -> Path:
        def save(response: httpx.Response) -> Path:
            with written_whole(target) as file:
                file.writelines(response.iter_bytes())
            return target

        return self.send(self.http.build_request("GET", path, params=_given(query)), save)

    def send[Result](
        self, request: httpx.Request, read: Callable[[httpx.Response], Result]
    ) -> Result:
        """`read` takes the reply's body, and is called again if that breaks off."""
        if request.method == "POST":
            request.headers["Idempotency-Key"] = uuid.uuid4().hex
        may_repeat = request.method != "POST" or _REPEATABLE_POST.search(request.url.path)
        pause_s, deadline = _FIRST_PAUSE_S, None
        while True:
            asked_s = 0
            try:
                with closing(self.http.send(request, stream=True)) as response:
                    if response.is_success:
                        return read(response)
                    failure = _refusal(response)
                is_passing = failure.status in _PASSING_STATUSES and bool(may_repeat)
                with suppress(ValueError):
                    asked_s = int(response.headers.get("Retry-After", ""))
            except httpx.TransportError as error:
                cause = str(error) or type(error).__name__
                failure = ApiError(0, f"No reply from {request.url.netloc.decode()}: {cause}")
                is_passing = bool(may_repeat) or isinstance(error, _NEVER_SENT)
            deadline = deadline or time.monotonic() + self._retry_s
            wait_s = max(asked_s, pause_s * random.uniform(0.5, 1))
            if not is_passing or time.monotonic() + wait_s > deadline:
                raise failure
            time.sleep(wait_s)
            pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)


def read_json(response: httpx.Response) -> Any:
    try:
        return response.json() if response.read() else None
    except ValueError:
        raise ApiError(
            response.status_code, f"The reply to {response.url.path} is not a nearplane server's"
        ) from None


def _refusal(response: httpx.Response) -> ApiError:
    response.read()
    with suppress(ValueError, KeyError, TypeError):
        return ApiError(response.status_code, str(response.json()["detail"]))
    said = f"The server replied {response.status_code} {response.reason_phrase}"
    moved = f", to {response.headers['Location']}" if response.has_redirect_location else ""
    return ApiError(response.status_code, said + moved)


def _given(query: Mapping[str, Any]) -> dict[str, Any] | None:
    return {name: value for name, value in query.items() if value is not None} or None
