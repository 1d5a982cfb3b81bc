"""Errors that a user can act on. Each carries its HTTP status; the CLI prints the message."""


class NearplaneError(Exception):
    status = 500
    title = "Internal error"


class InvalidInputError(NearplaneError):
    status = 422
    title = "Invalid input"


class NotSignedInError(NearplaneError):
    status = 401
    title = "Not signed in"


class ForbiddenError(NearplaneError):
    status = 403
    title = "Not allowed"


class NotFoundError(NearplaneError):
    status = 404
    title = "Not found"


class ConflictError(NearplaneError):
    status = 409
    title = "Conflict"


class TooLargeError(NearplaneError):
    status = 413
    title = "Too large"


class TooManyAttemptsError(NearplaneError):
    status = 429
    title = "Too many attempts"


class UnavailableError(NearplaneError):
    status = 503
    title = "Unavailable"


class UnreadableMediaError(InvalidInputError):
    """A file that cannot be decoded. The message gives the cause, without the file's name."""
