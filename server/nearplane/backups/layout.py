"""What a backup folder holds, besides the pictures, uploads and vectors."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import batched
from pathlib import Path

from sqlalchemy import URL, BigInteger, Column, MetaData, String, Table

from nearplane.database import Database
from nearplane.store import migrate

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


def each_at_once[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """Small files wait mostly for the disk or the network."""
    with ThreadPoolExecutor(_THREADS) as threads:
        for some in batched(items, 1000, strict=False):
            yield from threads.map(work, some)
