"""The worker's look at watched folders and S3 prefixes.

It polls, since network shares and container mounts send no events.
"""

import logging
import os
import stat
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import select, update

from nearplane.errors import NearplaneError, NotFoundError
from nearplane.media import service as media
from nearplane.media.discovery import MediaFile, find_media
from nearplane.media.tables import ACTIVE_JOB_STATES, ImportJob, Source
from nearplane.media.videos import is_cut_off
from nearplane.sources import buckets
from nearplane.sources.found import as_source
from nearplane.sources.listing import add_sources, unknown_files
from nearplane.sources.tables import Feed, Watch, WatchKind
from nearplane.store import Store

Stamp = tuple[int, int]  # A file's size, and when it was modified.

_log = logging.getLogger(__name__)
_REST = 9  # However large the folder, looking takes at most a tenth of the time.
_QUIET_TIMES_FOR_A_CUT_VIDEO = 360
_CHUNK = 500
_FILES_PER_JOB = 20_000  # They are recorded in one transaction, which others wait for.


class _Watcher(ABC):
    kind: WatchKind
    quiet_times_between_looks: float

    def __init__(self, store: Store) -> None:
        self._store = store
        self._look_at: defaultdict[int, float] = defaultdict(float)

    def __call__(self) -> None:
        # What arrives during a watch's job waits for the next, so a long copy makes few jobs.
        idle = ImportJob.state.is_(None) | ImportJob.state.not_in(ACTIVE_JOB_STATES)
        due = select(Watch).filter_by(kind=self.kind).outerjoin(ImportJob).where(idle)
        with self._store.database.read() as session:
            watches = session.scalars(due).all()
        pause_s = self.quiet_times_between_looks * self._store.settings.watch_quiet_s
        for watch in watches:
            if (started := time.monotonic()) >= self._look_at[watch.id]:
                self._look_and_note(watch)
                ended = time.monotonic()
                self._look_at[watch.id] = ended + max(pause_s, _REST * (ended - started))

    @abstractmethod
    def look(self, watch: Watch) -> int:
        """Starts a job for the files that are ready. Returns how many are not."""

    def _look_and_note(self, watch: Watch) -> None:
        try:
            waiting, cause = self.look(watch), None
        except (NearplaneError, OSError) as error:
            waiting, cause = 0, str(error)
        if cause and cause != watch.error:
            _log.warning("Watching %s failed: %s", watch.path, cause)
        if (waiting, cause) != (watch.waiting_files, watch.error):
            noted = update(Watch).filter_by(id=watch.id).values(waiting_files=waiting, error=cause)
            with self._store.database.write() as session:
                session.execute(noted)

    def _import[File](
        self, watch: Watch, files: Sequence[File], source_of: Callable[[ImportJob, File], Source]
    ) -> None:
        with self._store.database.write() as session:
            if (current := session.get(Watch, watch.id)) is None:
                return
            media.resume_stopped(session, watch.project_id)
            title = f"New in {Path(watch.path).name}"
            job = media.new_job(session, watch.project_id, title, watch.video_fps)
            current.job_id = job.id
            if watch.kind == "s3":
                job.fetching = "on"
                session.add(Feed(job_id=job.id, kind="s3", request=None))
            for start in range(0, len(files), _CHUNK):
                sources = [source_of(job, file) for file in files[start : start + _CHUNK]]
                add_sources(session, job, sources, copies=watch.kind == "s3")


@dataclass
class _Arrival:
    """A new file, as it was last seen."""

    state: tuple[int, ...]
    ready_at: float
    is_probed: bool = False

    def is_ready(self, file: MediaFile, quiet_s: float) -> bool:
        if time.monotonic() >= self.ready_at and file.kind == "video" and not self.is_probed:
            self.is_probed = True
            # Its copy may have stalled, and its first frames would then be imported twice.
            if is_cut_off(file.path):
                self.ready_at += _QUIET_TIMES_FOR_A_CUT_VIDEO * quiet_s
        return time.monotonic() >= self.ready_at


class FolderWatcher(_Watcher):
    """A file is ready once it has stayed the same for the quiet time."""

    kind = "folder"
    quiet_times_between_looks = 0.2

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._changing: dict[int, dict[Path, _Arrival]] = {}

    def look(self, watch: Watch) -> int:
        settings, root = self._store.settings, Path(watch.path)
        if watch.confined:
            media.importable_path(settings, watch.path)
        if not root.is_dir():
            raise NotFoundError("The folder is not there. The watch goes on when it is back.")

        def is_allowed(path: Path) -> bool:
            return not watch.confined or media.is_importable(settings, path)

        closed: list[OSError] = []
        taken, before = self._taken(watch), self._changing.get(watch.id, {})
        changing = self._changing[watch.id] = {}
        ready: list[tuple[MediaFile, os.stat_result]] = []
        for file in find_media(root, closed.append, is_allowed):
            try:
                status = file.path.stat()
            except OSError:
                continue  # It was renamed or deleted just now.
            stamp = (status.st_size, status.st_mtime_ns)
            if taken.get(os.fsencode(file.path)) == stamp or not stat.S_ISREG(status.st_mode):
                continue
            if not is_allowed(file.path):
                continue
            # A copy may set the size and the modified time first. It cannot set this third one.
            state = (*stamp, status.st_ctime_ns)
            if (arrival := before.get(file.path)) is None or arrival.state != state:
                arrival = _Arrival(state, time.monotonic() + settings.watch_quiet_s)
            changing[file.path] = arrival
            if status.st_size and arrival.is_ready(file, settings.watch_quiet_s):
                ready.append((file, status))
        if ready := ready[:_FILES_PER_JOB]:
            self._import(watch, ready, lambda job, each: media.new_source(job, *each))
        if closed:
            raise closed[0]
        return len(changing) - len(ready)

    def _taken(self, watch: Watch) -> dict[bytes, Stamp]:
        """A file that failed counts too: it gets another try when it changes."""
        rows = select(Source.path, Source.size, Source.modified_ns).order_by(Source.id)
        with self._store.database.read() as session:
            found = session.execute(rows.filter_by(project_id=watch.project_id))
            return {path: (size, modified_ns) for path, size, modified_ns in found}


class BucketWatcher(_Watcher):
    """S3 lists an object only once it is whole."""

    kind = "s3"
    quiet_times_between_looks = 6  # Each listing is paid for.

    def look(self, watch: Watch) -> int:
        store = self._store
        if watch.confined:
            buckets.importable_prefix(store.settings, watch.path)
        pages = buckets.list_objects(store.settings, buckets.Prefix.parse(watch.path), {})
        new = [
            each for page in pages for each in unknown_files(store, watch.project_id, page.files)
        ]
        if new:
            self._import(watch, new[:_FILES_PER_JOB], lambda job, it: as_source(store, job, it))
        elif watch.job_id:
            with store.database.write() as session:
                if (job := session.get(ImportJob, watch.job_id)) and job.state == "failed":
                    media.retry(job)  # The bucket answers again.
        return max(0, len(new) - _FILES_PER_JOB)
