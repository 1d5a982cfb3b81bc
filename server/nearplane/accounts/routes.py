"""The admin's calls for people and API tokens."""

from collections import defaultdict
from collections.abc import Sequence

from fastapi import APIRouter, Depends
from sqlalchemy import select
from sqlalchemy.orm import Session

from nearplane.accounts import credentials, service
from nearplane.accounts.access import Admin, require_admin
from nearplane.accounts.passwords import HASHING_TURN, hash_password
from nearplane.accounts.schemas import (
    IssuedToken,
    NewToken,
    NewUser,
    Person,
    TokenView,
    UserChange,
    UserView,
)
from nearplane.accounts.tables import Credential, Membership, User
from nearplane.errors import ConflictError, NotFoundError
from nearplane.labeling.leases import release_all
from nearplane.web.common import Cursor, Id, Limit, Page, StoreDep, page_of, paged

router = APIRouter(tags=["People and tokens"], dependencies=[Depends(require_admin)])


@router.get("/users")
def list_users(store: StoreDep, cursor: Cursor = None, limit: Limit = 200) -> Page[UserView]:
    query = paged(select(User), User.id, cursor, limit)
    with store.database.read() as session:
        views = _user_views(session, session.scalars(query).all())
    return page_of(views, limit, lambda view: view.id)


@router.post("/users", status_code=201, dependencies=[HASHING_TURN])
def create_user(body: NewUser, store: StoreDep) -> UserView:
    password_hash = hash_password(body.password)
    with store.database.write() as session:
        user = service.create_user(session, body.username, password_hash, body.role)
        service.set_projects(session, user, body.project_ids)
        return _user_views(session, [user])[0]


@router.patch("/users/{user_id}", dependencies=[HASHING_TURN])
def change_user(user_id: Id, body: UserChange, store: StoreDep) -> UserView:
    password_hash = hash_password(body.password) if body.password else None
    with store.database.write() as session:
        had_admin = not service.needs_setup(session)
        user = service.get_user(session, user_id)
        if password_hash:
            service.set_password(session, user, password_hash)
        if body.active is False:
            credentials.revoke_all(session, "sign_in", user)
            release_all(session, user)
        user.role = body.role or user.role
        user.active = user.active if body.active is None else body.active
        if body.project_ids is not None:
            service.set_projects(session, user, body.project_ids)
        if had_admin and service.needs_setup(session):
            raise ConflictError("This is the last admin. Make another one first.")
        return _user_views(session, [user])[0]


@router.delete("/users/{user_id}", status_code=204)
def remove_user(user_id: Id, store: StoreDep) -> None:
    """Ends the person's sign-ins, tokens and leases for good. Their answers and pay stay."""
    with store.database.write() as session:
        had_admin = not service.needs_setup(session)
        user = service.get_user(session, user_id)
        user.active = False
        credentials.revoke_all(session, "sign_in", user)
        credentials.revoke_all(session, "token", user)
        service.set_projects(session, user, [])
        release_all(session, user)
        if had_admin and service.needs_setup(session):
            raise ConflictError("This is the last admin. Make another one first.")


@router.get("/tokens")
def list_tokens(store: StoreDep, cursor: Cursor = None, limit: Limit = 200) -> Page[TokenView]:
    tokens = select(Credential, User).join(User).where(Credential.kind == "token")
    query = paged(tokens, Credential.id, cursor, limit)
    with store.database.read() as session:
        views = [_token_view(token, user) for token, user in session.execute(query)]
    return page_of(views, limit, lambda view: view.id)


@router.post("/tokens", status_code=201)
def create_token(body: NewToken, admin: Admin, store: StoreDep) -> IssuedToken:
    """A token has its user's role and projects."""
    with store.database.write() as session:
        user = service.get_user(session, body.user_id or admin.id)
        token, secret = credentials.issue(session, "token", user, name=body.name)
        return IssuedToken(**dict(_token_view(token, user)), token=secret)


@router.delete("/tokens/{token_id}", status_code=204)
def revoke_token(token_id: Id, store: StoreDep) -> None:
    with store.database.write() as session:
        token = session.get(Credential, token_id)
        if token is None or token.kind != "token":
            raise NotFoundError(f"There is no token {token_id}")
        session.delete(token)


def _user_views(session: Session, users: Sequence[User]) -> list[UserView]:
    project_ids = defaultdict(list)
    memberships = select(Membership).where(Membership.user_id.in_([user.id for user in users]))
    for membership in session.scalars(memberships.order_by(Membership.project_id)):
        project_ids[membership.user_id].append(membership.project_id)
    return [
        UserView(
            **dict(Person.model_validate(user)),
            active=user.active,
            can_sign_in=user.password_hash is not None,
            project_ids=project_ids[user.id],
        )
        for user in users
    ]


def _token_view(token: Credential, user: User) -> TokenView:
    return TokenView(id=token.id, name=token.name, user=user, created_at=token.created_at)
