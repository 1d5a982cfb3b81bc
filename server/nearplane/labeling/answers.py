"""Stores answers and keeps each frame's verdict in step with them."""

from sqlalchemy import bindparam, delete, exists, select
from sqlalchemy.orm import Session

from nearplane.crowd.tables import ReviewRequest
from nearplane.labeling.objects import from_stored, to_stored
from nearplane.labeling.schemas import AnswerView, NewAnswer
from nearplane.labeling.tables import DECIDING_KINDS, Answer, QueuedFrame, Task
from nearplane.labeling.verdicts import merge_verdict
from nearplane.media.tables import Frame
from nearplane.projects.labels import Labels
from nearplane.projects.tables import Project

_LATEST = (
    select(Answer)
    .where(Answer.task_id == bindparam("task_id"))
    .order_by(Answer.revision.desc())
    .limit(1)
)
_FRAME = select(Frame, exists().where(QueuedFrame.frame_id == Frame.id)).where(
    Frame.id == bindparam("frame_id")
)
_LEAVE_QUEUE = delete(QueuedFrame).where(
    QueuedFrame.frame_id == bindparam("frame_id"),
    QueuedFrame.label_id.in_(bindparam("label_ids", expanding=True)),
)


def store_answer(
    session: Session, project: Project, labels: Labels, task: Task, given: NewAnswer
) -> AnswerView:
    """Stores the answer, unless it repeats the task's last one. The project must be locked.

    The lease may have ended: work that arrives late is still work.
    """
    frame, is_queued = session.execute(_FRAME, {"frame_id": task.frame_id}).one()
    objects = to_stored(given.objects, frame, labels, task)
    replaced = latest_answer(session, task) if task.state in ("answered", "returned") else None
    if replaced and replaced.objects == objects:
        return answer_view(replaced, task, labels)

    answer = Answer(
        task_id=task.id,
        revision=replaced.revision + 1 if replaced else 1,
        label_ids=sorted({*task.label_ids, *(found["label_id"] for found in objects)}),
        objects=objects,
        active_ms=round(given.active_ms),
    )
    task.state = "answered"
    task.kept_seed = {found["origin"] for found in objects} == {"seed"}
    session.add(answer)
    merge_verdict(session, project, labels, frame.id, is_news=True)
    project.answer_count += replaced is None and task.kind != "review"
    project.labeling_ms += answer.active_ms
    if task.kind in DECIDING_KINDS:
        session.execute(delete(ReviewRequest).filter_by(frame_id=frame.id))
    if is_queued:
        answered = {"frame_id": frame.id, "label_ids": answer.label_ids}
        session.connection().execute(_LEAVE_QUEUE, answered)
    return answer_view(answer, task, labels)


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
