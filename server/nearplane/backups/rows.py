"""Copies all rows between two databases of the same schema, of either kind."""

from sqlalchemy import Connection, Table, column, delete, func, select, table
from sqlalchemy.dialects.postgresql import REGCLASS

from nearplane.all_tables import all_tables

_LEFT_BEHIND = {"installation", "workers", "claims", "attempt_counts", "kept_replies"}
_TOGETHER = 500
_SQLITE_COUNTERS = table("sqlite_sequence", column("name"), column("seq"))


def copy_rows(source: Connection, target: Connection) -> None:
    """Replaces the target's rows, in its open transaction."""
    tables = [each for each in all_tables().sorted_tables if each.name not in _LEFT_BEHIND]
    for each in reversed(tables):
        target.execute(delete(each))
    for each in tables:
        rows = select(each).order_by(*each.primary_key).execution_options(yield_per=_TOGETHER)
        for chunk in source.execute(rows).mappings().partitions():
            target.execute(each.insert(), [dict(row) for row in chunk])
        if each.autoincrement_column is not None and (last := _last_id(source, each)):
            _count_on_from(target, each, last)


def _last_id(connection: Connection, counted: Table) -> int:
    """A removed row's id must stay used, since files and clients may still name it."""
    if connection.dialect.name == "sqlite":
        given = select(_SQLITE_COUNTERS.c.seq).filter_by(name=counted.name)
    else:
        sequence = func.pg_get_serial_sequence(counted.name, "id")
        given = select(func.pg_sequence_last_value(sequence.cast(REGCLASS)))
    highest = select(func.max(counted.c.id))
    return max(connection.scalar(given) or 0, connection.scalar(highest) or 0)


def _count_on_from(connection: Connection, counted: Table, last: int) -> None:
    if connection.dialect.name == "sqlite":
        connection.execute(_SQLITE_COUNTERS.delete().filter_by(name=counted.name))
        connection.execute(_SQLITE_COUNTERS.insert().values(name=counted.name, seq=last))
    else:
        sequence = func.pg_get_serial_sequence(counted.name, "id")
        connection.execute(select(func.setval(sequence.cast(REGCLASS), last)))
