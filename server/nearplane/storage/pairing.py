"""Keeps a database from meeting another's files, which it would overwrite and sweep away."""

from sqlalchemy import select

from nearplane.database import Database
from nearplane.errors import ConflictError
from nearplane.storage.files import Storage
from nearplane.storage.tables import Installation

MARK_KEY = "installation"


def check_pairing(database: Database, storage: Storage) -> None:
    with database.read() as session:
        own = session.scalars(select(Installation)).one()
    try:
        found = storage.get(MARK_KEY).decode()
    except FileNotFoundError:
        if own.is_in_storage:
            raise ConflictError(
                f"This database's files are not in {storage.name}. Give each process the same "
                "NEARPLANE_STORAGE_URL, or the data folder that the database was made with."
            ) from None
        found = own.mark
        storage.put(MARK_KEY, found.encode())
    if found != own.mark:
        raise ConflictError(
            f"{storage.name} holds the files of another database. Check NEARPLANE_DATABASE_URL. "
            "To move to a new database, restore a backup into a new data folder or S3 prefix."
        )
    if not own.is_in_storage:
        with database.write() as session:
            session.get_one(Installation, own.id).is_in_storage = True
