"""Whether a person may get tasks now, and how many: exclusion, budget, qualifying and quota."""

import secrets
from dataclasses import dataclass, field
from urllib.parse import urlencode

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from nearplane.accounts.tables import User
from nearplane.crowd import gold
from nearplane.crowd.opinions import Skill
from nearplane.crowd.standings import standing_of
from nearplane.crowd.tables import Invite, Participant, Standing
from nearplane.database import fetch
from nearplane.labeling.schemas import BatchStatus, Completion
from nearplane.labeling.tables import Task
from nearplane.projects.tables import Project

_PROLIFIC_COMPLETION = "https://app.prolific.com/submissions/complete"
_FINISH_FIRST: tuple[BatchStatus, str] = ("wait", "Answer the frames that you already hold.")


@dataclass
class Admission:
    accounts: list[int]  # The person's own, then any others that gave the same outside id.
    participant: Participant | None
    room: int = 0  # For ordinary tasks.
    qualifying: list[Task] = field(default_factory=list)
    refusal: tuple[BatchStatus, str] | None = None
    turned_away: bool = False
    settles_doubts: bool = True  # If not, they get others' frames only when no new one is left.
    answered: int = 0  # Counted only for participants.


def admit(session: Session, project: Project, user: User, size: int) -> Admission:
    participant = None if user.password_hash else fetch(session, Participant, user.id)
    entry = Admission([user.id], participant)
    room = size
    if participant:
        namesakes = select(Participant.user_id).filter_by(
            project_id=project.id, outside_id=participant.outside_id
        )
        entry.accounts += [other for other in session.scalars(namesakes) if other != user.id]
        own = select(Task.state, func.count()).filter_by(project_id=project.id, user_id=user.id)
        states = dict(
            session.execute(own.where(Task.kind != "qualifying").group_by(Task.state)).all()
        )
        entry.answered = states.get("answered", 0)
        quota = session.get_one(Invite, participant.invite_id).quota
        room = min(room, quota - entry.answered - states.get("open", 0))
        if participant.code or entry.answered >= quota:
            entry.refusal = ("done", "You have done your share. Thank you.")
    standing = fetch(session, Standing, project.id, user.id)
    if standing and standing.skill and project.adaptive_overlap:
        entry.settles_doubts = not Skill(**standing.skill).is_weak
    if standing and standing.excluded:
        entry.refusal, entry.turned_away = ("done", "There is no more work for you here."), True
    elif project.paused and not entry.refusal:
        entry.refusal = ("wait", "The project is paused, since its budget is used up.")
    if _must_qualify(project, user):
        _qualify(session, project, user, size, entry)
    if entry.refusal or entry.qualifying:
        return entry
    if room <= 0:
        entry.refusal = _FINISH_FIRST
    elif project.answer_budget is not None:
        leased = select(func.count(Task.id)).filter_by(project_id=project.id, state="open")
        left = project.answer_budget - project.answer_count - session.execute(leased).scalar_one()
        if (room := min(room, left)) <= 0:
            entry.refusal = ("wait", "What is left of the budget is out on lease.")
    entry.room = max(room, 0)
    return entry


def is_turned_away(session: Session, project: Project, user: User) -> bool:
    """Whether they are excluded, or have failed the qualifying round."""
    if (standing := fetch(session, Standing, project.id, user.id)) is None:
        return False
    return standing.excluded or (_must_qualify(project, user) and standing.qualified is False)


def _must_qualify(project: Project, user: User) -> bool:
    return project.qualifying_frames > 0 and user.role == "annotator"


def _qualify(session: Session, project: Project, user: User, size: int, entry: Admission) -> None:
    standing = standing_of(session, project.id, user.id)
    if standing.qualified is None and not entry.refusal:
        own = select(Task).filter_by(project_id=project.id, user_id=user.id, kind="qualifying")
        tried = session.scalars(own.where(Task.state.in_(("open", "answered", "skipped")))).all()
        count = min(size, project.qualifying_frames - len(tried))
        entry.qualifying = gold.unseen_tasks(session, project, user, "qualifying", count)
        if entry.qualifying:
            return
        if any(task.state == "open" for task in tried):
            entry.refusal = _FINISH_FIRST
        elif tried:  # With no gold frames yet, there is nothing to pass.
            right = sum(gold.first_try_is_right(session, task) for task in tried)
            standing.qualified = right / len(tried) >= project.pass_mark
    if standing.qualified is False:
        entry.refusal = ("done", "Too few of your answers in the qualifying round were right.")
        entry.turned_away = True


def complete(session: Session, entry: Admission) -> Completion | None:
    """The code of a participant for whom there is no more work, if they have earned one."""
    if (participant := entry.participant) is None:
        return None
    invite = session.get_one(Invite, participant.invite_id)
    code = participant.code
    if code is None and entry.turned_away:
        code = invite.screened_out_code  # Not stored, since an admin may yet let them in.
    elif code is None and entry.answered:
        code = participant.code = invite.completion_code or secrets.token_hex(5).upper()
    if code is None:
        return None
    url = f"{_PROLIFIC_COMPLETION}?{urlencode({'cc': code})}" if invite.kind == "prolific" else None
    return Completion(code=code, url=url)
