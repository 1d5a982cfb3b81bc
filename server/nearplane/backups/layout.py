"""What a backup folder holds, besides the pictures, uploads and vectors."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TypeVar

from sqlalchemy import URL, BigInteger, Column, MetaData, String, Table

from nearplane.database import Database
from nearplane.store import migrate

Item = TypeVar("Item")
Result = TypeVar("Result")

DATABASE = "backup.sqlite"  # It is put in place last, so a backup that has it is whole.
FILES = Table("backup_files", MetaData(), Column("key", String), Column("size", BigInteger))
_THREADS = 8


@contextmanager
def scratch_database(file: Path) -> Iterator[Database]:
    """At today's schema. Afterwards all of it is in the one file."""
    database = Database(URL.create("sqlite", database=str(file)))
    try:
        migrate(database)
        yield database
    finally:
        database.engine.dispose()


def each_at_once(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Small files wait mostly for the disk or the network."""
    remaining = iter(items)
    with ThreadPoolExecutor(_THREADS) as threads:
        while some := list(islice(remaining, 1000)):
            yield from threads.map(work, some)
