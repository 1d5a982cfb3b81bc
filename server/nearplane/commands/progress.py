"""Shows imports in the terminal: a bar on a screen, and a line now and then in a log."""

import threading
import time
from collections.abc import Sequence
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn
from sqlalchemy import select

from nearplane.background import outlast_outages, report
from nearplane.media.progress import job_view
from nearplane.media.schemas import JobView
from nearplane.media.tables import ACTIVE_JOB_STATES, ImportJob, Source
from nearplane.store import Store

_LOG_EVERY_S = 10
_FAILURES_SHOWN = 20


def plain_console(*, stderr: bool = False) -> Console:
    """File names are text: no markup is read in them."""
    return Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=stderr)


class ImportWatcher:
    def __init__(self, store: Store, console: Console, job_ids: Sequence[int]) -> None:
        self._store, self._console = store, console
        self._watched: dict[int, TaskID | None] = dict.fromkeys(job_ids)
        self._logged_at = time.monotonic()
        self._bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(bar_width=20),
            TextColumn("{task.fields[status]}", markup=False),
            console=console,
            transient=True,
            disable=not console.is_terminal,
        )

    def wait(self) -> list[JobView]:
        """Shows the given jobs until they end, and returns them."""
        ended: list[JobView] = []
        with self._bars:
            while self._watched:
                time.sleep(0.25)
                ended += outlast_outages(self._show)
        return ended

    def follow_all(self, stopping: threading.Event) -> None:
        """Shows every job, also those that start later."""
        with self._bars:
            while not stopping.wait(0.5):
                try:
                    self._watch_active()
                    self._show()
                except Exception as error:
                    report(error, "Showing imports")

    def _watch_active(self) -> None:
        active = select(ImportJob.id).where(ImportJob.state.in_(ACTIVE_JOB_STATES))
        with self._store.database.read() as session:
            for job_id in session.scalars(active):
                self._watched.setdefault(job_id)

    def _show(self) -> list[JobView]:
        with self._store.database.read() as session:
            watched = select(ImportJob).where(ImportJob.id.in_(self._watched))
            jobs = [job_view(job) for job in session.scalars(watched)]
        log = not self._console.is_terminal and time.monotonic() > self._logged_at + _LOG_EVERY_S
        for job in jobs:
            if job.state == "running":
                self._show_running(job, log)
            elif job.state != "queued":
                if (bar := self._watched.pop(job.id)) is not None:
                    self._bars.remove_task(bar)
                self._summarise(job)
        return [job for job in jobs if job.id not in self._watched]

    def _show_running(self, job: JobView, log: bool) -> None:
        status = f"{job.frames_done:,} of {job.frames_expected:,} frames"
        if job.seconds_left is not None:
            status += f", {timedelta(seconds=job.seconds_left)} left"
        status += f". {job.stage}"
        if (bar := self._watched[job.id]) is None:
            bar = self._watched[job.id] = self._bars.add_task(_printable(job.title), status=status)
        self._bars.update(bar, completed=job.frames_done, total=job.frames_expected, status=status)
        if log:
            self._console.print(_printable(f"{job.title}: {status}"))
            self._logged_at = time.monotonic()

    def _summarise(self, job: JobView) -> None:
        lines = [f"{job.title}: {job.frames_done:,} frames imported."]
        if job.known_files:
            lines[0] += f" Files that the project already had: {job.known_files:,}."
        if job.error:
            lines.append(f"The import stopped: {job.error}")
        if job.failed_files:
            lines.append(f"Files that could not be read: {job.failed_files:,}")
            failed = select(Source).filter_by(job_id=job.id, state="failed").order_by(Source.name)
            with self._store.database.read() as session:
                sources = session.scalars(failed.limit(_FAILURES_SHOWN))
                lines += [f"  {source.name}: {source.error}" for source in sources]
            if job.failed_files > _FAILURES_SHOWN:
                lines.append("  The project's page lists the rest.")
        self._console.print("\n".join(map(_printable, lines)))


def _printable(text: str) -> str:
    """A file's name may hold codes that steer a terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)
