"""Backs up a running installation: the database as of one moment, and the files."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from nearplane.backups.layout import DATABASE, FILES, each_at_once, scratch_database
from nearplane.backups.rows import copy_rows
from nearplane.errors import ConflictError
from nearplane.media.discovery import IGNORE_MARKER
from nearplane.media.originals import is_copy
from nearplane.media.pictures import picture_key
from nearplane.media.tables import Frame, Source
from nearplane.storage.files import Stored, files_in, flush_to_disk, remove
from nearplane.storage.pairing import MARK_KEY
from nearplane.storage.tables import Installation
from nearplane.store import FOLDERS, Store
from nearplane.whole_files import written_whole

_DRAFT = "draft-"


class Saved(NamedTuple):
    files: int
    rescued: list[str]  # The storage has lost these, and the earlier backup's copies stay.
    lost: list[str]  # Neither has these.


def back_up(store: Store, folder: Path) -> Saved:
    """An earlier backup there stands until this one is whole."""
    _claim(store, folder)
    with TemporaryDirectory(dir=folder, prefix=_DRAFT) as scratch:
        with scratch_database(draft := Path(scratch, DATABASE)) as copy, copy.write() as target:
            with store.database.read() as source:
                source.scalar(select(Installation))  # The first read fixes the moment.
                # These go first, since a refit soon sweeps away what it replaces.
                found = dict(_copy_files(store, "vectors", folder))
                copy_rows(source.connection(), target.connection())
            for name in ("pictures", "uploads"):
                found.update(_copy_files(store, name, folder))
            gone = [key for key in _named_files(target) if key not in found]
            kept = [*found, *(key for key in gone if (folder / key).is_file())]
            sizes = {key: (folder / key).stat().st_size for key in kept}
            FILES.create(target.connection())
            if rows := [{"key": key, "size": size} for key, size in sizes.items()]:
                target.execute(FILES.insert(), rows)
        flush_to_disk(draft)
        draft.replace(folder / DATABASE)
    for file in (file for name in FOLDERS for file in files_in(folder / name)):
        if file.relative_to(folder).as_posix() not in sizes:
            remove(file)
    faulty = {*gone, *(key for key, is_whole in found.items() if not is_whole)}
    if gone:  # Those of a frame that was removed meanwhile are no loss.
        with store.database.read() as session:
            faulty -= set(gone).difference(_named_files(session))
    return Saved(len(sizes), sorted(faulty & sizes.keys()), sorted(faulty - sizes.keys()))


def _named_files(session: Session) -> Iterator[str]:
    """The pictures and uploads that the rows need. Unlike vectors, they cannot be made again."""
    places = select(Frame.source_id, Frame.index_in_source).execution_options(yield_per=5000)
    yield from (f"pictures/{picture_key(*place)}" for place in session.execute(places))
    paths = select(Source.path).where(
        Source.claimed_name.is_not(None) | (Source.state == "pending")
    )
    yield from map(os.fsdecode, filter(is_copy, session.scalars(paths)))


def _claim(store: Store, folder: Path) -> None:
    """The mark also keeps `serve` from taking the folder for a data folder."""
    with store.database.read() as session:
        mark = f"backup of {session.scalars(select(Installation.mark)).one()}"
    if any(folder.is_relative_to(store.settings.data / name) for name in FOLDERS):
        raise ConflictError(f"{folder} is among the files that are to be backed up")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not any(path.name != "lost+found" for path in folder.iterdir()):
        folder.chmod(0o700)
        (folder / MARK_KEY).write_text(mark)
    if not (folder / MARK_KEY).is_file() or (folder / MARK_KEY).read_text() != mark:
        raise ConflictError(f"{folder} is not empty, and is not a backup of this installation")
    (folder / IGNORE_MARKER).touch()
    for left in folder.glob(f"{_DRAFT}*"):
        remove(left)


def _copy_files(store: Store, name: str, folder: Path) -> Iterator[tuple[str, bool]]:
    files = (each for each in store.storage.listing(name) if "/." not in each.key)
    return filter(None, each_at_once(partial(_copy_file, store, folder), files))


def _copy_file(store: Store, folder: Path, stored: Stored) -> tuple[str, bool] | None:
    """With False if the storage has only the start of the earlier copy, which then stays."""
    target = folder / stored.key
    earlier_size = target.stat().st_size if target.is_file() else -1
    try:
        if stored.size < earlier_size and _begins_with(target, store.storage.chunks(stored.key)):
            return stored.key, False
        if stored.size != earlier_size:
            with written_whole(target) as file:
                file.writelines(store.storage.chunks(stored.key))
    except FileNotFoundError:  # It was removed just now.
        return None
    return stored.key, True


def _begins_with(path: Path, chunks: Iterator[bytes]) -> bool:
    with path.open("rb") as file:
        return all(file.read(len(chunk)) == bytes(chunk) for chunk in chunks)
