"""The worker's side of one project: retrains its SVMs, and refits its generation."""

import time
import uuid

import numpy as np
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from nearplane.active.arrays import Ints
from nearplane.active.judgement import Judgement
from nearplane.active.model import Model
from nearplane.active.pool import Pool
from nearplane.active.training import Trainer
from nearplane.labeling.tables import AuditFrame, Verdict
from nearplane.learning.encoder import Encoder
from nearplane.learning.judgements import judge_all, read_verdicts, storing_measurements
from nearplane.learning.published import Published, joined
from nearplane.learning.tables import Generation, SegmentFile
from nearplane.learning.vector_files import load_segment, segments_after
from nearplane.learning.versions import publish_model
from nearplane.media.tables import RemovedFrame
from nearplane.projects.labels import IMPORTANT, Labels
from nearplane.projects.service import lock_project, stored_project
from nearplane.projects.tables import Project
from nearplane.store import Store

_CHUNK = 10_000


class Learner:
    """Holds only what it can read again from the tables. Use it while holding the turn."""

    def __init__(self, store: Store, encoder: Encoder, project_id: int) -> None:
        self.published = Published(store)
        self.judgements: dict[int, Judgement] = {}
        self.importance_label: int | None = None
        self._store, self._encoder, self._project_id = store, encoder, project_id
        self._sequence = 0
        self._untrained: list[Judgement] = []
        self._trainer: Trainer | None = None

    def catch_up(self) -> Project:
        """Loads what is published and judges new verdicts. Returns the project as it was read."""
        with self._store.database.read() as session:
            project = stored_project(session, self._project_id)
            generation_id, importance_label = self.published.generation_id, self.importance_label
            self.published.catch_up(session, project)
            if generation_id is None:  # A rebuild may have changed the frames' candidates.
                self.judgements, self._untrained, self._sequence = {}, [], 0
            self.importance_label = Labels(session, project.id).find(IMPORTANT)
            changed = session.scalars(
                select(Verdict.frame_id)
                .where(Verdict.project_id == project.id, Verdict.sequence > self._sequence)
                .order_by(Verdict.sequence)
            ).all()
            added = sum(frame_id not in self.judgements for frame_id in changed)
            if len(self.judgements) + added > project.labeled_count:
                self._forget_withdrawn(session)
        if (generation_id, importance_label) != (project.generation_id, self.importance_label):
            self._trainer = None
        verdicts, earlier = read_verdicts(self._store, changed), self.judgements.values()
        with storing_measurements(self._store, project.id) as keep:
            fresh = judge_all(self._encoder, project, verdicts, earlier, keep)
        self.judgements.update({judgement.frame_id: judgement for judgement in fresh})
        self._untrained += fresh
        self._sequence = project.verdict_sequence
        return project

    def retrain(self) -> None:
        started = time.perf_counter()
        project = self.catch_up()
        if self.published.pool is None:
            with self._store.database.write() as session:
                if (current := lock_project(session, project.id)).generation_id is None:
                    current.trained_sequence = project.verdict_sequence
            return
        if self._removed_frames():
            self.refit()
            return
        if self._trainer is None:
            self._trainer = self._new_trainer(self.published.pool)
        else:
            self._trainer.update(self._untrained)
        self._untrained = []
        model = self._trainer.train(self.published.model)
        with self._store.database.write() as session:
            self._publish(session, project, model, started)

    def refit(self) -> None:
        """Fits a new centring and index to all that is described, with SVMs to match."""
        removed = self._removed_frames()  # Read first, so that none of them has a judgement.
        project = self.catch_up()
        if self.published.pool:
            segments = [self.published.pool.raw_segment()]
        else:
            with self._store.database.read() as session:
                rows = segments_after(session, project.id, 0)
            rows = [row for row in rows if row.id <= project.last_segment_id]
            if not rows:
                return
            segments = [joined([load_segment(self._store, row) for row in rows])]
            # After a rebuild this is nearest to the order that audit draws knew.
            segments = [segments[0].only(np.argsort(segments[0].frame_ids))]
        gone = np.isin(np.concatenate([segment.frame_ids for segment in segments]), removed)
        if gone.all():
            self._publish_emptiness(project)
            return
        if gone.any():
            segments = [joined(segments).only(np.flatnonzero(~gone))]
        pool = Pool.fit(segments, hashing=project.hashing)
        generation = Generation(
            project_id=project.id,
            folder=f"generation-{uuid.uuid4().hex}",
            frame_count=pool.size,
            last_segment_id=project.last_segment_id,
        )
        with self._store.storage.publishing(self._store.vectors / generation.folder) as folder:
            pool.save(folder)
        started = time.perf_counter()
        model = self._new_trainer(pool).train()
        with self._store.database.write() as session:
            if self._publish(session, project, model, started, generation):
                _close_gaps(session, project.id, removed, np.flatnonzero(gone))

    def _forget_withdrawn(self, session: Session) -> None:
        """A verdict that has gone leaves no row to read, so it shows only in the count."""
        standing = set(
            session.scalars(select(Verdict.frame_id).filter_by(project_id=self._project_id))
        )
        self.judgements = {key: each for key, each in self.judgements.items() if key in standing}
        self._trainer = None

    def _removed_frames(self) -> list[int]:
        removed = select(RemovedFrame.frame_id).filter_by(project_id=self._project_id)
        with self._store.database.read() as session:
            return list(session.scalars(removed))

    def _publish_emptiness(self, seen: Project) -> None:
        with self._store.database.write() as session:
            project = lock_project(session, seen.id)
            if project.last_segment_id != seen.last_segment_id:
                return
            project.generation_id, project.trained_sequence = None, seen.verdict_sequence
            project.evaluated_version = project.model_version
            for table in (Generation, SegmentFile, RemovedFrame):
                session.execute(delete(table).filter_by(project_id=project.id))

    def _new_trainer(self, pool: Pool) -> Trainer:
        trainer = Trainer(pool, self.importance_label)
        trainer.update(self.judgements.values())
        return trainer

    def _publish(
        self,
        session: Session,
        trained_on: Project,
        model: Model,
        started: float,
        generation: Generation | None = None,
    ) -> bool:
        """False if another worker has published a generation meanwhile. This model is not its."""
        project = lock_project(session, trained_on.id)
        if project.generation_id != trained_on.generation_id:
            return False
        project.training_s += time.perf_counter() - started
        if generation:
            session.add(generation)
            session.flush()
            project.generation_id = generation.id
        publish_model(session, project, model, trained_on)
        return True


def _close_gaps(session: Session, project_id: int, removed: list[int], positions: Ints) -> None:
    """An audit draw knows its pool as the frames before some position, and those have moved up."""
    if not removed:
        return
    for audit in session.scalars(select(AuditFrame).filter_by(project_id=project_id)):
        audit.pool_size -= int(np.searchsorted(positions, audit.pool_size))
    for start in range(0, len(removed), _CHUNK):
        chunk = removed[start : start + _CHUNK]
        session.execute(delete(RemovedFrame).where(RemovedFrame.frame_id.in_(chunk)))
