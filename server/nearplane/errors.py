"""Errors that a user can act on. Each carries its HTTP status; the CLI prints the message."""

from collections.abc import Mapping, Sequence
from typing import Any

_MAX_CAUSES_SHOWN = 5


class NearplaneError(Exception):
    status = 500


class InvalidInputError(NearplaneError):
    status = 422


class NotSignedInError(NearplaneError):
    status = 401


class ForbiddenError(NearplaneError):
    status = 403


class NotFoundError(NearplaneError):
    status = 404


class ConflictError(NearplaneError):
    status = 409


class TooLargeError(NearplaneError):
    status = 413


class TooManyAttemptsError(NearplaneError):
    status = 429


class UnavailableError(NearplaneError):
    status = 503


class UnreadableMediaError(InvalidInputError):
    """A file that cannot be decoded. The message gives the cause, without the file's name."""


def describe_validation(errors: Sequence[Mapping[str, Any]]) -> str:
    """Pydantic's errors as one line. It never repeats the input, which may be a password."""
    return "; ".join(
        f"{'.'.join(str(part) for part in error['loc']) or 'value'}: {error['msg']}"
        for error in errors[:_MAX_CAUSES_SHOWN]
    )
