from typing import Literal

from sqlalchemy import ForeignKey, String
from sqlalchemy.orm import Mapped, mapped_column

from nearplane.database import Key, Now, ProjectKey, Table

Role = Literal["admin", "reviewer", "annotator"]
CredentialKind = Literal["token", "sign_in", "setup"]


class User(Table):
    __tablename__ = "users"

    id: Mapped[Key]
    username: Mapped[str]
    username_key: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str | None]  # None for a crowd's participant, and for `nearplane token`.
    role: Mapped[Role] = mapped_column(String)
    active: Mapped[bool] = mapped_column(default=True)
    created_at: Mapped[Now]


class Membership(Table):
    """A person's access to a project. Admins reach every project."""

    __tablename__ = "memberships"

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    project_id: Mapped[ProjectKey] = mapped_column(primary_key=True)


class Credential(Table):
    """A secret that we issued, kept only as its hash."""

    __tablename__ = "credentials"
    # Rows are deleted, and a repeated DELETE must not hit a newer token under a reused id.
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[Key]
    kind: Mapped[CredentialKind] = mapped_column(String)
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"), index=True)
    name: Mapped[str] = mapped_column(default="")
    secret_hash: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[Now]
    expires_at: Mapped[float | None]


class AttemptCount(Table):
    """The sign-in attempts on one name, or from one address, in the minute since the first."""

    __tablename__ = "attempt_counts"

    key: Mapped[str] = mapped_column(primary_key=True)
    attempts: Mapped[int]
    ends_at: Mapped[float]
