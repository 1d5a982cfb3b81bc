"""A process's copy of a project's published generation and model."""

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from nearplane.active.model import Model
from nearplane.active.pool import Pool
from nearplane.active.segment import Segment
from nearplane.learning.tables import Generation, ModelVersion
from nearplane.learning.vector_files import load_pool, load_segment, segments_after
from nearplane.projects.tables import Project
from nearplane.store import Store


class Published:
    """Not thread-safe: whoever uses it holds the lock that guards it."""

    def __init__(self, store: Store) -> None:
        self.pool: Pool | None = None
        self.model: Model | None = None
        self.generation_id: int | None = None
        self.last_segment_id = 0
        self.model_version = 0
        self._store = store

    def is_current(self, project: Project) -> bool:
        if project.generation_id is None:
            return self.pool is None
        loaded = (self.generation_id, self.last_segment_id, self.model_version)
        return loaded == (project.generation_id, project.last_segment_id, project.model_version)

    def catch_up(self, session: Session, project: Project) -> None:
        """One transaction publishes a generation with its model, so these two always match."""
        if self.is_current(project):
            return
        if project.generation_id is None:  # Every frame was removed, or the index is being rebuilt.
            self.pool = self.model = self.generation_id = None
            self.last_segment_id = self.model_version = 0
            return
        if self.pool is None or self.generation_id != project.generation_id:
            generation = session.get_one(Generation, project.generation_id)
            self.pool = load_pool(self._store, generation)
            self.generation_id, self.last_segment_id = generation.id, generation.last_segment_id
        if rows := segments_after(session, project.id, self.last_segment_id):
            self.pool.append(joined([load_segment(self._store, row) for row in rows]))
            self.last_segment_id = rows[-1].id
        if self.model_version != project.model_version:
            weights = session.scalars(
                select(ModelVersion.weights).filter_by(
                    project_id=project.id, version=project.model_version
                )
            ).one()
            self.model = Model.from_bytes(weights) if weights else None
            self.model_version = project.model_version


def joined(segments: list[Segment]) -> Segment:
    """One append copies the pool's tables once, where thousands would copy them each time."""
    return Segment(
        np.concatenate([segment.frame_ids for segment in segments]),
        np.concatenate([segment.frame_vectors for segment in segments]),
        np.concatenate([segment.row_counts for segment in segments]),
        np.concatenate([segment.row_vectors for segment in segments]),
    )
