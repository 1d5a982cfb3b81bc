"""Gives new tasks their seeds, from what is stored, so that no batch waits for a network."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import compress, pairwise

import numpy as np
from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from nearplane import masks
from nearplane.labeling.tables import Task
from nearplane.learning.published import Published
from nearplane.learning.tables import FrameRegions
from nearplane.media.tables import Frame
from nearplane.projects.labels import IMPORTANT, Labels
from nearplane.projects.tables import Project
from nearplane.vision.candidates import Candidates

SMALL_POOL = 5000  # Up to here, every frame's seed is made again whenever the VSN has learnt more.
_STILL_OFFERED_ONE_IN = 5  # Or nobody would notice that withheld seeds have become useful.
_FEWEST_POSITIVES = 2
_CLEARLY_BETTER = 0.1  # In SVM score, than the VSN's own choice.
_SEEDS = select(FrameRegions.frame_id, FrameRegions.seed_counts, FrameRegions.seed_label_id).where(
    FrameRegions.frame_id.in_(bindparam("frame_ids", expanding=True))
)
_CANDIDATES = (
    select(FrameRegions.candidates, Frame.width, Frame.height)
    .join(Frame)
    .where(Frame.id == bindparam("id"))
)


def offer_seeds(
    session: Session,
    project: Project,
    published: Published,
    labels: Labels,
    tasks: Sequence[Task],
    withheld: bool,
) -> None:
    """`withheld` says that the project's seeds have been of too little use to offer them all."""
    offered = {
        task.frame_id: task
        for task in tasks
        if task.seed_counts is None and not (withheld and task.frame_id % _STILL_OFFERED_ONE_IN)
    }
    is_kept_fresh = len(labels.names) == 1 and project.frame_count <= SMALL_POOL
    likeliest = _likeliest(published, list(offered.values()))
    for frame_id, counts, made_for in session.connection().execute(
        _SEEDS, {"frame_ids": list(offered)}
    ):
        task = offered[frame_id]
        only_label = task.label_ids[0] if len(task.label_ids) == 1 else None
        task.seed_label_id, row = likeliest.get(frame_id, (only_label, 0))
        if task.seed_label_id is None and made_for in task.label_ids:
            task.seed_label_id = made_for
        is_general = row == 0 or is_kept_fresh or task.seed_label_id == labels.find(IMPORTANT)
        if made_for == task.seed_label_id or (made_for is None and is_general):
            task.seed_counts = counts
        else:
            task.seed_counts = _candidate(session, frame_id, row)


def _likeliest(published: Published, tasks: Sequence[Task]) -> dict[int, tuple[int, int]]:
    """By frame: the asked label that the SVMs find most likely, and its row. Row 0 is the VSN's."""
    pool, model = published.pool, published.model
    if pool is None or model is None:
        return {}
    by_question = defaultdict(list)
    for task in compress(tasks, pool.contains([task.frame_id for task in tasks])):
        by_question[tuple(task.label_ids)].append(task.frame_id)
    found = {}
    for asked, frame_ids in by_question.items():
        planes = model.hyperplanes
        known = [
            key for key in asked if key in planes and planes[key].positives >= _FEWEST_POSITIVES
        ]
        if not known:
            continue
        starts = pool.starts(positions := pool.positions(frame_ids))
        scores = pool.rows(positions) @ np.array([planes[key].w for key in known]).T
        scores += [planes[key].b for key in known]
        scores[starts[:-1]] += _CLEARLY_BETTER
        for frame_id, (start, end) in zip(frame_ids, pairwise(starts), strict=True):
            row, column = divmod(int(scores[start:end].argmax()), len(known))
            found[frame_id] = known[column], row
    return found


def _candidate(session: Session, frame_id: int, row: int) -> str:
    candidates, width, height = session.connection().execute(_CANDIDATES, {"id": frame_id}).one()
    mask = Candidates.from_bytes(candidates, only=row).mask(0, (width, height))
    return masks.encode(mask)["counts"]
