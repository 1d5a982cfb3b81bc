"""Hashes and checks passwords with argon2id."""

import asyncio
from collections.abc import AsyncIterator

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from fastapi import Depends

_HASHER = PasswordHasher()
_TURNS = asyncio.Semaphore(2)  # Each hash takes 64 MB.


async def _take_turn() -> AsyncIterator[None]:
    async with _TURNS:
        yield


# For each route that hashes. A team that signs in together waits here, where it holds none of the
# threads that serve batches and answers.
HASHING_TURN = Depends(_take_turn, scope="function")


def hash_password(password: str) -> str:
    return _HASHER.hash(password)


def password_matches(password_hash: str | None, password: str) -> bool:
    if password_hash is None:
        hash_password(password)  # An unknown name takes as long as a wrong password.
        return False
    try:
        return _HASHER.verify(password_hash, password)
    except VerificationError:
        return False
