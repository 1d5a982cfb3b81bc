"""Slows down the guessing of passwords. The counts are in the database, for every process."""

import hashlib
import time
from contextlib import suppress
from ipaddress import IPv6Address, IPv6Network

from sqlalchemy import delete, select, text, update
from sqlalchemy.orm import Session

from nearplane.accounts.tables import AttemptCount
from nearplane.errors import TooManyAttemptsError
from nearplane.names import name_key

MAX_ON_A_NAME = 10
MAX_FROM_AN_ADDRESS = 600  # 200 people behind one router, who each need three tries.
_WINDOW_S = 60

_COUNT = text(
    """
    INSERT INTO attempt_counts (key, attempts, ends_at) VALUES (:key, 1, :ends_at)
    ON CONFLICT (key) DO UPDATE SET
        attempts = CASE WHEN attempt_counts.ends_at < :now THEN 1
            ELSE attempt_counts.attempts + 1 END,
        ends_at = CASE WHEN attempt_counts.ends_at < :now THEN :ends_at
            ELSE attempt_counts.ends_at END
    RETURNING attempts
    """
)


def count(session: Session, username: str, address: str) -> None:
    """Call it before the password is checked, so that attempts sent at once are counted too."""
    now = time.time()
    for key, limit, whose in (
        (_address_key(address), MAX_FROM_AN_ADDRESS, "from your address"),
        (_name_key(username), MAX_ON_A_NAME, "for this name"),
    ):
        if session.scalar(_COUNT, {"key": key, "now": now, "ends_at": now + _WINDOW_S}) > limit:
            raise TooManyAttemptsError(f"Too many wrong passwords {whose}. Try again in a minute.")
    ended = select(AttemptCount.key).where(AttemptCount.ends_at < now)
    free = ended.with_for_update(skip_locked=True)
    session.execute(delete(AttemptCount).where(AttemptCount.key.in_(free)))


def forgive(session: Session, username: str, address: str) -> None:
    """After a right password. The address's wrong ones stay, or one account would clear them."""
    own = update(AttemptCount).filter_by(key=_address_key(address))
    session.execute(own.values(attempts=AttemptCount.attempts - 1))
    session.execute(delete(AttemptCount).filter_by(key=_name_key(username)))


def _name_key(username: str) -> str:
    return _hashed(f"name {name_key(username)}")  # People type their password there by mistake.


def _address_key(address: str) -> str:
    with suppress(ValueError):  # One machine can have a whole IPv6 network.
        six = IPv6Address(address)
        address = str(six.ipv4_mapped or IPv6Network((int(six), 64), strict=False))
    return _hashed(f"address {address}")


def _hashed(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()
