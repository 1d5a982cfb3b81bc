"""What the model says about frames."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from nearplane import masks
from nearplane.active.arrays import Floats
from nearplane.active.model import Hyperplane, Model
from nearplane.active.pool import Pool
from nearplane.errors import ConflictError
from nearplane.labeling.schemas import Mask
from nearplane.learning.published import Published
from nearplane.learning.schemas import Prediction
from nearplane.learning.tables import FrameRegions
from nearplane.media.schemas import frame_view
from nearplane.media.tables import Frame
from nearplane.projects.tables import Label
from nearplane.vision.arrays import Size
from nearplane.vision.candidates import Candidates


@dataclass(frozen=True, eq=False)
class Classifier:
    """One label of one model version, with the pool that it scores."""

    pool: Pool
    hyperplane: Hyperplane
    label: Label
    model_version: int


@dataclass(frozen=True)
class Scored:
    by: Classifier
    frame_id: int
    score: float
    row: int  # Which of the frame's candidate regions has that score.


def learnt_labels(
    session: Session, project_id: int, model: Model | None, label_id: int | None
) -> list[Label]:
    """The one label, or with None all that the model has learnt. Never empty."""
    in_use = select(Label).filter_by(project_id=project_id, removed=False).order_by(Label.id)
    wanted = session.scalars(in_use if label_id is None else in_use.filter_by(id=label_id)).all()
    if learnt := [label for label in wanted if model and label.id in model.hyperplanes]:
        return learnt
    subject = repr(wanted[0].name) if len(wanted) == 1 else "any label"
    raise ConflictError(
        f"There is no model for {subject} yet. It needs a positive and a negative answer."
    )


def classifiers(
    session: Session, published: Published, project_id: int, label_id: int | None
) -> list[Classifier]:
    pool, model = published.pool, published.model
    labels = learnt_labels(session, project_id, model if pool else None, label_id)
    assert pool
    assert model
    return [
        Classifier(pool, model.hyperplanes[label.id], label, published.model_version)
        for label in labels
    ]


def ids_after(pool: Pool, frame_id: int, count: int) -> list[int]:
    first = np.searchsorted(pool.frame_ids, frame_id, side="right", sorter=pool.id_order)
    return [int(found) for found in pool.frame_ids[pool.id_order[first : first + count]]]


def score(classifier: Classifier, frame_ids: Sequence[int]) -> list[Scored]:
    scores, rows = classifier.pool.predict(classifier.hyperplane, frame_ids)
    return list(map(Scored, repeat(classifier), frame_ids, scores.tolist(), rows.tolist()))


def frame_scores(pool: Pool, hyperplane: Hyperplane) -> Floats:
    """Every frame's best score, by position."""
    return np.maximum.reduceat(pool.index.scores(hyperplane.w, hyperplane.b), pool.row_starts[:-1])


def best_ids(pool: Pool, hyperplane: Hyperplane, count: int) -> list[int]:
    best = np.argsort(-frame_scores(pool, hyperplane))[:count]
    return [int(found) for found in pool.frame_ids[best]]


def to_predictions(session: Session, scored: Sequence[Scored]) -> list[Prediction]:
    """Leaves out frames that were removed after the index was built."""
    rows: Iterable[Any] = session.connection().execute(  # Mapped objects take twice the time.
        select(Frame.__table__, FrameRegions.candidates)
        .outerjoin_from(Frame, FrameRegions)
        .where(Frame.id.in_({each.frame_id for each in scored}))
    )
    found = {row.id: (frame_view(row), row.candidates) for row in rows}

    @cache  # Many labels share a frame's few regions.
    def mask(frame_id: int, row: int) -> Mask | None:
        frame, candidates = found[frame_id]
        return region_mask(candidates, row, (frame.width, frame.height))

    return [
        Prediction(
            frame=found[each.frame_id][0],
            label=each.by.label.name,
            model_version=each.by.model_version,
            score=each.score,
            chosen=each.score > each.by.label.threshold,
            mask=mask(each.frame_id, each.row),
        )
        for each in scored
        if each.frame_id in found
    ]


def region_mask(candidates: bytes | None, row: int, size: Size) -> Mask | None:
    if not candidates:
        return None
    return Mask(**masks.encode(Candidates.from_bytes(candidates, row).mask(0, size)))
