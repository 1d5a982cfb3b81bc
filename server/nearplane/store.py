"""The data folder: everything that a nearplane service keeps."""

import os
from dataclasses import dataclass
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock
from obstore.store import LocalStore, ObjectStore
from sqlalchemy import URL, make_url

from nearplane.database import Database
from nearplane.errors import ConflictError
from nearplane.media.discovery import IGNORE_MARKER
from nearplane.settings import Settings


@dataclass(frozen=True)
class Store:
    settings: Settings
    database: Database
    pictures: ObjectStore

    @property
    def picture_folder(self) -> Path:
        return self.settings.data / "pictures"

    @property
    def uploads(self) -> Path:
        return self.settings.data / "uploads"

    @property
    def vectors(self) -> Path:
        """Generations and segments. They are memory-mapped, so they stay on a local disk."""
        return self.settings.data / "vectors"


def open_store(settings: Settings) -> Store:
    """Creates the data folder if need be, and brings its schema up to date."""
    settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name in ("pictures", "uploads", "vectors"):
        (settings.data / name).mkdir(mode=0o700, exist_ok=True)
        (settings.data / name / IGNORE_MARKER).touch()
    database = Database(_database_url(settings))
    with FileLock(settings.data / "migration.lock"):
        _migrate(database)
    return Store(settings, database, LocalStore(settings.data / "pictures"))


def flush_to_disk(path: Path) -> None:
    """Makes a file, or a folder's files, survive a power cut. Call it before a row names them."""
    for file in path.rglob("*") if path.is_dir() else [path]:
        if file.is_file():
            with file.open("rb+") as opened:
                os.fsync(opened.fileno())


def alembic_config() -> Config:
    config = Config()
    config.set_main_option("script_location", "nearplane:migrations")
    return config


def _database_url(settings: Settings) -> URL:
    if settings.database_url:
        return make_url(settings.database_url)
    file = settings.data / "nearplane.sqlite"
    file.touch(mode=0o600)  # It holds password hashes, and the folder may be the user's own.
    return URL.create("sqlite", database=str(file))


def _migrate(database: Database) -> None:
    config = alembic_config()
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    with database.write() as session:
        current = MigrationContext.configure(session.connection()).get_current_revision()
        if current is not None and current not in known:
            raise ConflictError(
                f"This data was written by a newer nearplane (format {current}). "
                "Upgrade nearplane to open it."
            )
        config.attributes["connection"] = session.connection()
        command.upgrade(config, "head")
