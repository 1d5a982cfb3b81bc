"""Sends files a few megabytes at a time, so that a broken connection loses little."""

import random
import re
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Literal

import httpx

from nearplane.client.connection import Connection, read_json
from nearplane.errors import InvalidInputError, NearplaneError
from nearplane.media.discovery import MediaFile, find_media
from nearplane.named_paths import require

_BYTES_AT_ONCE = 25_000_000
_FILES_AT_ONCE = 1000
_POLL_S = 0.25
_ANNOTATION_FILE = re.compile(
    r".*\.(jsonl?|xml|txt|[ct]sv|ya?ml|names|labels)|(?!(.*/)?(jpeg)?images/).*\.png", re.IGNORECASE
)


@dataclass(frozen=True)
class Progress:
    stage: Literal["sending", "importing"]
    done: int  # Bytes while sending, then frames.
    total: int


@dataclass(frozen=True)
class Uploaded:
    frames: int  # New ones.
    known_files: int  # The project had them already.
    failures: dict[str, str]  # The cause, by the file's name.


def media_files(paths: Iterable[Path]) -> list[MediaFile]:
    def refuse(error: OSError) -> None:
        raise error

    files = []
    for path in paths:
        require(path)
        if not (found := list(find_media(path, on_error=refuse))):
            raise InvalidInputError(f"{path} holds no images or videos")
        files += found
    return files


@contextmanager
def as_one_file(path: Path) -> Iterator[MediaFile]:
    """A folder of annotations goes as a zip, without its pictures."""
    require(path)
    if not path.is_dir():
        yield MediaFile(path, path.name, "image")
        return
    with tempfile.TemporaryDirectory() as scratch:
        title = path.resolve().name
        with zipfile.ZipFile(packed := Path(scratch, f"{title}.zip"), "w") as archive:
            for file in sorted(path.rglob("*")):
                name = file.relative_to(path).as_posix()
                if file.is_file() and _ANNOTATION_FILE.fullmatch(name):
                    # A folder that is itself called `masks` says what its PNG files are.
                    below = f"{title}/" * (title.lower() == "masks") + name
                    archive.writestr(below, file.read_bytes())
        yield MediaFile(packed, packed.name, "image")


def send_files(
    connection: Connection,
    path: str,
    files: Sequence[MediaFile],
    on_share: Callable[[float], None] = lambda _share: None,
    **options: Any,
) -> Any:
    """One multipart request. `on_share` gets the share of it that has been sent."""
    with ExitStack() as opened:

        def content(file: MediaFile) -> bytes | BinaryIO:
            # A system allows few open files, and a file that is sent alone may be huge.
            if len(files) > 1:
                return file.path.read_bytes()
            return opened.enter_context(file.path.open("rb"))

        parts = [("files", (file.name, content(file))) for file in files]
        request = connection.http.build_request("POST", path, files=parts, **options)
        request.stream = _Watched(request, on_share)
        return connection.send(request, read_json)


def in_parts(files: Iterable[MediaFile], most_files: int) -> Iterator[tuple[list[MediaFile], int]]:
    """Each with its size in bytes."""
    part: list[MediaFile] = []
    part_size = 0
    for file in files:
        size = file.path.stat().st_size
        if part and (len(part) == most_files or part_size + size > _BYTES_AT_ONCE):
            yield part, part_size
            part, part_size = [], 0
        part.append(file)
        part_size += size
    if part:
        yield part, part_size


def upload(
    connection: Connection,
    project_path: str,
    files: Sequence[MediaFile],
    video_fps: float | None,
    report: Callable[[Progress], object],
) -> Uploaded:
    # The first frames to arrive teach the seed masks, so they should be a sample of them all.
    parts = list(in_parts(random.Random(0).sample(files, len(files)), _FILES_AT_ONCE))
    fields = {} if video_fps is None else {"video_fps": str(video_fps)}
    total, sent, jobs = sum(size for _, size in parts), 0, []
    for part, size in parts:

        def on_share(share: float, before: int = sent, size: int = size) -> None:
            report(Progress("sending", before + round(share * size), total))

        jobs.append(send_files(connection, f"{project_path}/media", part, on_share, data=fields))
        sent += size
    _wait_for(connection, jobs, report)
    failed_jobs = {job["id"] for job in jobs if job["failed_files"]}
    failures = connection.items(f"{project_path}/failures", limit=1000) if failed_jobs else []
    return Uploaded(
        frames=sum(job["frames_done"] for job in jobs),
        known_files=sum(job["known_files"] for job in jobs),
        failures={
            each["name"]: each["error"] for each in failures if each["job_id"] in failed_jobs
        },
    )


def _wait_for(
    connection: Connection, jobs: list[dict[str, Any]], report: Callable[[Progress], object]
) -> None:
    """Keeps each of the `jobs` up to date, in turn, until it is done."""
    shown = None
    for job in jobs:
        while True:
            job.update(connection.call("GET", f"/jobs/{job['id']}"))
            if job["state"] == "failed":
                raise NearplaneError(f"Import {job['id']} stopped: {job['error']}")
            done, total = (sum(j[key] for j in jobs) for key in ("frames_done", "frames_expected"))
            if (progress := Progress("importing", done, total)) != shown:
                report(shown := progress)
            if job["state"] == "done":
                break
            time.sleep(_POLL_S)


class _Watched(httpx.SyncByteStream):
    _STEP_BYTES = 250_000

    def __init__(self, request: httpx.Request, on_share: Callable[[float], None]) -> None:
        assert isinstance(request.stream, httpx.SyncByteStream)
        self._stream, self._on_share = request.stream, on_share
        self._length = int(request.headers["Content-Length"])

    def __iter__(self) -> Iterator[bytes]:
        sent = shown = 0
        for chunk in self._stream:
            yield chunk
            sent += len(chunk)
            if sent - shown >= self._STEP_BYTES or sent == self._length:
                self._on_share((shown := sent) / self._length)
