"""`nearplane backup` and `nearplane restore`."""

import sys
from pathlib import Path

from filelock import FileLock

from nearplane.backups import restoring, saving
from nearplane.backups.layout import DATABASE
from nearplane.errors import NotFoundError
from nearplane.named_paths import is_there
from nearplane.settings import Settings
from nearplane.store import open_existing_store, open_store, sole_server


def back_up(settings: Settings, folder: Path) -> None:
    store = open_existing_store(settings)
    with FileLock(settings.data / "backup.lock"):
        saved = saving.back_up(store, folder.expanduser().resolve())
    print(f"Backed up the database and {saved.files:,} files to {folder}")
    for keys, outcome in ((saved.rescued, "keeps its earlier copies"), (saved.lost, "lacks them")):
        if keys:
            print(
                f"Files that are missing or cut off in {store.storage.name}: {len(keys):,}, "
                f"such as {keys[0]}. The backup {outcome}.",
                file=sys.stderr,
            )


def restore(settings: Settings, folder: Path) -> None:
    if not is_there(folder / DATABASE):
        raise NotFoundError(f"{folder} is not a finished backup: it has no {DATABASE}")
    with sole_server(settings):
        count = restoring.restore(open_store(settings, as_sole_server=True), folder)
    print(f"Restored the database and {count:,} files")
