"""The data folder: everything that a nearplane service keeps."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock, Timeout
from sqlalchemy import URL, func, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.orm import Session

from nearplane.database import Database
from nearplane.errors import ConflictError, InvalidInputError, NotFoundError
from nearplane.media.discovery import IGNORE_MARKER
from nearplane.named_paths import is_there
from nearplane.outages import outage_of
from nearplane.settings import Settings
from nearplane.storage.files import Storage
from nearplane.storage.pairing import check_pairing

FOLDERS = ("pictures", "uploads", "vectors")
_SQLITE_FILE = "nearplane.sqlite"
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


def open_store(settings: Settings, *, as_sole_server: bool = False) -> Store:
    """Creates the data folder if need be, and brings its schema up to date."""
    settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name in FOLDERS:
        (settings.data / name).mkdir(mode=0o700, exist_ok=True)
        (settings.data / name / IGNORE_MARKER).touch()
    store = Store(settings, Database(database_url(settings)), Storage(settings))
    with FileLock(settings.data / "migration.lock"):
        if (found := _stored_format(store.database)) != _formats().get_current_head():
            if found and not as_sole_server:
                _require_no_server(settings)
            with _explained():
                migrate(store.database)
    check_pairing(store.database, store.storage)
    return store


def open_existing_store(settings: Settings) -> Store:
    """For commands that a wrong setting must not answer with a new, empty installation."""
    if is_installed(settings):
        return open_store(settings)
    if settings.database_url:
        raise NotFoundError("NEARPLANE_DATABASE_URL names a database that nearplane has not used")
    raise NotFoundError(
        f"There is no data folder with a database at {settings.data}. "
        "Name it with --data, or set NEARPLANE_DATABASE_URL."
    )


def is_installed(settings: Settings) -> bool:
    if not settings.database_url:
        return is_there(settings.data / _SQLITE_FILE)
    database = Database(database_url(settings))
    try:
        return _stored_format(database) is not None
    finally:
        database.engine.dispose()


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
        url = _parsed(settings.database_url)
        if settings.is_on_sqlite:
            return url
        # Without a limit, a request would wait minutes for a machine that is down.
        defaults = {"connect_timeout": "5", "client_encoding": "utf8"}
        return url.set(drivername="postgresql+psycopg", query={**defaults, **url.query})
    file = settings.data / _SQLITE_FILE
    file.touch(mode=0o600)  # It holds password hashes, and the folder may be the user's own.
    return URL.create("sqlite", database=str(file))


def migrate(database: Database, revision: str = "head") -> None:
    config = alembic_config()
    with database.write() as session:
        if database.engine.name == "postgresql":  # Other machines may be starting too.
            session.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        if _known_format(session) is None and database.engine.name == "postgresql":
            _require_unicode(session)
        config.attributes["connection"] = session.connection()
        command.upgrade(config, revision)


def _parsed(given: str) -> URL:
    """The errors quote none of it, since a mistake may put the password anywhere."""
    try:
        url = make_url(given)
    except ArgumentError, ValueError:
        url = None
    if url is None or url.get_backend_name() not in ("postgresql", "postgres", "sqlite"):
        raise InvalidInputError(
            "NEARPLANE_DATABASE_URL must look like postgresql://user:password@host:5432/database"
        )
    if "@" in (url.host or ""):
        raise InvalidInputError("In NEARPLANE_DATABASE_URL, write the password's @ as %40")
    return url


@cache
def _formats() -> ScriptDirectory:
    return ScriptDirectory.from_config(alembic_config())


def _stored_format(database: Database) -> str | None:
    with _explained(), database.read() as session:
        return _known_format(session)


def _known_format(session: Session) -> str | None:
    """None for an empty database. One that this release does not know is refused."""
    current = MigrationContext.configure(session.connection()).get_current_revision()
    if current is not None and current not in {it.revision for it in _formats().walk_revisions()}:
        raise ConflictError(
            f"This data was written by a newer nearplane (format {current}). "
            "Upgrade nearplane to open it."
        )
    return current


def _require_unicode(session: Session) -> None:
    """Under the locale C, `initdb` chooses SQL_ASCII. In LATIN1, most names could not be stored."""
    if (encoding := session.scalar(select(func.current_setting("server_encoding")))) != "UTF8":
        raise ConflictError(
            f"The database's encoding is {encoding}. "
            "Make one with `createdb --encoding UTF8 --template template0`."
        )


def _require_no_server(settings: Settings) -> None:
    try:
        with sole_server(settings):
            pass
    except ConflictError:
        raise ConflictError(
            f"An older nearplane is serving {settings.data}, and this one would change the "
            "format under it. Stop that one first."
        ) from None


@contextmanager
def _explained() -> Iterator[None]:
    """A damaged file, or a user who may not make tables. Waiting would mend neither."""
    try:
        yield
    except DBAPIError as error:
        if outage_of(error):
            raise
        cause = str(error.orig).partition("\n")[0]
        raise ConflictError(f"The database cannot be opened: {cause}") from error
