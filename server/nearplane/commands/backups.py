"""`nearplane backup` and `nearplane restore`."""

from pathlib import Path

from filelock import FileLock

from nearplane.backups import restoring, saving
from nearplane.backups.layout import DATABASE
from nearplane.errors import NotFoundError
from nearplane.settings import Settings
from nearplane.store import open_existing_store, open_store, sole_server


def back_up(settings: Settings, folder: Path) -> None:
    store = open_existing_store(settings)
    with FileLock(settings.data / "backup.lock"):
        count = saving.back_up(store, folder.expanduser().resolve())
    print(f"Backed up the database and {count:,} files to {folder}")


def restore(settings: Settings, folder: Path) -> None:
    if not (folder / DATABASE).is_file():
        raise NotFoundError(f"{folder} is not a finished backup: it has no {DATABASE}")
    with sole_server(settings):
        count = restoring.restore(open_store(settings), folder)
    print(f"Restored the database and {count:,} files")
