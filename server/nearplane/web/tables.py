from sqlalchemy.orm import Mapped, mapped_column

from nearplane.database import Table


class KeptReply(Table):
    """The reply to a call with an `Idempotency-Key`, for a repeat that any process may get."""

    __tablename__ = "kept_replies"

    key: Mapped[str] = mapped_column(primary_key=True)
    expires_at: Mapped[float] = mapped_column(index=True)
    reply: Mapped[bytes | None]
