"""Fills an empty installation from a backup. If it is cut short, it can be run again."""

import shutil
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import select
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import Session

from nearplane.accounts.tables import User
from nearplane.backups.layout import DATABASE, FILES, each_at_once, scratch_database
from nearplane.backups.rows import copy_rows
from nearplane.errors import ConflictError, InvalidInputError
from nearplane.projects.tables import Project
from nearplane.store import FOLDERS, Store
from nearplane.worker.crew import working_hosts

_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")


def restore(store: Store, folder: Path) -> int:
    """Returns how many files there were. The backup itself is only read."""
    with store.database.read() as session:
        _require_empty(session)
        # It would sweep the vectors away, since no row names them until the end.
        if working_hosts(session, store.settings):
            raise ConflictError("A worker is running on this installation. Stop it first.")
    with TemporaryDirectory(dir=store.settings.data) as scratch:
        try:
            return _restore(store, folder, Path(shutil.copy(folder / DATABASE, scratch)))
        except DatabaseError as error:
            if getattr(error.orig, "sqlite_errorname", "") not in _DAMAGE:
                raise
            raise InvalidInputError(f"The backup's {DATABASE} is cut off or damaged") from None


def _restore(store: Store, folder: Path, database_file: Path) -> int:
    with scratch_database(database_file) as backup, backup.read() as source:
        sizes: dict[str, int] = dict(source.execute(select(FILES.c.key, FILES.c.size)).all())
        for key, size in sizes.items():
            file = folder / key
            is_inside = key.split("/")[0] in FOLDERS and ".." not in Path(key).parts
            if not (is_inside and file.is_file() and file.stat().st_size == size):
                raise InvalidInputError(f"In the backup, {key} is missing or cut off")
        count = len(list(each_at_once(partial(_put_back, store, folder), sizes)))
        with store.database.write() as target:
            _require_empty(target)
            copy_rows(source.connection(), target.connection())
    return count


def _put_back(store: Store, folder: Path, key: str) -> None:
    store.storage.put(key, folder / key)


def _require_empty(session: Session) -> None:
    if any(session.scalar(select(table.id).limit(1)) for table in (Project, User)):
        raise ConflictError(
            "This installation has projects or people already, and a restore never overwrites. "
            "Give a new --data folder, and an empty database if you use PostgreSQL."
        )
