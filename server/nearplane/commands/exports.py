"""`nearplane export` and `nearplane snapshot`, with or without a running server."""

import sys
from pathlib import Path

from nearplane.commands import targets
from nearplane.commands.progress import plain_console
from nearplane.commands.remarks import show_remarks
from nearplane.errors import InvalidInputError
from nearplane.exchange.exporting import is_zip, start_export
from nearplane.exchange.schemas import ExportOptions, NewSnapshot
from nearplane.exchange.snapshots import take_snapshot
from nearplane.memory import collect_seldom
from nearplane.settings import Settings
from nearplane.store import Store, open_existing_store
from nearplane.whole_files import written_whole


def export(
    settings: Settings, project_name: str | None, options: ExportOptions, out: Path | None
) -> None:
    if out is None and is_zip(options) and sys.stdout.isatty():
        raise InvalidInputError("This export is a zip. Name a file for it with --out.")
    collect_seldom()
    store = open_existing_store(settings)
    started = start_export(store, _project_id(store, project_name), options)
    if out is None:
        sys.stdout.buffer.writelines(started.chunks)
    else:
        with written_whole(out) as file:
            file.writelines(started.chunks)
    show_remarks(plain_console(stderr=True), "Note", started.losses.listed())


def snapshot(settings: Settings, project_name: str | None, name: str) -> None:
    store = open_existing_store(settings)
    taken = take_snapshot(store, _project_id(store, project_name), NewSnapshot(name=name).name)
    print(f"The snapshot {taken.name!r} has {taken.frames:,} frames and {taken.answers:,} answers.")


def _project_id(store: Store, name: str | None) -> int:
    with store.database.read() as session:
        return targets.existing_project(session, name).id
