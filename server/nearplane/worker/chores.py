"""Work that follows from the tables, and so needs no queue: each call does what is due now."""

import io
import logging
import time
from collections import defaultdict

import numpy as np
from PIL import Image
from sqlalchemy import select, update

from nearplane.background import report
from nearplane.learning.evaluation import evaluate_versions
from nearplane.learning.rebuilding import check_and_rebuild
from nearplane.learning.sweeping import sweep
from nearplane.learning.tables import ExamplePicture
from nearplane.projects.tables import Project
from nearplane.worker.turns import Urgency
from nearplane.worker.workshop import Workshop

_log = logging.getLogger(__name__)
_RETRY_AFTER_S = 5
_CHECK_EVERY_S = 60
_CHECK_REST = 200
# Answers pile up during a rest, so a longer one would make each round longer than the last.
_TRAINING_REST = 0.5
_EVALUATION_REST = 4  # While answers keep coming, measuring takes at most a fifth of the time.


class Retraining:
    def __init__(self, workshop: Workshop) -> None:
        self._workshop = workshop
        self._retry_at: defaultdict[int, float] = defaultdict(float)
        self._evaluate_at: defaultdict[int, float] = defaultdict(float)

    def __call__(self) -> None:
        behind = (Project.trained_sequence < Project.verdict_sequence) | (
            Project.evaluated_version < Project.model_version
        )
        kept = self._workshop.claims.keeps(Project.id)
        with self._workshop.store.database.read() as session:
            projects = session.scalars(select(Project).where(behind, kept)).all()
        for project in projects:
            if time.monotonic() >= self._retry_at[project.id]:
                self._take_turn(project)

    def _take_turn(self, project: Project) -> None:
        workshop = self._workshop
        with workshop.turns.take(Urgency.RETRAINING):
            started = time.monotonic()
            try:
                self._learn(project)
            except Exception as error:
                workshop.forget(project.id)
                self._retry_at[project.id] = time.monotonic() + _RETRY_AFTER_S
                failed = update(Project).values(learning_error=report(error, "Training"))
                with workshop.store.database.write() as session:
                    session.execute(failed.filter_by(id=project.id))
            others_wait = workshop.turns.is_wanted()
        if others_wait:
            # A busy team always has new answers, and an import must still finish.
            self._rest(_TRAINING_REST * (time.monotonic() - started))

    def _rest(self, longest_s: float) -> None:
        until = time.monotonic() + longest_s
        while time.monotonic() < until and self._workshop.turns.is_in_use():
            time.sleep(0.02)

    def _learn(self, project: Project) -> None:
        learner = self._workshop.learner(project.id)
        if project.trained_sequence < project.verdict_sequence:
            learner.retrain()
        if (started := time.monotonic()) >= self._evaluate_at[project.id]:
            evaluate_versions(self._workshop.store, learner)
            ended = time.monotonic()
            self._evaluate_at[project.id] = ended + _EVALUATION_REST * (ended - started)


def describe_example_pictures(workshop: Workshop) -> None:
    waiting = select(ExamplePicture, Project).join(Project).where(workshop.claims.keeps(Project.id))
    with workshop.store.database.read() as session:
        rows = session.execute(
            waiting.where(ExamplePicture.vector.is_(None), ExamplePicture.error.is_(None))
        ).all()
    for example, project in rows:
        reply = update(ExamplePicture).filter_by(id=example.id)
        try:
            with workshop.turns.take(Urgency.SOMEONE_IS_WAITING):
                vector = workshop.encoder.picture_vector(
                    project, Image.open(io.BytesIO(example.jpeg))
                )
            reply = reply.values(vector=vector.astype(np.float32).tobytes())
        except Exception as error:
            reply = reply.values(error=report(error, "Describing an example picture"))
        with workshop.store.database.write() as session:
            session.execute(reply)


def load_backbones(workshop: Workshop) -> None:
    """A region project's first answer would otherwise wait seconds for its backbone."""
    regions = select(Project).filter_by(unit="region").where(Project.generation_id.is_not(None))
    with workshop.store.database.read() as session:
        projects = session.scalars(regions.where(workshop.claims.keeps(Project.id))).all()
    for project in projects:
        with workshop.turns.take(Urgency.SEED_MASKS):
            workshop.encoder.backbone(project)


class VectorCheck:
    """Looks at a project's vector files when this worker takes it up, and then now and then."""

    def __init__(self, workshop: Workshop) -> None:
        self._workshop = workshop
        self._check_at: defaultdict[int, float] = defaultdict(float)

    def __call__(self) -> None:
        workshop = self._workshop
        with workshop.store.database.read() as session:
            kept = session.scalars(
                select(Project.id).where(workshop.claims.keeps(Project.id))
            ).all()
        for project_id in kept:
            if time.monotonic() >= self._check_at[project_id]:
                with workshop.turns.take(Urgency.RETRAINING):
                    started = time.monotonic()
                    if check_and_rebuild(workshop.store, project_id):
                        _log.warning("The index of project %s is damaged. Rebuilding.", project_id)
                        workshop.forget(project_id)
                rest_s = max(_CHECK_EVERY_S, _CHECK_REST * (time.monotonic() - started))
                self._check_at[project_id] = time.monotonic() + rest_s


def sweep_files(workshop: Workshop) -> None:
    with workshop.turns.take(Urgency.SEED_MASKS):
        sweep(workshop.store)
