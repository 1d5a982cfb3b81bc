"""The worker's side of one project: retrains its SVMs, and refits its generation."""

import time
import uuid

from nearplane.active.judgement import Judgement
from nearplane.active.model import Model
from nearplane.active.pool import Pool
from nearplane.active.segment import Segment
from nearplane.active.training import Trainer
from nearplane.learning.encoder import Encoder
from nearplane.learning.judgements import judge, verdicts_after
from nearplane.learning.published import Published, segments_after
from nearplane.learning.tables import Generation, MeasuredVerdict
from nearplane.learning.versions import publish_model
from nearplane.projects.labels import IMPORTANT, Labels
from nearplane.projects.service import lock_project
from nearplane.projects.tables import Project
from nearplane.store import Store, flush_to_disk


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
            project = session.get_one(Project, self._project_id)
            generation_id, importance_label = self.published.generation_id, self.importance_label
            self.published.catch_up(session, project)
            self.importance_label = Labels(session, project.id).find(IMPORTANT)
            changed = verdicts_after(session, project.id, self._sequence)
        if (generation_id, importance_label) != (project.generation_id, self.importance_label):
            self._trainer = None
        measured: list[MeasuredVerdict] = []
        fresh = [judge(self._encoder, project, each, measured.append) for each in changed]
        if measured:
            with self._store.database.write() as session:
                for row in measured:
                    session.merge(row)
        self.judgements.update({judgement.frame_id: judgement for judgement in fresh})
        self._untrained += fresh
        self._sequence = project.verdict_sequence
        return project

    def retrain(self) -> None:
        started = time.perf_counter()
        project = self.catch_up()
        if self.published.pool is None:
            return
        if self._trainer is None:
            self._trainer = self._new_trainer(self.published.pool)
        else:
            self._trainer.update(self._untrained)
        self._untrained = []
        model = self._trainer.train(self.published.model)
        self._publish(project, model, started)

    def refit(self) -> None:
        """Fits a new centring and index to all that is described, with SVMs to match."""
        project = self.catch_up()
        if self.published.pool:
            segments = [self.published.pool.raw_segment()]
        else:
            with self._store.database.read() as session:
                rows = segments_after(session, project.id, 0)
            segments = [Segment.load(self._store.vectors / row.file) for row in rows]
        pool = Pool.fit(segments, hashing=project.hashing)
        generation = Generation(
            project_id=project.id,
            folder=f"generation-{uuid.uuid4().hex}",
            frame_count=pool.size,
            last_segment_id=project.last_segment_id,
        )
        pool.save(self._store.vectors / generation.folder)
        flush_to_disk(self._store.vectors / generation.folder)
        started = time.perf_counter()
        self._publish(project, self._new_trainer(pool).train(), started, generation)

    def _new_trainer(self, pool: Pool) -> Trainer:
        trainer = Trainer(pool, self.importance_label)
        trainer.update(self.judgements.values())
        return trainer

    def _publish(
        self,
        trained_on: Project,
        model: Model,
        started: float,
        generation: Generation | None = None,
    ) -> None:
        spent_s = time.perf_counter() - started
        with self._store.database.write() as session:
            project = lock_project(session, trained_on.id)
            project.training_s += spent_s
            if generation:
                session.add(generation)
                session.flush()
                project.generation_id = generation.id
            publish_model(session, project, model, trained_on)
