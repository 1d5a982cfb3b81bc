"""Builds the storyboards that have been asked for. It is the worker's least urgent work."""

import time

from sqlalchemy import delete, select, update

from nearplane.background import report
from nearplane.errors import UnavailableError
from nearplane.media.tables import ACTIVE_JOB_STATES, Frame, ImportJob, Source
from nearplane.outages import outage_of
from nearplane.projects.tables import Project
from nearplane.seeding.training import load_vsn, newest_vsn
from nearplane.storyboards.document import damage_notice
from nearplane.storyboards.tables import Storyboard, StoryFrame
from nearplane.worker.turns import Urgency
from nearplane.worker.workshop import Workshop

_MOST_UNFINISHED_BUILDS = 4
_SHOW_EVERY_S = 1

_NEXT = (
    select(Storyboard, Source)
    .join(Source, Source.id == Storyboard.source_id)
    .join(ImportJob, ImportJob.id == Source.job_id)
    .where(Storyboard.state.in_(ACTIVE_JOB_STATES), ImportJob.state.not_in(ACTIVE_JOB_STATES))
    .order_by(Storyboard.asked_at)
    .limit(1)
)


def build_next_storyboard(workshop: Workshop) -> None:
    """One that a dead worker left running starts again."""
    with workshop.store.database.read() as session:
        due = session.execute(_NEXT.where(workshop.claims.keeps(Source.project_id))).first()
    if due is None:
        return
    board, video = due
    build = _Build(workshop, video)
    try:
        if board.unfinished_builds >= _MOST_UNFINISHED_BUILDS:
            raise UnavailableError(
                "The worker stopped several times while building this storyboard"
            )
        with workshop.turns.take(Urgency.STORYBOARDS):
            build.set(state="running", unfinished_builds=board.unfinished_builds + 1)
            build.run()
    except Exception as error:
        if outage_of(error):
            build.set(unfinished_builds=board.unfinished_builds)
            raise
        build.set(state="failed", stage="Stopped", error=report(error, "Building a storyboard"))


class _Build:
    def __init__(self, workshop: Workshop, video: Source) -> None:
        self._workshop, self._store, self._video = workshop, workshop.store, video
        self._shown_at = 0.0

    def run(self) -> None:
        # These import torch, which takes seconds that a worker's start should not.
        from nearplane.storyboards.stored_footage import footage_of, frames_each_second
        from nearplane.storyboards.teaching import teach
        from nearplane.summary.footage import Summariser

        store, video, pause = self._store, self._video, self._workshop.turns.pause
        self._show("Starting", 0)
        with store.database.read() as session:
            project = session.get_one(Project, video.project_id)
            has_vsn = newest_vsn(session, project.id) is not None
        backbone = self._workshop.encoder.backbone(project)
        summariser = Summariser(backbone, store.settings.worker_threads, self._show)
        vsn = load_vsn(store, project.id)[1] if has_vsn else None
        lessons = teach(store, video, summariser, vsn, pause) if vsn else None
        frames = frames_each_second(store, video)
        story = summariser.summarise(footage_of(store, video, frames, pause), vsn, lessons)

        ranks = {moment: rank for rank, moment in enumerate(story.ranked)}
        rows = (
            StoryFrame(
                frame_id=frames[moment.frame].id,
                source_id=video.id,
                time_s=moment.time_s,
                rank=ranks.get(moment),
                importance=moment.things[0].importance,
                objects=moment.objects(),
            )
            for moment in story.moments
        )
        self._publish(
            summariser.collect("Outlining objects", rows, len(story.moments)),
            edges=story.edges,
            outlined_frames=lessons.frame_count if lessons else 0,
            verdict_sequence=project.verdict_sequence,
            notice=damage_notice(story.edges[-1]) if video.error else None,
        )

    def set(self, **values: object) -> None:
        with self._store.database.write() as session:
            session.execute(update(Storyboard).filter_by(source_id=self._video.id).values(**values))

    def _show(self, stage: str, share: float) -> None:
        self._workshop.turns.pause()
        if time.monotonic() > self._shown_at + _SHOW_EVERY_S:
            self.set(stage=stage, stage_share=share)
            self._shown_at = time.monotonic()

    def _publish(self, rows: list[StoryFrame], **values: object) -> None:
        own = {"source_id": self._video.id}
        done = update(Storyboard).filter_by(**own).values(state="done", stage="Done", **values)
        with self._store.database.write() as session:
            # This locks the row, as an admin's changes do. The video may have gone meanwhile.
            if not session.scalar(done.values(stage_share=1).returning(Storyboard.source_id)):
                return
            session.execute(delete(StoryFrame).filter_by(**own, state="auto"))
            session.execute(update(StoryFrame).filter_by(**own).values(rank=None))
            decided = set(session.scalars(select(StoryFrame.frame_id).filter_by(**own)))
            still_there = set(session.scalars(select(Frame.id).filter_by(**own)))
            for row in rows:
                if row.frame_id in decided:
                    session.merge(row)  # It sets no state, so the admin's stays.
                elif row.frame_id in still_there:
                    session.add(row)
