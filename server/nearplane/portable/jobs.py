"""The worker's side of a request to score pictures."""

import time
from typing import Any

import numpy as np
from sqlalchemy import delete, select, update

from nearplane.background import report
from nearplane.learning.tables import VsnVersion
from nearplane.portable.applying import describe_copies
from nearplane.portable.tables import PictureToScore
from nearplane.projects.tables import Project
from nearplane.worker.turns import Urgency
from nearplane.worker.workshop import Workshop

_TOGETHER = 4
_ABANDONED_AFTER_S = 600  # Its request died with the server.


def describe_pictures_to_score(workshop: Workshop) -> None:
    while _describe_next(workshop):
        pass
    abandoned = PictureToScore.created_at < time.time() - _ABANDONED_AFTER_S
    with workshop.store.database.read() as session:
        found = session.scalar(select(PictureToScore.id).where(abandoned).limit(1))
    if found:
        with workshop.store.database.write() as session:
            session.execute(delete(PictureToScore).where(abandoned))


def _describe_next(workshop: Workshop) -> bool:
    waiting = select(PictureToScore).filter_by(is_done=False).order_by(PictureToScore.id)
    with workshop.store.database.read() as session:
        if not (oldest := session.scalars(waiting.limit(_TOGETHER)).all()):
            return False
        project = session.get_one(Project, oldest[0].project_id)
        pictures = [each for each in oldest if each.project_id == project.id]
        wanted = VsnVersion.id.in_([picture.vsn_id or 0 for picture in pictures])
        vsns = dict(session.execute(select(VsnVersion.id, VsnVersion.weights).where(wanted)).all())
    replies: list[dict[str, Any]]
    try:
        # No more urgent than retraining, or a busy script would hold up the people who label.
        with workshop.turns.take(Urgency.RETRAINING):
            copies = [(picture.jpeg, picture.vsn_id) for picture in pictures]
            described = describe_copies(workshop.encoder.backbone(project), copies, vsns)
        replies = [
            {"vectors": rows.vectors.astype(np.float32).tobytes(), "candidates": rows.candidates}
            for rows in described
        ]
    except Exception as error:
        replies = [{"error": report(error, "Scoring a picture")}] * len(pictures)
    with workshop.store.database.write() as session:
        for picture, reply in zip(pictures, replies, strict=True):
            done = update(PictureToScore).values(is_done=True, jpeg=b"", **reply)
            session.execute(done.filter_by(id=picture.id))
    return True
