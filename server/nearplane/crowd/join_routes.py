"""Invite links, from the admin's side and the newcomer's."""

import time
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Request, Response
from sqlalchemy import select
from sqlalchemy.orm import Session

from nearplane.accounts import access
from nearplane.accounts.access import Admin, project_for
from nearplane.accounts.passwords import HASHING_TURN, hash_password
from nearplane.accounts.sign_in_routes import start_sign_in
from nearplane.accounts.tables import User
from nearplane.crowd import joining
from nearplane.crowd.join_schemas import (
    Arrival,
    InviteView,
    Joined,
    NewInvite,
    Participants,
    PersonalLink,
    Welcome,
)
from nearplane.crowd.tables import Invite
from nearplane.errors import ConflictError, InvalidInputError, NotFoundError
from nearplane.projects.tables import Project
from nearplane.web.common import Id, Page, StoreDep

router = APIRouter(tags=["Joining"])

_QUERIES = {
    # Prolific fills these in: https://docs.prolific.com/api-reference/studies/the-study-object
    "prolific": "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}"
    "&SESSION_ID={{%SESSION_ID%}}",
    "platform": "?participant=",
}


@router.get("/projects/{project_id}/invites")
def list_invites(project_id: Id, admin: Admin, store: StoreDep) -> Page[InviteView]:
    """Newest first, without the withdrawn ones."""
    invites = select(Invite).filter_by(project_id=project_id, revoked=False)
    with store.database.read() as session:
        project_for(session, admin, project_id)
        return Page(items=list(map(_view, session.scalars(invites.order_by(Invite.id.desc())))))


@router.post("/projects/{project_id}/invites", status_code=201)
def create_invite(project_id: Id, body: NewInvite, admin: Admin, store: StoreDep) -> InviteView:
    if body.kind == "prolific" and not body.completion_code:
        raise InvalidInputError("Give the `completion_code` that Prolific shows for the study")
    if body.kind != "account" and body.role != "annotator":
        raise InvalidInputError("A reviewer needs an account")
    with store.database.write() as session:
        invite = Invite(
            project_id=project_for(session, admin, project_id).id,
            key=joining.new_key(),
            expires_at=time.time() + body.lasts_s,
            **body.model_dump(exclude={"lasts_s"}),
        )
        session.add(invite)
        session.flush()
        return _view(invite)


@router.delete("/invites/{invite_id}", status_code=204)
def withdraw_invite(invite_id: Id, _admin: Admin, store: StoreDep) -> None:
    """Nobody else can join. Those who have, stay."""
    with store.database.write() as session:
        _invite(session, invite_id).revoked = True


@router.post("/invites/{invite_id}/links")
def sign_links(
    invite_id: Id, body: Participants, _admin: Admin, store: StoreDep
) -> Page[PersonalLink]:
    """Each participant's own link for a `signed` invite."""
    with store.database.read() as session:
        invite = _invite(session, invite_id)
    if invite.kind != "signed":
        raise ConflictError("Only a `signed` invite has personal links")

    def link(participant: str) -> PersonalLink:
        query = {"participant": participant, "signature": joining.sign(invite, participant)}
        return PersonalLink(
            participant=participant, path=f"{_view(invite).path}?{urlencode(query)}"
        )

    return Page(items=list(map(link, body.participants)))


@router.get("/join/{token}")
def get_welcome(token: str, store: StoreDep) -> Welcome:
    """What the link is for. Looking uses no place."""
    with store.database.read() as session:
        invite = joining.find_invite(session, token)
        return Welcome(
            kind=invite.kind,
            role=invite.role,
            project=session.get_one(Project, invite.project_id).name,
            quota=invite.quota,
            closed=joining.why_closed(invite),
        )


@router.post("/join/{token}", dependencies=[Depends(access.require_own_page), HASHING_TURN])
def join(
    token: str,
    body: Arrival,
    request: Request,
    response: Response,
    store: StoreDep,
    caller: Annotated[User | None, Depends(access.find_caller)],
) -> Joined:
    """Takes a place, and signs the browser in."""
    login = None
    if get_welcome(token, store).kind == "account" and body.username and body.password:
        login = (body.username, hash_password(body.password))
    with store.database.write() as session:
        invite = joining.find_invite(session, token, lock=True)
        if invite.kind == "account":
            user = joining.join_with_account(session, invite, caller, login)
        else:
            user = joining.join_as_participant(session, invite, caller, body)
    if caller is None or caller.id != user.id:
        start_sign_in(store, user, request, response)
    return Joined(project_id=invite.project_id)


def _invite(session: Session, invite_id: int) -> Invite:
    if (invite := session.get(Invite, invite_id)) is None:
        raise NotFoundError(f"There is no invite {invite_id}")
    return invite


def _view(invite: Invite) -> InviteView:
    return InviteView(
        id=invite.id,
        kind=invite.kind,
        role=invite.role,
        path=f"/join/{joining.token_of(invite)}{_QUERIES.get(invite.kind, '')}",
        signing_key=invite.key if invite.kind == "signed" else None,
        uses=invite.uses,
        max_uses=invite.max_uses,
        quota=invite.quota,
        completion_code=invite.completion_code,
        expires_at=invite.expires_at,
        closed=joining.why_closed(invite),
    )
