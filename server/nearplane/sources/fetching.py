"""HTTP GET with limits on size, time and redirects, that backs off when a site asks it to."""

import asyncio
import ssl
import time
from collections import defaultdict
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache
from importlib.metadata import version
from typing import BinaryIO, Self

import httpcore
import httpx

from nearplane.errors import InvalidInputError, NearplaneError, TooLargeError, UnavailableError
from nearplane.settings import Settings
from nearplane.sources.guard import GuardedNetwork

MAX_REDIRECTS = 5
TRIES = 4
LONGEST_WAIT_S = 120
DEFAULT_WAIT_S = 5  # When a busy site names no time.
_CONNECT_S = 10
_REDIRECTS = (301, 302, 303, 307, 308)
_BUSY = (429, 503)
_BROKEN = (httpcore.NetworkError, httpcore.ProtocolError, httpcore.TimeoutException, ssl.SSLError)
_tls = cache(httpx.create_ssl_context)


class BusyError(UnavailableError):
    def __init__(self, host: str, wait_s: float) -> None:
        super().__init__(f"{host} is busy or limits our rate. Try again in {wait_s:,.0f} s or more")
        self.wait_s = wait_s


def web_url(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text)
        has_host = bool(url.host) and (url.port or 0) in range(65536)
    except (httpx.InvalidURL, UnicodeError) as error:
        raise InvalidInputError(f"The URL is not valid: {error}") from None
    if url.scheme not in ("http", "https") or not has_host:
        raise InvalidInputError("It is not an http:// or https:// URL")
    if url.userinfo:
        raise InvalidInputError("A URL that holds a user name or a password is not fetched")
    return url


def check_size(size: int, settings: Settings) -> None:
    if size > settings.fetch_mb * 1_000_000:
        raise TooLargeError(
            f"The file is over the limit of {settings.fetch_mb:g} MB (NEARPLANE_FETCH_MB)"
        )


def too_slow(settings: Settings) -> UnavailableError:
    return UnavailableError(f"It did not arrive within {settings.fetch_s:g} s (NEARPLANE_FETCH_S)")


class Fetcher:
    """It uses no proxy, since the guard must see the address, and it asks for no compression."""

    def __init__(self, settings: Settings, network: GuardedNetwork | None = None) -> None:
        self._settings = settings
        self._pool = httpcore.AsyncConnectionPool(
            ssl_context=_tls(),
            max_connections=None,
            network_backend=network or GuardedNetwork(settings.allow_networks),
        )
        about = "; ".join(filter(None, ("self-hosted image import bot", settings.fetch_contact)))
        self._agent = f"nearplane/{version('nearplane')} ({about}) httpcore/{httpcore.__version__}"
        self._quiet_until: defaultdict[str, float] = defaultdict(float)
        self._given_up: dict[str, BusyError] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._pool.aclose()

    async def fetch(self, text: str, file: BinaryIO) -> httpx.Headers:
        """Writes the body to `file`. Whatever goes wrong is a NearplaneError with the cause."""
        url = web_url(text)
        tries_left = TRIES
        while url.host not in self._given_up:
            await asyncio.sleep(self._quiet_until[url.host] - time.monotonic())
            tries_left -= 1
            try:
                async with asyncio.timeout(self._settings.fetch_s):
                    return await self._follow(url, file)
            except TimeoutError:
                raise too_slow(self._settings) from None
            except BusyError as busy:
                self._quiet_until[url.host] = time.monotonic() + busy.wait_s
                if not tries_left or busy.wait_s > LONGEST_WAIT_S:
                    self._given_up[url.host] = busy
            except _BROKEN as error:
                # A connection that dropped gets a second try; one never made does not.
                dropped = isinstance(error, httpcore.ReadError | httpcore.RemoteProtocolError)
                if not dropped or tries_left < TRIES - 1:
                    cause = str(error) or type(error).__name__
                    raise UnavailableError(f"The download failed: {cause}") from None
        raise self._given_up[url.host]

    async def _follow(self, url: httpx.URL, file: BinaryIO) -> httpx.Headers:
        for _ in range(MAX_REDIRECTS + 1):
            async with self._pool.stream(
                "GET",
                httpcore.URL(
                    scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path
                ),
                headers={
                    b"Host": url.netloc,
                    b"User-Agent": self._agent,
                    b"Accept": b"*/*",
                    b"Accept-Encoding": b"identity",
                },
                extensions={"timeout": {"connect": _CONNECT_S}},
            ) as reply:
                headers = httpx.Headers(reply.headers)
                if reply.status in _REDIRECTS and "location" in headers:
                    url = _redirected(url, headers["location"])
                    continue
                if reply.status in _BUSY:
                    raise BusyError(url.host, retry_after(headers))
                if reply.status != 200:
                    reason = httpx.codes.get_reason_phrase(reply.status)
                    raise UnavailableError(f"{url.host} replied {reply.status} {reason}".strip())
                check_size(int(headers.get("content-length", 0)), self._settings)
                file.seek(0)
                file.truncate()
                async for chunk in reply.aiter_stream():
                    check_size(file.tell() + len(chunk), self._settings)
                    file.write(chunk)
                return headers
        raise UnavailableError(f"It redirects more than {MAX_REDIRECTS} times")


def retry_after(headers: httpx.Headers) -> float:
    """The header holds seconds or a date."""
    value = headers.get("retry-after", "").strip()
    if value.isdecimal():
        return float(value)
    with suppress(ValueError, OverflowError):
        return max(0, parsedate_to_datetime(value).timestamp() - time.time())
    return DEFAULT_WAIT_S


def _redirected(url: httpx.URL, location: str) -> httpx.URL:
    try:
        return web_url(str(url.join(location)))
    except NearplaneError, httpx.InvalidURL, ValueError:
        raise UnavailableError("It redirects to something that is not a plain web URL") from None
