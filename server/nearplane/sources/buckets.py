"""Lists and reads an S3 prefix. Its endpoint and keys come from the AWS_ variables alone."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import BinaryIO, Self

from obstore.exceptions import BaseError, PermissionDeniedError, UnauthenticatedError
from obstore.store import S3Store

from nearplane.errors import ForbiddenError, InvalidInputError, NotFoundError, UnavailableError
from nearplane.media.credits import Credit
from nearplane.media.discovery import is_media_name
from nearplane.settings import Settings
from nearplane.sources.fetching import check_size
from nearplane.sources.found import Found, Listed, Place
from nearplane.storage.s3_errors import cause_of

_URL = re.compile(r"s3://([\w.-]+)(?:/(.*))?")


@dataclass(frozen=True)
class Prefix:
    """A folder in a bucket: `cats` holds `cats/1.jpg`, and not `cats-old/1.jpg`."""

    bucket: str
    folders: tuple[str, ...]

    @classmethod
    def parse(cls, url: str) -> Self:
        parts = _URL.fullmatch(url.strip())
        folders = tuple(filter(None, (parts[2] or "").split("/"))) if parts else ()
        if not parts or {".", ".."} & set(folders) or not url.strip().isprintable():
            raise InvalidInputError(f"{url!r} is not of the form s3://bucket/prefix")
        return cls(parts[1], folders)

    def __str__(self) -> str:
        return "/".join(("s3:/", self.bucket, *self.folders))

    def holds(self, other: Self) -> bool:
        return f"{other}/".startswith(f"{self}/")


def importable_prefix(settings: Settings, url: str) -> Prefix:
    """The server's keys may open more than its admins should see, so the operator says what."""
    prefix = Prefix.parse(url)
    if not any(Prefix.parse(allowed).holds(prefix) for allowed in settings.import_buckets):
        raise ForbiddenError(
            "That is outside the S3 prefixes that this server may import from. "
            "The operator can name more with NEARPLANE_IMPORT_BUCKETS."
        )
    return prefix


def list_objects(settings: Settings, prefix: Prefix, place: Place) -> Iterator[Listed]:
    folder = "/".join(prefix.folders)
    with _explained(str(prefix)):
        bucket = open_bucket(settings, prefix.bucket)
        for page in bucket.list(folder or None, offset=place.get("after"), chunk_size=500):
            files = []
            for entry in page:
                name = entry["path"].removeprefix(folder).removeprefix("/")
                url = f"s3://{prefix.bucket}/{entry['path']}"
                if is_media_name(name):
                    identity = f"{url} {entry['e_tag']} {entry['size']}"
                    files.append(Found(name, identity, url, Credit(source_url=url)))
            yield Listed(files, {"after": page[-1]["path"]})


def open_bucket(settings: Settings, name: str) -> S3Store:
    limit = timedelta(seconds=settings.fetch_s)
    allow_http = os.environ.get("AWS_ALLOW_HTTP", "").lower() in ("1", "true")
    with _explained(f"s3://{name}"):
        return S3Store(
            name,
            # Given any client option, obstore drops those of the environment.
            client_options={"timeout": limit, "allow_http": allow_http},
            retry_config={"max_retries": 3, "retry_timeout": limit},
        )


async def read_object(settings: Settings, bucket: S3Store, url: str, file: BinaryIO) -> None:
    with _explained(url):
        result = await bucket.get_async(url.split("/", 3)[3])
        check_size(result.meta["size"], settings)
        async for chunk in result.stream():
            file.write(chunk)


@contextmanager
def _explained(url: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise NotFoundError(f"{url} does not exist") from None
    except PermissionDeniedError, UnauthenticatedError:
        raise ForbiddenError(f"The server's AWS keys may not read {url}") from None
    except BaseError as error:
        raise UnavailableError(f"{url} cannot be read: {cause_of(error)}") from None
