"""Stores answers and keeps each frame's verdict in step with them."""

from collections.abc import Sequence

from sqlalchemy import bindparam, delete, select
from sqlalchemy.orm import Session

from nearplane.labeling.objects import StoredObject, from_stored, to_stored
from nearplane.labeling.schemas import AnswerView, NewAnswer
from nearplane.labeling.tables import Answer, QueuedFrame, Task, Verdict
from nearplane.media.tables import Frame
from nearplane.projects.labels import Labels
from nearplane.projects.tables import Project

_FRAME_ANSWERS = (
    select(Answer).join(Task).where(Task.frame_id == bindparam("frame_id")).order_by(Answer.id)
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
    frame = session.get_one(Frame, task.frame_id)
    objects = to_stored(given.objects, frame, labels, task.seed_counts)
    earlier = session.scalars(_FRAME_ANSWERS, {"frame_id": frame.id}).all()
    standing = {answer.task_id: answer for answer in earlier}
    replaced = standing.pop(task.id, None)
    if replaced and replaced.objects == objects:
        return answer_view(replaced, task, labels)

    answer = Answer(
        task_id=task.id,
        revision=replaced.revision + 1 if replaced else 1,
        label_ids=sorted({*task.label_ids, *(found["label_id"] for found in objects)}),
        objects=objects,
        active_ms=round(given.active_ms),
    )
    verdict = session.get_one(Verdict, frame.id) if earlier else None
    if verdict is None:
        verdict = Verdict(frame_id=frame.id, project_id=project.id)
        project.labeled_count += 1
    task.state = "answered"
    project.answer_count += replaced is None
    project.labeling_ms += answer.active_ms
    project.verdict_sequence += 1
    verdict.sequence = project.verdict_sequence
    _merge(verdict, [*sorted(standing.values(), key=lambda other: other.id), answer])
    session.add_all([answer, verdict])
    session.flush()
    session.connection().execute(
        _LEAVE_QUEUE, {"frame_id": frame.id, "label_ids": answer.label_ids}
    )
    return answer_view(answer, task, labels)


def latest_answer(session: Session, task: Task) -> Answer | None:
    revisions = select(Answer).where(Answer.task_id == task.id)
    return session.scalar(revisions.order_by(Answer.revision.desc()).limit(1))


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


def _merge(verdict: Verdict, oldest_first: Sequence[Answer]) -> None:
    """For each label, the newest answer that was asked about it stands."""
    asked: set[int] = set()
    objects: list[StoredObject] = []
    for answer in oldest_first:
        replacing = set(answer.label_ids)
        objects = [kept for kept in objects if kept["label_id"] not in replacing] + answer.objects
        asked |= replacing
    verdict.label_ids = sorted(asked)
    verdict.objects = objects
    verdict.has_unchanged_seed = any(found["origin"] == "seed" for found in objects)
