"""Hashes and checks passwords with argon2id, and slows down guessing."""

import threading

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from nearplane.errors import TooManyAttemptsError

_HASHER = PasswordHasher()
_HASHING_TURNS = threading.Semaphore(2)  # Each hash takes 64 MB.
_ATTEMPTS = RateLimitItemPerMinute(10)


def hash_password(password: str) -> str:
    with _HASHING_TURNS:
        return _HASHER.hash(password)


def password_matches(password_hash: str | None, password: str) -> bool:
    if password_hash is None:
        hash_password(password)  # An unknown name takes as long as a wrong password.
        return False
    try:
        with _HASHING_TURNS:
            return _HASHER.verify(password_hash, password)
    except VerificationError:
        return False


class SignInAttempts:
    """Counts attempts on each name since its last success."""

    def __init__(self) -> None:
        self._limiter = MovingWindowRateLimiter(MemoryStorage())

    def count(self, username_key: str) -> None:
        if not self._limiter.hit(_ATTEMPTS, username_key):
            raise TooManyAttemptsError("Too many wrong passwords. Try again in a minute.")

    def forget(self, username_key: str) -> None:
        self._limiter.clear(_ATTEMPTS, username_key)
