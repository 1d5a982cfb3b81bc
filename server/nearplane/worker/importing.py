"""The steps of an import job. Each finds its place from the tables, so it is safe to repeat.

One worker leads a job through its workflow. The others help with reading and describing.
"""

import time
from collections.abc import Sequence

from sqlalchemy import Select, func, select, update

from nearplane.learning.describing import describe
from nearplane.learning.rebuilding import lacks_lost_frames
from nearplane.learning.tables import Generation
from nearplane.media import reading
from nearplane.media.originals import is_within_reach
from nearplane.media.relocating import follow_moved_files
from nearplane.media.scanning import scan
from nearplane.media.tables import ACTIVE_JOB_STATES, Frame, ImportJob, Source
from nearplane.projects.service import lock_project
from nearplane.projects.tables import Project
from nearplane.seeding import training
from nearplane.sources import downloads
from nearplane.sources.listing import list_feeds
from nearplane.sources.tables import Feed
from nearplane.sources.vectors import HAS_VECTOR
from nearplane.worker.tables import Worker
from nearplane.worker.turns import Urgency
from nearplane.worker.workshop import Workshop

_HEAD_START_FRAMES = 64
_GROWTH_WORTH_A_LAST_REFIT = 1.1
_RATE_SMOOTHING = 0.25
_LOOKED_UP_TOGETHER = 5000
_WAIT_FOR_HELPERS_S = 0.3


def help_with_imports(workshop: Workshop) -> None:
    """Once a project has its first index and VSN, every worker takes a share of its imports."""
    under_way = (
        select(ImportJob.id)
        .join(Project)
        .where(ImportJob.state == "running", Project.generation_id.is_not(None))
        .where(select(func.count()).select_from(Worker).scalar_subquery() > 1)
    )
    busy = True
    while busy:
        with workshop.store.database.read() as session:
            job_ids = set(session.scalars(under_way)) - workshop.led_jobs
        busy = True in [ImportSteps(workshop, job_id).help() for job_id in sorted(job_ids)]


def _fewest_to_describe(project: Project) -> int:
    """Regions are slow to find, so a few frames go ahead with a VSN of their own."""
    nobody_can_start = project.unit == "region" and not project.described_count
    return _HEAD_START_FRAMES if nobody_can_start else training.FIRST_FRAMES


class ImportSteps:
    def __init__(self, workshop: Workshop, job_id: int) -> None:
        self._workshop, self._store, self._job_id = workshop, workshop.store, job_id

    def is_run_by(self, workflow_id: str) -> bool:
        with self._store.database.read() as session:
            job = session.get(ImportJob, self._job_id)
        return job is not None and job.workflow_id == workflow_id and job.state in ACTIVE_JOB_STATES

    def begin(self) -> bool:
        self._set(state="running", stage="Looking for files", frames_per_s=None)
        follow_moved_files(self._store, self._current()[0])
        list_feeds(self._store, self._current()[0])
        scan(self._store, self._current()[0])
        self._set(stage="Reading the first files")
        return True

    def advance(self) -> bool:
        """Brings in the next few frames. False once the job is done."""
        started = time.monotonic()
        before, _ = self._current()
        fetched = self._download(before)  # No turn is held over the network.
        fetching_s = time.monotonic() - started
        with self._workshop.turns.take(Urgency.IMPORT):
            started = time.monotonic() - fetching_s
            before, _ = self._current()
            more_to_read = self._read(before) or fetched
            job, project = self._current()
            unready = job.frames_read - job.frames_done
            if more_to_read and project.frame_count < _fewest_to_describe(project):
                return True
            if more_to_read and unready < reading.FRAMES_PER_TURN // 2:
                return True  # Fewer, larger segments.
            if unready:
                if self._needs_vsn_first(project):
                    self._train_vsn(project)
                self._set(stage="Describing frames")
                while self._describe(project):
                    pass
                self._note_rate(before, started)
            is_last = not more_to_read and not self._has_work_left(project)
            self._refit_if_due(_GROWTH_WORTH_A_LAST_REFIT if is_last else 2)
        if not (more_to_read or is_last):
            time.sleep(_WAIT_FOR_HELPERS_S)
        return not (is_last and self._finish(project))

    def help(self) -> bool:
        """False if nothing was left for this worker."""
        job, project = self._current()
        with self._store.database.read() as session:
            kinds = set(session.scalars(select(Feed.kind).filter_by(job_id=job.id)))
        fetched = kinds == {"s3"} and self._download(job)  # A web site gets one client at a time.
        with self._workshop.turns.take(Urgency.IMPORT):
            has_read = self._read(job, only_within_reach=True)
            has_described = not self._needs_vsn_first(project) and self._describe(project)
        return fetched or has_read or has_described

    def wait(self, cause: str) -> None:
        self._set(stage=f"Waiting. {cause}", frames_per_s=None)

    def fail(self, cause: str) -> None:
        self._set(state="failed", stage="Stopped", error=cause, finished_at=time.time())

    def _download(self, job: ImportJob) -> bool:
        take = self._workshop.claims.take
        with take("download", job.project_id, downloads.next_remote(job)) as sources:
            return bool(sources) and downloads.download(self._store, job, sources)

    def _read(self, job: ImportJob, *, only_within_reach: bool = False) -> bool:
        def narrow(sources: Sequence[Source]) -> Sequence[Source]:
            # An import folder may be mounted on some machines only.
            within = list(filter(is_within_reach, sources)) if only_within_reach else sources
            return reading.next_together(within)

        take = self._workshop.claims.take
        with take("source", job.project_id, reading.next_pending(job), narrow) as sources:
            if sources:
                reading.read(self._store, job, sources, self._workshop.turns.pause)
            return bool(sources)

    def _describe(self, project: Project) -> bool:
        workshop = self._workshop
        together = _LOOKED_UP_TOGETHER if project.vector_size else 2 * reading.FRAMES_PER_TURN
        wanted = self._describable(project).limit(together)
        with workshop.claims.take("frame", project.id, wanted) as frames:
            if frames:
                describe(self._store, workshop.encoder, project, frames, workshop.turns.pause)
            return bool(frames)

    def _has_work_left(self, project: Project) -> bool:
        unread = select(Source.id).filter_by(job_id=self._job_id)
        unread = unread.where(Source.state.in_(("remote", "pending")))
        with self._store.database.read() as session:
            return any(session.scalar(it.limit(1)) for it in (unread, self._describable(project)))

    def _finish(self, project: Project) -> bool:
        """False if the user's vectors for some of its frames came in at the last moment."""
        with self._store.database.write() as session:
            if session.scalar(self._describable(lock_project(session, project.id)).limit(1)):
                return False
            job = session.get_one(ImportJob, self._job_id)
            job.state, job.stage, job.finished_at = "done", "Done", time.time()
        return True

    def _needs_vsn_first(self, project: Project) -> bool:
        """A VSN trained on enough frames serves the whole import, and is retrained after it."""
        if project.unit != "region":
            return False
        with self._store.database.read() as session:
            vsn = training.newest_vsn(session, project.id)
        return vsn is None or (
            vsn.pool_size < training.FIRST_FRAMES and training.has_outgrown(project, vsn)
        )

    def _train_vsn(self, project: Project) -> None:
        shown = None

        def show(share: float) -> None:
            nonlocal shown
            if (percent := int(share * 20) * 5) != shown:
                self._set(stage=f"Learning seed masks from the first frames: {percent}%")
                shown = percent
            self._workshop.turns.pause()

        show(0)
        training.train_vsn(self._store, self._workshop.encoder, project, show)

    def _describable(self, project: Project) -> Select[Frame]:
        frames = select(Frame).filter_by(job_id=self._job_id, described=False).order_by(Frame.id)
        return frames if project.vector_size is None else frames.where(HAS_VECTOR)

    def _note_rate(self, before: ImportJob, started: float) -> None:
        # The first frames also wait for the model to load and the VSN to train.
        if before.frames_done and (done := self._current()[0].frames_done - before.frames_done):
            rate = done / (time.monotonic() - started)
            earlier = before.frames_per_s or rate
            self._set(frames_per_s=earlier + _RATE_SMOOTHING * (rate - earlier))

    def _refit_if_due(self, growth: float) -> None:
        _, project = self._current()
        with self._store.database.read() as session:
            fitted = session.scalar(
                select(Generation.frame_count).filter_by(id=project.generation_id)
            )
            if fitted is None and lacks_lost_frames(session, project):
                return
        if project.described_count >= growth * (fitted or 0) and project.described_count:
            self._set(stage="Building the index")
            self._workshop.learner(project.id).refit()

    def _current(self) -> tuple[ImportJob, Project]:
        with self._store.database.read() as session:
            job = session.get_one(ImportJob, self._job_id)
            return job, session.get_one(Project, job.project_id)

    def _set(self, **values: object) -> None:
        with self._store.database.write() as session:
            session.execute(update(ImportJob).filter_by(id=self._job_id).values(**values))
