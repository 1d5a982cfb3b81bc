"""Searches Wikimedia Commons through the MediaWiki Action API."""

import asyncio
import io
import time
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import Any

import httpx
from pydantic import BaseModel, Field, ValidationError

from nearplane.errors import UnavailableError
from nearplane.media.credits import Credit
from nearplane.media.discovery import media_kind
from nearplane.settings import Settings
from nearplane.sources.fetching import LONGEST_WAIT_S, TRIES, BusyError, Fetcher, retry_after
from nearplane.sources.found import Found, Listed, Place, plain_text

MAX_RESULTS = 10_000  # The search pages no further.
DOWNLOADS_AT_ONCE = 2

_PAGE = 50  # The API scales at most this many pictures in one reply.
_WIDTH_PX = 1280  # One of the standard widths, which are the only ones served.
# Wikimedia allows 10 calls a minute, or 200 if the user agent says whom to contact.
_PAUSE_S, _PAUSE_WITH_CONTACT_S = 6, 0.5
_BUSY_CODES = ("maxlag", "ratelimited", "cirrussearch-too-busy-error")
_QUERY = {
    "action": "query",
    "format": "json",
    "formatversion": 2,
    "maxlag": 5,
    "generator": "search",
    "gsrnamespace": 6,  # Files.
    "prop": "imageinfo",
    "iiprop": "url|extmetadata",
    "iiurlwidth": _WIDTH_PX,
    "iiextmetadatafilter": "Artist|Attribution|LicenseShortName|LicenseUrl",
}


class _ImageInfo(BaseModel):
    url: str | None = None
    thumburl: str | None = None
    descriptionurl: str | None = None
    extmetadata: dict[str, dict[str, Any]] | list[Any] = []  # PHP writes an empty map as [].


class _File(BaseModel):
    title: str
    index: int = 0  # Its rank. Pages come in no order.
    imageinfo: list[_ImageInfo] = []  # Missing where a later reply will bring it.


class _Query(BaseModel):
    pages: list[_File] = []


class _Fault(BaseModel):
    code: str
    info: str = ""


class _Reply(BaseModel):
    query: _Query = _Query()  # Left out when nothing matches.
    more: dict[str, str | int] | None = Field(None, alias="continue")
    error: _Fault | None = None


def search(settings: Settings, keywords: str, limit: int, place: Place) -> Iterator[Listed]:
    """The best `limit` matches. Only the lack of `continue` ends them: a page may be empty."""
    count, more = place.get("count", 0), place.get("continue", {})
    query = _QUERY | {"gsrsearch": f"{keywords} filetype:bitmap", "gsrlimit": min(limit, _PAGE)}
    pause_s = _PAUSE_WITH_CONTACT_S if settings.fetch_contact else _PAUSE_S
    while more is not None and count < limit:
        time.sleep(pause_s if more else 0)
        reply = asyncio.run(_ask(settings, query | more))
        ranked = sorted(reply.query.pages, key=lambda file: file.index)
        files = [found for file in ranked if (found := _found(settings, file))][: limit - count]
        count += len(files)
        is_last = reply.more == more or int((reply.more or {}).get("gsroffset", 0)) >= MAX_RESULTS
        more = None if is_last else reply.more
        yield Listed(files, {"count": count, "continue": more})


async def _ask(settings: Settings, query: dict[str, Any]) -> _Reply:
    url = httpx.URL(settings.commons_api, params=query)
    async with Fetcher(settings) as fetcher:
        for tries_left in reversed(range(TRIES)):
            headers = await fetcher.fetch(str(url), body := io.BytesIO())
            try:
                reply = _Reply.model_validate_json(body.getvalue())
            except ValidationError:
                raise UnavailableError(
                    f"{url.host} did not reply as MediaWiki's API does"
                ) from None
            if reply.error is None:  # The API's errors come with status 200.
                return reply
            if reply.error.code not in _BUSY_CODES:
                raise UnavailableError(f"{url.host} refused the search: {reply.error.info}")
            if (wait_s := retry_after(headers)) > LONGEST_WAIT_S or not tries_left:
                break
            await asyncio.sleep(wait_s)
    raise BusyError(url.host, wait_s)


def _found(settings: Settings, file: _File) -> Found | None:
    info = file.imageinfo[0] if file.imageinfo else _ImageInfo()
    if (url := info.thumburl or info.url) is None:
        return None
    fields = info.extmetadata if isinstance(info.extmetadata, dict) else {}
    text = {name: _without_markup(str(field.get("value", ""))) for name, field in fields.items()}
    credit = Credit(
        # Where the author has set an attribution, it takes the place of their name.
        author=text.get("Attribution") or text.get("Artist"),
        licence=text.get("LicenseShortName"),
        licence_url=text.get("LicenseUrl"),
        source_url=info.descriptionurl,
    )
    name = file.title.partition(":")[2]
    name += "" if media_kind(name) == "image" else ".jpg"
    return Found(name, f"{settings.commons_api} {file.title}", url, credit)


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ("br", "p", "div", "li", "dd", "td"):
            self.parts.append(" ")

    def handle_data(self, data: str) -> None:
        if self.cdata_elem is None:  # Not in a style or a script.
            self.parts.append(data)


def _without_markup(html: str) -> str | None:
    parser = _Text()
    parser.feed(html)
    parser.close()
    return plain_text("".join(parser.parts))
