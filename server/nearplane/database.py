"""Connections and transactions, on SQLite or PostgreSQL."""

import fcntl
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any, ClassVar

from sqlalchemy import (
    JSON,
    URL,
    BigInteger,
    ColumnElement,
    Connection,
    Double,
    ForeignKey,
    MetaData,
    Select,
    String,
    TypeDecorator,
    bindparam,
    create_engine,
    event,
    literal,
    select,
)
from sqlalchemy.orm import DeclarativeBase, Session, mapped_column

Key = Annotated[int, mapped_column(primary_key=True)]
Counter = Annotated[int, mapped_column(BigInteger, default=0)]
Now = Annotated[float, mapped_column(default=time.time)]  # All times are Unix seconds.
ProjectKey = Annotated[int, mapped_column(ForeignKey("projects.id"))]

_SQLITE_PRAGMAS = (
    "busy_timeout=60000",
    "journal_mode=WAL",
    "journal_size_limit=32000000",  # Or the log stays as large as the largest transaction.
    "synchronous=FULL",
    "foreign_keys=ON",
)


class Table(DeclarativeBase):
    # Alembic can only change constraints that have names.
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        float: Double,
        list[int]: JSON,
        list[str]: JSON,
        dict[str, Any]: JSON(none_as_null=True),
        list[dict[str, Any]]: JSON(none_as_null=True),
    }


class Lopsided(TypeDecorator[str]):
    """Text of which nearly all rows have one value. Queries spell out the one that they seek.

    Were it a parameter, PostgreSQL would soon keep one plan for all values, and read the whole
    table to find the rare ones.
    """

    impl = String
    cache_ok = True

    class Comparator(TypeDecorator.Comparator[str]):
        def operate(self, op: Any, *others: Any, **options: Any) -> ColumnElement[Any]:
            spelt = (literal(it, literal_execute=True) if type(it) is str else it for it in others)
            return super().operate(op, *spelt, **options)

    comparator_factory = Comparator


def fetch[Stored: Table](
    session: Session, table: type[Stored], *key: int, lock: bool = False
) -> Stored | None:
    """The row with this primary key. `Session.get` takes twice as long, to build its statement."""
    arguments = {f"key_{place}": value for place, value in enumerate(key)}
    row: Stored | None = session.scalar(_by_key(table, lock), arguments)
    return row


@cache
def _by_key(table: type[Table], lock: bool) -> Select[Any]:
    columns = enumerate(table.__table__.primary_key)
    query = select(table).where(*(column == bindparam(f"key_{place}") for place, column in columns))
    return query.with_for_update() if lock else query


class Database:
    """Hands out transactions. A request or a job opens one; services never commit."""

    def __init__(self, url: URL) -> None:
        # A connection beyond the pool's size is opened anew for each transaction.
        self.engine = create_engine(
            url, pool_size=24, max_overflow=32, pool_use_lifo=True, hide_parameters=True
        )
        self._write_turn: AbstractContextManager[Any] = nullcontext()
        if url.get_backend_name() == "sqlite":
            event.listen(self.engine, "connect", _configure_sqlite)
            event.listen(
                self.engine, "begin", partial(_begin_sqlite, Path(url.database or "").parent)
            )
            # SQLite makes a second writer poll and sleep; a lock wakes it the moment it may go.
            self._write_turn = threading.Lock()
            self._reader = self.engine
            self._glancer = self.engine.execution_options(glances=True)
        else:
            self._reader = self.engine.execution_options(isolation_level="REPEATABLE READ")
            self._glancer = self.engine.execution_options(isolation_level="AUTOCOMMIT")
        self._writer = self.engine.execution_options(writes=True)

    def glance(self) -> Session:
        """For a single query, which needs no transaction around it."""
        return Session(self._glancer)

    @contextmanager
    def read(self) -> Iterator[Session]:
        """A consistent snapshot, which blocks nobody."""
        with Session(self._reader, expire_on_commit=False) as session:
            yield session
            # Nothing is written, but a rollback would make psycopg drop its prepared statements.
            session.expunge_all()
            session.commit()

    @contextmanager
    def write(self) -> Iterator[Session]:
        """A transaction that is on disk when the block ends."""
        with (
            self._write_turn,
            Session(self._writer, expire_on_commit=False) as session,
            session.begin(),
        ):
            yield session


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # _begin_sqlite begins transactions, not the driver.
    for pragma in _SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(folder: Path, connection: Connection) -> None:
    options = connection.get_execution_options()
    if not options.get("writes"):
        if not options.get("glances"):
            connection.exec_driver_sql("BEGIN")
        return
    # Another process polls for SQLite's lock, and would never find it free while a team answers.
    # So whoever waits holds a lock on the folder, and nobody can get ahead of them.
    queue = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(queue, fcntl.LOCK_EX)
        # A transaction that reads and then writes fails at once if another wrote in between,
        # so writers take the lock first.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    finally:
        os.close(queue)
