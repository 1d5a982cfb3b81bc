"""The data folder: everything that a nearplane service keeps."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock, Timeout
from sqlalchemy import URL, func, make_url, select

from nearplane.database import Database
from nearplane.errors import ConflictError, NotFoundError
from nearplane.media.discovery import IGNORE_MARKER
from nearplane.settings import Settings
from nearplane.storage.files import Storage
from nearplane.storage.pairing import check_pairing

FOLDERS = ("pictures", "uploads", "vectors")
_MIGRATION_LOCK = 0x6E706C61  # Any number that other programs on the database do not use.


@dataclass(frozen=True)
class Store:
    settings: Settings
    database: Database
    storage: Storage

    @property
    def picture_folder(self) -> Path:
        return self.settings.data / "pictures"

    @property
    def uploads(self) -> Path:
        return self.settings.data / "uploads"

    @property
    def vectors(self) -> Path:
        """Generations and segments. They are memory-mapped, so each machine has its copy."""
        return self.settings.data / "vectors"


def open_store(settings: Settings) -> Store:
    """Creates the data folder if need be, and brings its schema up to date."""
    settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name in FOLDERS:
        (settings.data / name).mkdir(mode=0o700, exist_ok=True)
        (settings.data / name / IGNORE_MARKER).touch()
    store = Store(settings, Database(database_url(settings)), Storage(settings))
    with FileLock(settings.data / "migration.lock"):
        migrate(store.database)
    check_pairing(store.database, store.storage)
    return store


def open_existing_store(settings: Settings) -> Store:
    """For commands that a mistyped --data must not answer with a new, empty folder."""
    if settings.is_on_sqlite and not settings.data.is_dir():
        raise NotFoundError(f"There is no data folder at {settings.data}. Name it with --data.")
    return open_store(settings)


def sole_server(settings: Settings) -> AbstractContextManager[object]:
    """Take it before opening the store, or a newer release would migrate under a running one."""
    settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        return FileLock(settings.data / "serve.lock").acquire(timeout=0)
    except Timeout:
        raise ConflictError(
            f"Another `nearplane serve` is using {settings.data}. "
            "Stop it, or choose another --data."
        ) from None


def alembic_config() -> Config:
    config = Config()
    config.set_main_option("script_location", "nearplane:migrations")
    return config


def database_url(settings: Settings) -> URL:
    if settings.database_url:
        url = make_url(settings.database_url)
        if settings.is_on_sqlite:
            return url
        # Without a limit, a request would wait minutes for a machine that is down.
        return url.set(drivername="postgresql+psycopg", query={"connect_timeout": "5", **url.query})
    file = settings.data / "nearplane.sqlite"
    file.touch(mode=0o600)  # It holds password hashes, and the folder may be the user's own.
    return URL.create("sqlite", database=str(file))


def migrate(database: Database, revision: str = "head") -> None:
    config = alembic_config()
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    with database.write() as session:
        if database.engine.name == "postgresql":  # Other machines may be starting too.
            session.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        current = MigrationContext.configure(session.connection()).get_current_revision()
        if current is not None and current not in known:
            raise ConflictError(
                f"This data was written by a newer nearplane (format {current}). "
                "Upgrade nearplane to open it."
            )
        config.attributes["connection"] = session.connection()
        command.upgrade(config, revision)
