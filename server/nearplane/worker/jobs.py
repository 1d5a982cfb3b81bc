"""Runs imports as DBOS workflows, which any worker goes on with after a kill."""

import time
import uuid
from collections.abc import Callable, Sequence
from functools import partial

from dbos import DBOS, Queue, SetWorkflowID
from sqlalchemy import URL, select, update

from nearplane.background import outlast_outages, report
from nearplane.media.tables import ACTIVE_JOB_STATES, ImportJob
from nearplane.settings import Settings
from nearplane.sources.tables import Feed
from nearplane.store import database_url
from nearplane.worker.importing import ImportSteps
from nearplane.worker.tables import Worker
from nearplane.worker.workshop import Workshop

# DBOS resumes only workflows of its own version. Change it when the order of steps changes.
_WORKFLOW_VERSION = "1"
_QUEUE = "imports"
_REMOTE_QUEUE = "remote imports"
_CRAWL_QUEUE = "crawls"
_JOBS_AT_ONCE = 4  # They take turns, so a small upload does not wait for a large folder.
_LOOK_EVERY_S = 1
_LONGEST_HAND_OVER_S = 60  # From DBOS's queue to the first step, or from one step to the next.


class JobRunner:
    """Each call enqueues the jobs that are new, and now and then rescues any that nobody runs."""

    def __init__(self, workshop: Workshop) -> None:
        self._workshop, self._store = workshop, workshop.store
        self._known: set[str] = set()
        self._look_at = 0.0
        self._due_at: dict[str, float] = {}  # When each workflow here should be in a step again.
        DBOS(
            config={
                "name": "nearplane",
                "application_version": _WORKFLOW_VERSION,
                "executor_id": workshop.claims.worker_id,
                "system_database_url": _system_database(self._store.settings),
                "log_level": "CRITICAL",  # It would repeat each outage, with its traceback.
            }
        )

        @DBOS.step(name="begin_import")
        def begin(job_id: int) -> bool:
            return self._run_step(job_id, ImportSteps.begin)

        @DBOS.step(name="advance_import")
        def advance(job_id: int) -> bool:
            return self._run_step(job_id, ImportSteps.advance)

        @DBOS.workflow(name="import", max_recovery_attempts=None)
        def run_import(job_id: int) -> None:
            going = begin(job_id)
            while going:
                going = advance(job_id)

        self._workflow = run_import
        DBOS.launch()
        queue = partial(DBOS.register_queue, worker_concurrency=_JOBS_AT_ONCE)
        self._queue = queue(_QUEUE, polling_interval_sec=0.2)
        # A slow site must not keep an upload from its place.
        self._remote_queue = queue(_REMOTE_QUEUE, polling_interval_sec=0.5)
        # Wikimedia's limits count for each client, however many workers it has.
        self._crawl_queue = DBOS.register_queue(_CRAWL_QUEUE, global_concurrency=1)

    def __call__(self) -> None:
        # An enqueue cannot share the transaction that made the job, so it follows from the table.
        active = select(ImportJob).where(ImportJob.state.in_(ACTIVE_JOB_STATES))
        with self._store.database.read() as session:
            jobs = session.scalars(active.order_by(ImportJob.id)).all()
        for job in jobs:
            if job.workflow_id not in self._known:
                with SetWorkflowID(job.workflow_id):  # DBOS runs an id only once.
                    self._queue_for(job).enqueue(self._workflow, job.id)
        self._known = {job.workflow_id for job in jobs}
        if jobs and time.monotonic() > self._look_at:
            self._look_at = time.monotonic() + _LOOK_EVERY_S
            self._rescue(list(self._known))

    def _queue_for(self, job: ImportJob) -> Queue:
        if not job.fetching:
            return self._queue
        with self._store.database.read() as session:
            is_crawl = session.scalar(select(Feed.id).filter_by(job_id=job.id, kind="commons"))
        return self._crawl_queue if is_crawl else self._remote_queue

    def _rescue(self, workflow_ids: list[str]) -> None:
        flows = DBOS.list_workflows(workflow_ids=workflow_ids, load_input=False, load_output=False)
        with self._store.database.read() as session:  # Read last: a worker enrols before it runs.
            alive = set(session.scalars(select(Worker.id)))
        running = {it.workflow_id: it.executor_id or "" for it in flows if it.status == "PENDING"}
        if dead := set(running.values()) - alive:
            DBOS.recover_workflows(sorted(dead))
        now = time.monotonic()
        dropped = [
            key
            for key, runner in running.items()
            if runner == self._workshop.claims.worker_id
            and self._due_at.setdefault(key, now + _LONGEST_HAND_OVER_S) < now
        ]
        ended = [it.workflow_id for it in flows if it.status not in ("PENDING", "ENQUEUED")]
        self._start_afresh(dropped + ended)

    def _start_afresh(self, workflow_ids: Sequence[str]) -> None:
        """DBOS gives a workflow up if it cannot record a step, as on a full disk."""
        for workflow_id in workflow_ids:
            DBOS.cancel_workflow(workflow_id)
            unfinished = update(ImportJob).where(ImportJob.state.in_(ACTIVE_JOB_STATES))
            with self._store.database.write() as session:
                session.execute(
                    unfinished.filter_by(workflow_id=workflow_id).values(
                        workflow_id=uuid.uuid4().hex
                    )
                )

    def _run_step(self, job_id: int, step: Callable[[ImportSteps], bool]) -> bool:
        steps, workflow_id = ImportSteps(self._workshop, job_id), DBOS.workflow_id or ""
        self._due_at[workflow_id] = float("inf")
        self._workshop.led_jobs.add(job_id)
        try:
            return outlast_outages(lambda: steps.is_run_by(workflow_id) and step(steps), steps.wait)
        except Exception as error:
            outlast_outages(partial(steps.fail, report(error, f"Import {job_id}")))
            return False
        finally:
            self._due_at[workflow_id] = time.monotonic() + _LONGEST_HAND_OVER_S


def _system_database(settings: Settings) -> str:
    """On PostgreSQL, DBOS keeps a schema of its own in the same database."""
    if settings.is_on_sqlite:
        return URL.create("sqlite", database=str(settings.data / "jobs.sqlite")).render_as_string()
    return database_url(settings).render_as_string(hide_password=False)
