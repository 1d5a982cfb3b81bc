"""Who is asking, and what they may reach. Every route gets its answer from here."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, NamedTuple

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy import Select, bindparam, exists, select
from sqlalchemy.orm import Session

from nearplane.accounts import credentials
from nearplane.accounts.tables import CredentialKind, Membership, Role, User
from nearplane.errors import ForbiddenError, NotFoundError, NotSignedInError
from nearplane.projects.tables import Project
from nearplane.store import Store
from nearplane.web.common import StoreDep
from nearplane.web.convoys import Convoys

_READING_METHODS = {"GET", "HEAD"}
_bearer = HTTPBearer(
    auto_error=False, description="A token from the admin page or `nearplane token`"
)
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]


def cookie_name(request: Request) -> str:
    # Browsers share cookies among a host's ports, and one host may run several services.
    return f"nearplane_sign_in_{request.url.port or 'default'}"


def require_own_page(request: Request) -> None:
    """Refuses forged requests: another site cannot add a header without CORS, which is off."""
    if request.headers.get("x-requested-with") != "nearplane":
        raise ForbiddenError("Without a token, send the header `X-Requested-With: nearplane`")


class _Shown(NamedTuple):
    store: Store
    kind: CredentialKind
    secret: str


def _owners(shown: Sequence[_Shown]) -> list[User | None]:
    with shown[0].store.database.glance() as session:
        return credentials.owners(session, shown[0].kind, [each.secret for each in shown])


_lookups = Convoys(_owners)


async def find_caller(request: Request, store: StoreDep, bearer: Bearer) -> User | None:
    kind: CredentialKind = "token" if bearer else "sign_in"
    secret = bearer.credentials if bearer else request.cookies.get(cookie_name(request))
    user = await _lookups.join((id(store), kind), _Shown(store, kind, secret)) if secret else None
    if user and not bearer and request.method not in _READING_METHODS:
        require_own_page(request)
    return user


async def _signed_in(user: Annotated[User | None, Depends(find_caller)]) -> User:
    if user is None:
        raise NotSignedInError("Sign in, or send a valid token as `Authorization: Bearer TOKEN`")
    return user


Caller = Annotated[User, Depends(_signed_in)]


async def require_admin(user: Caller) -> User:
    if user.role != "admin":
        raise ForbiddenError("Only an admin may do this")
    return user


Admin = Annotated[User, Depends(require_admin)]


async def _reviewer(user: Caller) -> User:
    if user.role == "annotator":
        raise ForbiddenError("Only a reviewer or an admin may do this")
    return user


Reviewer = Annotated[User, Depends(_reviewer)]


def reachable_projects(user: User) -> Select[Project]:
    if user.role == "admin":
        return select(Project)
    return select(Project).join(Membership).where(Membership.user_id == user.id)


@cache
def _project_query(role: Role, lock: bool) -> Select[Project]:
    query = select(Project).where(Project.id == bindparam("project_id"))
    if role != "admin":
        own = Membership.user_id == bindparam("user_id")
        query = query.where(exists().where(own, Membership.project_id == Project.id))
    return query.with_for_update() if lock else query


def project_for(session: Session, user: User, project_id: int, *, lock: bool = False) -> Project:
    """The project, if the user may reach it. One that they may not looks like none at all."""
    arguments = {"project_id": project_id, "user_id": user.id}
    project = session.scalar(_project_query(user.role, lock), arguments)
    if project is None:
        raise NotFoundError(f"There is no project {project_id} that you can open")
    return project
