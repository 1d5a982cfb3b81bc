"""Decides which frames a person gets next, and leases them."""

import time
from collections.abc import Collection, Sequence

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from nearplane.accounts.tables import User
from nearplane.active.audit import find_reserve
from nearplane.active.selection import Pick
from nearplane.crowd import admission, gold
from nearplane.exchange.seeds import offer_imported_seeds
from nearplane.labeling import leases
from nearplane.labeling.answers import latest_answer
from nearplane.labeling.availability import Availability
from nearplane.labeling.extras import extras_of
from nearplane.labeling.picking import pick_new_frames
from nearplane.labeling.schemas import Batch, BatchStatus, NewBatch
from nearplane.labeling.tables import AuditFrame, QueuedFrame, Task
from nearplane.learning.live import LiveProject
from nearplane.media.progress import project_progress
from nearplane.projects.labels import Labels
from nearplane.projects.tables import Project
from nearplane.seeding.offers import offer_seeds
from nearplane.storyboards.outlining import NamedFrames

_QUEUE = (
    select(QueuedFrame.frame_id, QueuedFrame.label_id)
    .where(QueuedFrame.project_id == bindparam("project_id"))
    .order_by(QueuedFrame.id)
)


class Round:
    """What the batches of one transaction share."""

    def __init__(self, session: Session, project: Project) -> None:
        self.labels, self.has = Labels(session, project.id), extras_of(session, project.id)
        self.draws = 0  # The ledger learns of them only after the commit.
        self.seconds = 0.0
        if self.has.lapsed_leases:
            leases.expire_leases(session, project.id)


def lease_batch(
    session: Session,
    project: Project,
    live: LiveProject,
    user: User,
    wanted: NewBatch,
    shared: Round,
) -> Batch:
    started, labels, has = time.perf_counter(), shared.labels, shared.has
    label_ids = labels.ids if wanted.label is None else frozenset([labels.id_of(wanted.label)])
    live.last_asked = label_ids
    entry = admission.admit(session, project, user, wanted.size)
    frames = Availability(
        session, project, live.ledger, entry.accounts, label_ids, any_returned=has.returned_tasks
    )
    if named := NamedFrames(session, project.id, user) if has.queue else None:
        frames.withhold(named.withheld)
    tasks = entry.qualifying or _choose(session, project, live, user, frames, entry, shared)
    if not tasks:
        status, message = entry.refusal or _why_no_tasks(session, project, frames)
        # Someone who has done all of one label has not done all that they came for.
        is_final = project.paused or (status == "done" and (entry.refusal or not wanted.label))
        completion = admission.complete(session, entry) if is_final else None
        return Batch(
            model_version=project.model_version,
            tasks=[],
            status="done" if completion else status,
            message=message,
            completion=completion,
        )

    for task in tasks:
        if named and task.kind in (None, "work") and not task.comment:
            task.label_ids = named.narrow(task.frame_id, frozenset(task.label_ids))
    if project.unit == "region":
        if has.imported_seeds:
            offer_imported_seeds(session, tasks)
        offer_seeds(session, project, live.published, labels, tasks, has.withheld_seeds)
    shared.seconds += time.perf_counter() - started
    _hand_out(session, project, user, tasks, wanted.lease_s or project.lease_s)
    views = leases.task_views(session, tasks, labels)
    return Batch(model_version=project.model_version, tasks=views, status="ready", message=None)


def lease_frames(
    session: Session,
    project: Project,
    live: LiveProject,
    user: User,
    frame_ids: Sequence[int],
    label_ids: Collection[int],
) -> list[Task]:
    """Leases those of these frames that the person may answer, in order and without seeds.

    As for a batch, `live` is held and has caught up, and the project is locked. Frames that measure
    accuracy, or may yet be drawn to, are left out: choosing them by hand would bias the curve.
    """
    leases.expire_leases(session, project.id)
    entry = admission.admit(session, project, user, len(frame_ids))
    asked = Labels(session, project.id).ids.intersection(label_ids)
    if (pool := live.published.pool) is None or not asked:
        return []
    measuring = {*live.ledger.audit_frames, *live.ledger.test_frames}
    measuring.update(pool.frame_ids[pool.derived(find_reserve).positions].tolist())
    frames = Availability(session, project, live.ledger, entry.accounts, asked)
    tasks: list[Task] = []
    for frame_id, is_indexed in zip(frame_ids, pool.contains(frame_ids), strict=True):
        if is_indexed and frame_id not in measuring and len(tasks) < entry.room:
            picks = frames.take([frame_id], 1) or frames.take_again([frame_id], 1)
            tasks += [frames.task_for(pick) for pick in picks]
    _hand_out(session, project, user, tasks, project.lease_s)
    return tasks


def _hand_out(
    session: Session, project: Project, user: User, tasks: Sequence[Task], lease_s: float
) -> None:
    for task in tasks:
        task.project_id, task.user_id = project.id, user.id
        task.model_version, task.expires_at = project.model_version, time.time() + lease_s
    session.add_all(tasks)
    session.flush()


def _choose(
    session: Session,
    project: Project,
    live: LiveProject,
    user: User,
    frames: Availability,
    entry: admission.Admission,
    shared: Round,
) -> list[Task]:
    """Answers sent back come first, then what an admin queued, then the rest in random order."""
    if (size := entry.room) == 0 or live.published.pool is None:
        return []
    has = shared.has
    front = [_second_try(session, returned) for returned in frames.take_returned(size)]
    mixed: list[Task] = []
    if has.gold:
        due = gold.due_tasks(session, project, user, frames.label_ids, size - len(front), live.rng)
        mixed = frames.reserve(due)
    room = size - len(front) - len(mixed)
    queue = (
        session.connection().execute(_QUEUE, {"project_id": project.id}).all() if has.queue else []
    )
    queued = [frame_id for frame_id, label_id in queue if label_id in frames.label_ids]
    first = frames.take(queued, room)
    rest = room - len(first)
    picks = frames.take_again(frames.lacking_opinions(), rest) if entry.settles_doubts else []
    new = rest - len(picks)
    picks += pick_new_frames(live.published, live.stock, frames, new, live.rng, shared.draws)
    if not entry.settles_doubts:
        picks += frames.take_again(frames.lacking_opinions(), rest - len(picks))
    _record_draws(session, project, picks)
    shared.draws += sum(pick.draw is not None for pick in picks)
    if room and not (first or picks):
        return front  # With no work left, gold frames would only cost money.
    mixed += map(frames.task_for, picks)
    # A task's place in the batch must not tell whether it is an audit or a gold frame.
    shuffled = (mixed[place] for place in live.rng.permutation(len(mixed)))
    return [*front, *map(frames.task_for, first), *shuffled]


def _second_try(session: Session, returned: Task) -> Task:
    answer = latest_answer(session, returned)
    return Task(
        frame_id=returned.frame_id,
        label_ids=returned.label_ids,
        seed_counts=returned.seed_counts,
        better_seed_counts=returned.better_seed_counts,
        start_objects=answer.objects if answer else [],
        comment=returned.comment,
    )


def _record_draws(session: Session, project: Project, picks: Sequence[Pick]) -> None:
    session.add_all(
        AuditFrame(
            project_id=project.id,
            frame_id=pick.frame_id,
            probability=pick.draw.probability,
            pool_size=pick.draw.pool_size,
            model_version=project.model_version,
            details=pick.draw.details,
        )
        for pick in picks
        if pick.draw
    )


def _why_no_tasks(
    session: Session, project: Project, frames: Availability
) -> tuple[BatchStatus, str]:
    if project_progress(session, project.id):
        return "wait", "Frames are being imported. Labelling can go on as soon as more are ready."
    if project.generation_id is None:
        return "wait", "The project has no frames that are ready. An admin can import some."
    if frames.may_come_back():
        return "wait", "The remaining frames are out on lease. Any left unanswered will come back."
    if frames.withheld - frames.answered - frames.skipped:
        return "wait", "The remaining frames are for someone else, since you named their things."
    if project.described_count < project.frame_count:
        return "wait", "An import stopped part of the way. An admin can try it again."
    if frames.awaits_others():
        return "done", "You have answered all that you can. The rest needs other people's opinions."
    if skipped := len(frames.skipped - frames.answered):
        return "done", f"Every frame is labelled, apart from the {skipped:,} that you skipped."
    return "done", "Every frame is labelled."
