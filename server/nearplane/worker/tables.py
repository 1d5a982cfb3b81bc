from typing import Literal

from sqlalchemy import ForeignKey, String
from sqlalchemy.orm import Mapped, mapped_column

from nearplane.database import Counter, Now, Table

ClaimKind = Literal["housekeeping", "project", "download", "source", "frame"]


class Worker(Table):
    """A worker process that is taken to be alive. Without its row it can commit nothing."""

    __tablename__ = "workers"

    id: Mapped[str] = mapped_column(primary_key=True)
    host: Mapped[str]
    beats: Mapped[Counter]
    beat_at: Mapped[Now]  # By its own clock, so no takeover rests on it.


class Claim(Table):
    """Something that one worker looks after, and that the others leave alone."""

    __tablename__ = "claims"

    kind: Mapped[ClaimKind] = mapped_column(String, primary_key=True)
    item_id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    worker_id: Mapped[str] = mapped_column(ForeignKey("workers.id", ondelete="CASCADE"))
    ticket: Mapped[str | None]  # Shared by the items of one step. None for a lasting duty.
