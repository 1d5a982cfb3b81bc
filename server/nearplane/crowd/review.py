"""What a reviewer sees of a frame, and does about it."""

import time
from collections.abc import Sequence

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from nearplane.accounts.tables import User
from nearplane.crowd.review_schemas import Acceptance, AnswerState, FrameHistory, PastAnswer
from nearplane.crowd.tables import GoldFrame, ReviewRequest, Standing
from nearplane.errors import ConflictError
from nearplane.labeling.answers import store_answers
from nearplane.labeling.curation import ready_frames
from nearplane.labeling.objects import from_stored
from nearplane.labeling.schemas import Added, NewAnswer
from nearplane.labeling.tables import DECIDING_KINDS, SCORED_KINDS, Answer, Task, Verdict
from nearplane.labeling.verdicts import merge_verdicts
from nearplane.media.schemas import frame_view
from nearplane.media.tables import Frame
from nearplane.projects.labels import Labels
from nearplane.projects.tables import Project


def history(session: Session, frame: Frame) -> FrameHistory:
    labels, verdict = Labels(session, frame.project_id), session.get(Verdict, frame.id)
    rows = session.execute(
        select(Answer, Task, User)
        .join_from(Answer, Task)
        .join(User)
        .where(Task.frame_id == frame.id)
        .order_by(Answer.id)
    ).all()
    excluded = select(Standing.user_id).filter_by(project_id=frame.project_id, excluded=True)
    excluded_ids = set(session.scalars(excluded))

    def state(answer: Answer, task: Task) -> AnswerState:
        if any(
            later.id > answer.id and set(later.label_ids) >= set(answer.label_ids)
            for later, other, _ in rows
            if _can_replace(other, task)
        ):
            return "replaced"
        if task.state == "returned":
            return "sent_back"
        if task.user_id in excluded_ids:
            return "excluded"
        return "scored" if task.kind in SCORED_KINDS else "counts"

    return FrameHistory(
        frame=frame_view(frame),
        labels=labels.names_of(verdict.label_ids) if verdict else [],
        objects=[from_stored(found, labels) for found in verdict.objects] if verdict else [],
        reviewed=verdict is not None and verdict.reviewed_label_ids == verdict.label_ids,
        gold=session.get(GoldFrame, frame.id) is not None,
        answers=[
            PastAnswer(
                id=answer.id,
                task_id=task.id,
                person_id=user.id,
                person=user.username,
                kind=task.kind,
                state=state(answer, task),
                labels=labels.names_of(answer.label_ids),
                objects=[from_stored(found, labels) for found in answer.objects],
                comment=task.comment if task.state == "returned" else None,
                active_ms=answer.active_ms,
                created_at=answer.created_at,
            )
            for answer, task, user in rows
        ],
    )


def _can_replace(later: Task, earlier: Task) -> bool:
    if earlier.kind in DECIDING_KINDS:
        return later.kind in DECIDING_KINDS
    is_own = (later.user_id, later.kind) == (earlier.user_id, earlier.kind)
    return later is earlier or (is_own and earlier.state != "returned")


def open_review(session: Session, project: Project, reviewer: User, frame: Frame) -> Task:
    """A task that starts from the verdict, and whose answer will decide it."""
    ready_frames(session, project, [frame.id])
    held = update(Task).filter_by(frame_id=frame.id, user_id=reviewer.id, state="open")
    session.execute(held.values(state="released"))
    verdict = session.get(Verdict, frame.id)
    objects = verdict.objects if verdict else []
    task = Task(
        project_id=project.id,
        frame_id=frame.id,
        user_id=reviewer.id,
        kind="review",
        label_ids=verdict.label_ids if verdict else sorted(Labels(session, project.id).ids),
        start_objects=objects,
        seed_counts=next((o["mask"]["counts"] for o in objects if o["origin"] == "seed"), None),
        model_version=project.model_version,
        expires_at=time.time() + project.lease_s,
    )
    session.add(task)
    session.flush()
    return task


def accept(
    session: Session, project: Project, reviewer: User, frame: Frame, accepted: Acceptance
) -> None:
    if accepted.objects is None and session.get(Verdict, frame.id) is None:
        raise ConflictError(f"{frame.name} has no verdict to accept")
    labels, task = Labels(session, project.id), open_review(session, project, reviewer, frame)
    if accepted.labels:
        task.label_ids = sorted({labels.id_as_of(name, time.time()) for name in accepted.labels})
    objects = accepted.objects
    if objects is None:
        standing = (
            found for found in task.start_objects or [] if found["label_id"] in task.label_ids
        )
        objects = [from_stored(found, labels) for found in standing]
    answer = NewAnswer(objects=objects, active_ms=accepted.active_ms)
    store_answers(session, project, labels, [(task, answer)])
    if accepted.gold:
        make_gold(session, frame)


def send_back(session: Session, project: Project, task: Task, comment: str) -> None:
    """The answer stops counting, and its author gets the frame again with their next batch."""
    if task.state not in ("answered", "returned") or task.kind != "work":
        raise ConflictError("Only an ordinary answer can be sent back")
    earlier = select(Task).filter_by(
        frame_id=task.frame_id, user_id=task.user_id, kind="work", state="answered"
    )
    for own in session.scalars(earlier).all():  # Their answers about other labels stand.
        if set(own.label_ids) <= set(task.label_ids):
            own.state = "returned"
    task.state, task.comment, task.expires_at = "returned", comment, time.time() + project.lease_s
    session.flush()
    merge_verdicts(session, project, Labels(session, project.id), [task.frame_id], is_news=True)


def make_gold(session: Session, frame: Frame) -> None:
    verdict = session.get(Verdict, frame.id)
    if not (verdict and verdict.reviewed_label_ids):
        raise ConflictError(f"{frame.name} must be reviewed before it can be gold")
    session.merge(GoldFrame(frame_id=frame.id, project_id=frame.project_id))


def request_reviews(session: Session, project: Project, frame_ids: Sequence[int]) -> Added:
    chosen = ready_frames(session, project, frame_ids)
    requested = set(
        session.scalars(select(ReviewRequest.frame_id).filter_by(project_id=project.id))
    )
    fresh = [frame_id for frame_id in chosen if frame_id not in requested]
    session.add_all(ReviewRequest(frame_id=frame_id, project_id=project.id) for frame_id in fresh)
    return Added(added=len(fresh), left_out=len(chosen) - len(fresh))
