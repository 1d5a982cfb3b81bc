"""The browser's sign-in, and the one-time link that makes the first admin."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from nearplane.accounts import access, attempts, credentials, service
from nearplane.accounts.passwords import HASHING_TURN, hash_password, password_matches
from nearplane.accounts.schemas import Person, SessionView, Setup, SignIn
from nearplane.accounts.tables import User
from nearplane.errors import ForbiddenError, NotSignedInError
from nearplane.store import Store
from nearplane.web.common import StoreDep

router = APIRouter(tags=["Sign-in"])
_FROM_OWN_PAGE = [Depends(access.require_own_page)]


@router.get("/session")
def get_session(
    store: StoreDep, user: Annotated[User | None, Depends(access.find_caller)]
) -> SessionView:
    """Who the caller is, if anyone."""
    with store.database.read() as session:
        return SessionView(
            user=Person.model_validate(user) if user else None,
            needs_setup=service.needs_setup(session),
        )


def _count_attempt(body: SignIn, request: Request, store: StoreDep) -> None:
    with store.database.write() as session:
        attempts.count(session, body.username, _address(request))


@router.post("/session", dependencies=[*_FROM_OWN_PAGE, Depends(_count_attempt), HASHING_TURN])
def sign_in(body: SignIn, request: Request, response: Response, store: StoreDep) -> SessionView:
    with store.database.read() as session:
        user = service.find_user(session, body.username)
    matches = password_matches(user.password_hash if user else None, body.password)
    if not (user and matches and user.active):
        raise NotSignedInError("The name or the password is wrong")
    with store.database.write() as session:
        attempts.forgive(session, body.username, _address(request))
    return start_sign_in(store, user, request, response)


@router.delete("/session", status_code=204, dependencies=_FROM_OWN_PAGE)
def sign_out(request: Request, response: Response, store: StoreDep) -> None:
    with store.database.write() as session:
        credentials.use_up(session, "sign_in", request.cookies.get(access.cookie_name(request), ""))
    response.delete_cookie(access.cookie_name(request))


@router.post("/setup", dependencies=[*_FROM_OWN_PAGE, HASHING_TURN])
def set_up(body: Setup, request: Request, response: Response, store: StoreDep) -> SessionView:
    """Makes the first admin and signs them in."""
    with store.database.write() as session:
        if not (credentials.use_up(session, "setup", body.token) and service.needs_setup(session)):
            raise ForbiddenError(
                "This link has been used or replaced. Sign in, or open the link that the server "
                "printed when it last started."
            )
        user = service.create_user(session, body.username, hash_password(body.password), "admin")
    return start_sign_in(store, user, request, response)


def start_sign_in(store: Store, user: User, request: Request, response: Response) -> SessionView:
    lasts_s = store.settings.sign_in_s
    with store.database.write() as session:
        _, secret = credentials.issue(session, "sign_in", user, lasts_s=lasts_s)
        needs_setup = service.needs_setup(session)
    response.set_cookie(
        access.cookie_name(request),
        secret,
        max_age=int(lasts_s) + 1,
        httponly=True,
        samesite="lax",
        secure=_is_https(request),
    )
    return SessionView(user=Person.model_validate(user), needs_setup=needs_setup)


def _is_https(request: Request) -> bool:
    """The browser's own word holds also behind a proxy that the operator forgot to name."""
    return request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")


def _address(request: Request) -> str:
    return request.client.host if request.client else ""
