"""Backs up a running installation: the database as of one moment, and the files."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import select

from nearplane.backups.layout import DATABASE, FILES, each_at_once, scratch_database
from nearplane.backups.rows import copy_rows
from nearplane.errors import ConflictError
from nearplane.media.discovery import IGNORE_MARKER
from nearplane.storage.files import Stored, files_in, flush_to_disk, remove
from nearplane.storage.pairing import MARK_KEY
from nearplane.storage.tables import Installation
from nearplane.store import FOLDERS, Store
from nearplane.whole_files import written_whole

_DRAFT = "draft-"


def back_up(store: Store, folder: Path) -> int:
    """Returns how many files it has. An earlier backup there stands until this one is whole."""
    _claim(store, folder)
    with TemporaryDirectory(dir=folder, prefix=_DRAFT) as scratch:
        with scratch_database(draft := Path(scratch, DATABASE)) as copy, copy.write() as target:
            with store.database.read() as source:
                source.scalar(select(Installation))  # The first read fixes the moment.
                # These go first, since a refit soon sweeps away what it replaces.
                sizes = dict(_copy_files(store, "vectors", folder))
                copy_rows(source.connection(), target.connection())
            for name in ("pictures", "uploads"):
                sizes.update(_copy_files(store, name, folder))
            FILES.create(target.connection())
            if rows := [{"key": key, "size": size} for key, size in sizes.items()]:
                target.execute(FILES.insert(), rows)
        flush_to_disk(draft)
        draft.replace(folder / DATABASE)
    for file in (file for name in FOLDERS for file in files_in(folder / name)):
        if file.relative_to(folder).as_posix() not in sizes:
            remove(file)
    return len(sizes)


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


def _copy_files(store: Store, name: str, folder: Path) -> Iterator[tuple[str, int]]:
    files = (each for each in store.storage.listing(name) if "/." not in each.key)
    return filter(None, each_at_once(partial(_copy_file, store, folder), files))


def _copy_file(store: Store, folder: Path, stored: Stored) -> tuple[str, int] | None:
    target = folder / stored.key
    if not (target.is_file() and target.stat().st_size == stored.size):
        try:
            with written_whole(target) as file:
                file.writelines(store.storage.chunks(stored.key))
        except FileNotFoundError:  # It was removed just now.
            return None
    return stored.key, target.stat().st_size
