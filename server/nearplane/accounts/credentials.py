"""Issues and recognises secrets: API tokens, sign-in cookies and the set-up link."""

import hashlib
import secrets
import time
from collections.abc import Sequence

from sqlalchemy import bindparam, delete, or_, select
from sqlalchemy.orm import Session

from nearplane.accounts.tables import Credential, CredentialKind, User

_OWNERS = (
    select(Credential.secret_hash, User)
    .join_from(User, Credential)
    .where(
        Credential.secret_hash.in_(bindparam("hashes", expanding=True)),
        Credential.kind == bindparam("kind"),
        or_(Credential.expires_at.is_(None), Credential.expires_at > bindparam("now")),
        User.active,
    )
)


def issue(
    session: Session,
    kind: CredentialKind,
    user: User | None,
    *,
    name: str = "",
    lasts_s: float | None = None,
) -> tuple[Credential, str]:
    """The new credential and its secret, which cannot be had again."""
    session.execute(delete(Credential).where(Credential.expires_at < time.time()))
    secret = f"np_{secrets.token_urlsafe(32)}"
    credential = Credential(
        kind=kind,
        user_id=user.id if user else None,
        name=name,
        secret_hash=_hash(secret),
        expires_at=time.time() + lasts_s if lasts_s else None,
    )
    session.add(credential)
    session.flush()
    return credential, secret


def owners(session: Session, kind: CredentialKind, shown: Sequence[str]) -> list[User | None]:
    hashes = list(map(_hash, shown))
    arguments = {"hashes": hashes, "kind": kind, "now": time.time()}
    found: dict[str, User] = dict(session.execute(_OWNERS, arguments).all())
    return list(map(found.get, hashes))


def use_up(session: Session, kind: CredentialKind, secret: str) -> bool:
    """Deletes the credential; false if there was none."""
    matches = (Credential.kind == kind, Credential.secret_hash == _hash(secret))
    return session.scalar(delete(Credential).where(*matches).returning(Credential.id)) is not None


def revoke_all(session: Session, kind: CredentialKind, user: User | None) -> None:
    user_id = user.id if user else None
    session.execute(
        delete(Credential).where(Credential.kind == kind, Credential.user_id == user_id)
    )


def _hash(secret: str) -> str:
    # 256 random bits cannot be guessed, so a fast hash is enough.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
