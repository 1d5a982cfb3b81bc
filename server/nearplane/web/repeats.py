"""Makes it safe to repeat the calls that create something, by an `Idempotency-Key` header.

The reply is kept in the call's own transaction. So either both are stored or neither is, whichever
process gets the repeat, and whenever one dies.
"""

import hashlib
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from pydantic import BaseModel
from sqlalchemy import delete, select, text
from sqlalchemy.orm import Session

from nearplane.web.tables import KeptReply

_KEPT_S = 600
# On PostgreSQL this waits for a first call that is still running.
_CLAIM = text(
    "INSERT INTO kept_replies (key, expires_at) VALUES (:key, :expires_at) "
    "ON CONFLICT (key) DO UPDATE SET expires_at = :expires_at WHERE kept_replies.expires_at < :now"
)
_KEEP = text("UPDATE kept_replies SET reply = :reply WHERE key = :key")


@dataclass(frozen=True)
class Repeat:
    key: str | None

    def once[Reply: BaseModel](
        self, session: Session, shape: type[Reply], work: Callable[[], Reply]
    ) -> Reply:
        """What `work` returns, or what it returned to the first call with this key."""
        if self.key is None:
            return work()
        connection, now = session.connection(), time.time()
        claim = {"key": self.key, "now": now, "expires_at": now + _KEPT_S}
        is_first = connection.execute(_CLAIM, claim).rowcount
        if not is_first and (earlier := self.earlier(session, shape)):
            return earlier
        reply = work()
        packed = zlib.compress(reply.model_dump_json().encode(), 1)
        connection.execute(_KEEP, {"key": self.key, "reply": packed})
        if self.key.startswith("0"):  # One call in 16 clears up.
            old = select(KeptReply.key).where(KeptReply.expires_at < now - _KEPT_S).limit(100)
            free = old.with_for_update(skip_locked=True)
            connection.execute(delete(KeptReply).where(KeptReply.key.in_(free)))
        return reply

    def earlier[Reply: BaseModel](self, session: Session, shape: type[Reply]) -> Reply | None:
        kept = session.get(KeptReply, self.key) if self.key else None
        if kept is None or kept.reply is None or kept.expires_at < time.time():
            return None
        return shape.model_validate_json(zlib.decompress(kept.reply))


async def _repeat(request: Request) -> Repeat:
    # The token is part of the key, so that nobody can ask for another's reply.
    key, token = request.headers.get("idempotency-key"), request.headers.get("authorization", "")
    if not key or not token.lower().startswith("bearer "):
        return Repeat(None)
    return Repeat(hashlib.sha256(repr((key, token, request.scope["path"])).encode()).hexdigest())


RepeatDep = Annotated[Repeat, Depends(_repeat)]
