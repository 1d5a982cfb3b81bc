"""Frames that an admin picks by hand: to be asked next, marked at once, or kept for testing."""

import time
from collections.abc import Sequence

from sqlalchemy import ColumnElement, func, insert, or_, select
from sqlalchemy.orm import Session

from nearplane.accounts.tables import User
from nearplane.active.audit import find_reserve
from nearplane.active.pool import Pool
from nearplane.errors import ConflictError, InvalidInputError, NotFoundError
from nearplane.labeling.answers import store_answers
from nearplane.labeling.schemas import (
    Added,
    ChosenFrames,
    LabeledObject,
    Marks,
    NewAnswer,
    NewTestFrames,
)
from nearplane.labeling.tables import AuditFrame, FixedTestFrame, QueuedFrame, Task, Verdict
from nearplane.media.tables import Frame
from nearplane.projects.labels import Labels
from nearplane.projects.tables import Project

_FEW_FRAMES = 20


def send_to_front(
    session: Session, project: Project, pool: Pool | None, chosen: ChosenFrames
) -> Added:
    """Of more than a few, those that the audit draws from are left out, or it would be biased."""
    label_id = Labels(session, project.id).named_or_only(chosen.label)
    frame_ids = ready_frames(session, project, chosen.frame_ids)
    queued = set(session.scalars(select(QueuedFrame.frame_id).filter_by(label_id=label_id)))
    known = _known_matches(session, frame_ids, label_id)
    fresh = [frame_id for frame_id in frame_ids if frame_id not in known and frame_id not in queued]
    if pool and len(frame_ids) > _FEW_FRAMES:
        reserve = set(pool.frame_ids[pool.derived(find_reserve).positions].tolist())
        fresh = [frame_id for frame_id in fresh if frame_id not in reserve]
    session.add_all(
        QueuedFrame(project_id=project.id, frame_id=frame_id, label_id=label_id)
        for frame_id in fresh
    )
    return Added(added=len(fresh), left_out=len(frame_ids) - len(fresh))


def mark(session: Session, project: Project, admin: User, marks: Marks) -> Added:
    """Answers for the frames in the admin's name, unless their verdicts already agree."""
    if project.unit != "frame":
        raise ConflictError("A region project needs masks. Send the frames to the queue instead.")
    labels = Labels(session, project.id)
    label_id = labels.named_or_only(marks.label)
    frame_ids = ready_frames(session, project, marks.frame_ids)
    known = _known_matches(session, frame_ids, label_id)
    fresh = [frame_id for frame_id in frame_ids if known.get(frame_id) != marks.matches]
    objects = [LabeledObject(label=labels.names[label_id])] if marks.matches else []
    for frame_id in fresh:
        task = Task(
            project_id=project.id,
            frame_id=frame_id,
            user_id=admin.id,
            label_ids=[label_id],
            state="released",
            kind="mark",
            model_version=project.model_version,
            expires_at=time.time(),
        )
        session.add(task)
        session.flush()
        answer = NewAnswer(objects=objects, active_ms=marks.active_ms / len(fresh))
        store_answers(session, project, labels, [(task, answer)])
    return Added(added=len(fresh), left_out=len(frame_ids) - len(fresh))


def add_test_frames(session: Session, project: Project, new: NewTestFrames) -> Added:
    """Frames that a model may already have learned from, or that the audit has, are left out."""
    named: ColumnElement[bool] = Frame.id.in_(ready_frames(session, project, new.frame_ids))
    if new.folder:
        prefix = new.folder.replace("\\", "/").strip("/") + "/"
        # LIKE would ignore letter case on SQLite and heed it on PostgreSQL.
        named = or_(named, func.substr(Frame.name, 1, len(prefix)) == prefix)
    frames = select(Frame.id, Frame.project_id).where(Frame.project_id == project.id, named)
    if not (named_count := session.scalar(select(func.count()).select_from(frames.subquery()))):
        raise InvalidInputError("No frame of the project is in that folder or among those ids")
    if session.scalar(frames.where(~Frame.described).limit(1)):
        raise ConflictError("Some of those frames are still being imported. Try again after that.")
    for table in (Verdict, AuditFrame, FixedTestFrame):
        frames = frames.where(~select(table).where(table.frame_id == Frame.id).exists())
    adding = insert(FixedTestFrame).from_select(["frame_id", "project_id"], frames)
    added = len(session.scalars(adding.returning(FixedTestFrame.frame_id)).all())
    project.test_frame_count += added
    return Added(added=added, left_out=named_count - added)


def ready_frames(session: Session, project: Project, frame_ids: Sequence[int]) -> list[int]:
    ready = select(Frame.id).where(Frame.project_id == project.id, Frame.described)
    found = set(session.scalars(ready.where(Frame.id.in_(frame_ids))))
    for frame_id in frame_ids:
        if frame_id not in found or project.generation_id is None:
            raise NotFoundError(f"The project has no frame {frame_id} that is ready")
    return list(dict.fromkeys(frame_ids))


def _known_matches(session: Session, frame_ids: Sequence[int], label_id: int) -> dict[int, bool]:
    """For the frames that are answered for the label, whether they hold it."""
    return {
        verdict.frame_id: any(found["label_id"] == label_id for found in verdict.objects)
        for verdict in session.scalars(select(Verdict).where(Verdict.frame_id.in_(frame_ids)))
        if label_id in verdict.label_ids
    }
