"""Looks for a path that a user named."""

from pathlib import Path

from nearplane.errors import NotFoundError


def is_there(path: Path) -> bool:
    """Raises where the answer cannot be known. `Path.exists` calls a forbidden path missing."""
    try:
        path.stat()
    except FileNotFoundError, NotADirectoryError:
        return False
    return True


def require(path: Path) -> None:
    if not is_there(path):
        raise NotFoundError(f"{path} does not exist")
