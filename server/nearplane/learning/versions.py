"""Publishes model versions, and thins old ones out of the curve."""

import numpy as np
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from nearplane.active.model import Model
from nearplane.learning.tables import ModelVersion
from nearplane.projects.tables import Project

MAX_KEPT_VERSIONS = 60


def publish_model(session: Session, project: Project, model: Model, trained_on: Project) -> None:
    """`trained_on` is the project as it stood when its verdicts were read."""
    project.trained_sequence = trained_on.verdict_sequence
    project.learning_error = None
    if not model.hyperplanes and not project.model_version:
        return
    project.model_version += 1
    session.add(
        ModelVersion(
            project_id=project.id,
            version=project.model_version,
            answers=trained_on.answer_count,
            labeling_s=trained_on.labeling_ms / 1000,
            selection_s=trained_on.selection_s,
            training_s=project.training_s,
            weights=model.to_bytes(),
        )
    )
    _thin(session, project.id)


def _thin(session: Session, project_id: int) -> None:
    kept = select(ModelVersion.id, ModelVersion.answers).filter_by(project_id=project_id, kept=True)
    rows = session.execute(kept.order_by(ModelVersion.version)).all()
    if len(rows) > MAX_KEPT_VERSIONS:
        # The root keeps more points early on, where the curve bends most.
        places = np.sqrt([answers for _, answers in rows])
        least_missed = rows[int(np.argmin(places[2:] - places[:-2])) + 1].id
        session.execute(
            update(ModelVersion)
            .filter_by(id=least_missed)
            .values(kept=False, weights=None, accuracy=None)
        )
