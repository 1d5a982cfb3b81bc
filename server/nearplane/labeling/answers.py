"""Stores answers and keeps each frame's verdict in step with them."""

from collections.abc import Sequence

from sqlalchemy import bindparam, delete, exists, select
from sqlalchemy.orm import Session

from nearplane.crowd.tables import ReviewRequest
from nearplane.labeling.objects import from_stored, to_stored
from nearplane.labeling.schemas import AnswerView, NewAnswer
from nearplane.labeling.tables import DECIDING_KINDS, Answer, QueuedFrame, Task
from nearplane.labeling.verdicts import merge_verdicts
from nearplane.media.tables import Frame
from nearplane.projects.labels import Labels
from nearplane.projects.tables import Project

_LATEST = (
    select(Answer)
    .where(Answer.task_id == bindparam("task_id"))
    .order_by(Answer.revision.desc())
    .limit(1)
)
_FRAMES = select(Frame, exists().where(QueuedFrame.frame_id == Frame.id)).where(
    Frame.id.in_(bindparam("frame_ids", expanding=True))
)
_LEAVE_QUEUE = delete(QueuedFrame).where(
    QueuedFrame.frame_id == bindparam("frame_id"),
    QueuedFrame.label_id.in_(bindparam("label_ids", expanding=True)),
)


def store_answers(
    session: Session, project: Project, labels: Labels, given: Sequence[tuple[Task, NewAnswer]]
) -> list[AnswerView]:
    """Stores each answer, unless it repeats its task's last one. The project must be locked.

    A lease may have ended: work that arrives late is still work.
    """
    found = session.execute(_FRAMES, {"frame_ids": [task.frame_id for task, _ in given]})
    frames = {frame.id: (frame, is_queued) for frame, is_queued in found}
    stored, changed, first_answers, active_ms = [], [], 0, 0
    for task, new in given:
        frame, is_queued = frames[task.frame_id]
        objects = to_stored(new.objects, frame, labels, task)
        answer = latest_answer(session, task) if task.state in ("answered", "returned") else None
        if answer is None or answer.objects != objects:
            first_answers += answer is None and task.kind != "review"
            answer = Answer(
                task_id=task.id,
                revision=answer.revision + 1 if answer else 1,
                label_ids=sorted({*task.label_ids, *(each["label_id"] for each in objects)}),
                objects=objects,
                active_ms=round(new.active_ms),
            )
            _add(session, task, answer, is_queued)
            active_ms += answer.active_ms
            changed.append(frame.id)
        stored.append((answer, task))
    merge_verdicts(session, project, labels, changed, is_news=True)
    # After the merge has flushed, so that the project's row is written once.
    project.answer_count += first_answers
    project.labeling_ms += active_ms
    return [answer_view(answer, task, labels) for answer, task in stored]


def _add(session: Session, task: Task, answer: Answer, is_queued: bool) -> None:
    task.state = "answered"
    task.kept_seed = {found["origin"] for found in answer.objects} == {"seed"}
    session.add(answer)
    if task.kind in DECIDING_KINDS:
        session.execute(delete(ReviewRequest).filter_by(frame_id=task.frame_id))
    if is_queued:
        answered = {"frame_id": task.frame_id, "label_ids": answer.label_ids}
        session.connection().execute(_LEAVE_QUEUE, answered)


def latest_answer(session: Session, task: Task) -> Answer | None:
    return session.scalar(_LATEST, {"task_id": task.id})


def answer_view(answer: Answer, task: Task, labels: Labels) -> AnswerView:
    return AnswerView(
        id=answer.id,
        task_id=task.id,
        frame_id=task.frame_id,
        revision=answer.revision,
        labels=labels.names_of(answer.label_ids),
        objects=[from_stored(stored, labels) for stored in answer.objects],
        active_ms=answer.active_ms,
        created_at=answer.created_at,
    )
