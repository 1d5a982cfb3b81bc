"""Files that every process must reach. A file's key is its path below the data folder."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

from obstore.exceptions import BaseError, PermissionDeniedError, UnauthenticatedError
from obstore.store import LocalStore, S3Store

from nearplane.errors import InvalidInputError
from nearplane.outages import DiskFullError, OutageError
from nearplane.settings import Settings
from nearplane.storage.s3_errors import cause_of, code_of
from nearplane.whole_files import written_whole

_RETRIES: Any = {"max_retries": 2, "retry_timeout": timedelta(seconds=5)}


class Stored(NamedTuple):
    key: str
    size: int
    modified_at: float


class Storage:
    def __init__(self, settings: Settings) -> None:
        self.folder = settings.data
        self.is_remote = settings.storage_url is not None
        self.name = settings.storage_url or str(settings.data)
        self._objects = _bucket(settings) if self.is_remote else LocalStore(settings.data)

    def put(self, key: str, content: bytes | Path) -> None:
        with self._explained():
            self._objects.put(key, content)
        if not self.is_remote:
            flush_to_disk(self.folder / key)  # obstore leaves that to the system.

    def get(self, key: str) -> bytes:
        """Raises FileNotFoundError."""
        with self._explained():
            return bytes(self._objects.get(key).bytes())

    def listing(self, prefix: str) -> Iterator[Stored]:
        with self._explained():
            for page in self._objects.list(prefix, chunk_size=1000):
                for each in page:
                    yield Stored(each["path"], each["size"], each["last_modified"].timestamp())

    def delete(self, key: str) -> None:
        if self.is_remote:
            with self._explained(), suppress(FileNotFoundError):
                self._objects.delete(key)
        (self.folder / key).unlink(missing_ok=True)

    def publish(self, path: Path) -> None:
        """Makes a file or a folder in the data folder last. Call it before a row names it."""
        for file in files_in(path):
            flush_to_disk(file)
            if self.is_remote:
                with self._explained():
                    self._objects.put(self.key_of(file), file)

    @contextmanager
    def publishing(self, path: Path) -> Iterator[Path]:
        """Publishes what the block writes there. A failure leaves nothing to fill the disk."""
        try:
            yield path
            self.publish(path)
        except BaseException:
            remove(path)
            raise

    def fetch(self, path: Path) -> Path:
        """Brings a published file into the data folder. One that nobody has stays missing."""
        if self.is_remote and not path.exists():
            with suppress(FileNotFoundError):
                self._download(self.key_of(path), path)
        return path

    def fetch_folder(self, path: Path) -> Path:
        if self.is_remote and not path.exists():
            prefix, draft = self.key_of(path), path.with_name(f".{uuid.uuid4().hex}.part")
            try:
                with suppress(FileNotFoundError):
                    for stored in self.listing(prefix):
                        self._download(stored.key, draft / Path(stored.key).relative_to(prefix))
                    with suppress(OSError):  # Another process has fetched it meanwhile.
                        draft.replace(path)
            finally:
                remove(draft)
        return path

    def chunks(self, key: str) -> Iterator[bytes]:
        """Raises FileNotFoundError."""
        with self._explained():
            yield from self._objects.get(key).stream()

    def key_of(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def _download(self, key: str, target: Path) -> None:
        with written_whole(target) as file:
            file.writelines(self.chunks(key))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError as error:
            if code_of(error) == "NoSuchBucket":  # Or each file would seem to be lost.
                raise OutageError("The storage's bucket does not exist") from None
            raise
        except PermissionDeniedError, UnauthenticatedError:
            raise OutageError("The storage refuses nearplane's keys") from None
        except BaseError as error:
            if not self.is_remote and os.strerror(errno.ENOSPC) in str(error):
                raise DiskFullError from None
            # Annotators may read this, and obstore's own words name the endpoint.
            cause = code_of(error) or "it does not answer" if self.is_remote else cause_of(error)
            raise OutageError(f"The storage is not available: {cause}") from None


def flush_to_disk(file: Path) -> None:
    with file.open("rb+") as opened:
        os.fsync(opened.fileno())


def files_in(path: Path) -> list[Path]:
    return [file for file in path.rglob("*") if file.is_file()] if path.is_dir() else [path]


def remove(path: Path) -> None:
    """A file or a folder. Windows keeps a file while it is mapped, so a later try gets it."""
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def _bucket(settings: Settings) -> S3Store:
    options: Any = {
        name: value.get_secret_value() for name, value in settings.storage_options.items()
    }
    # Reading a large file takes long, so only silence counts as failure. SeaweedFS holds writes
    # back for 15 s after it starts.
    client: Any = {"allow_http": True, "timeout": "1h", "read_timeout": "30s"}
    try:
        return S3Store.from_url(
            settings.storage_url or "", config=options, client_options=client, retry_config=_RETRIES
        )
    except BaseError as error:
        raise InvalidInputError(f"The storage settings are wrong: {cause_of(error)}") from None
