"""Opens a project's generations and segments, from whichever machine wrote them."""

import zipfile
from collections.abc import Callable
from pathlib import Path

from sqlalchemy import select, union_all
from sqlalchemy.orm import Session

from nearplane.active.pool import Pool
from nearplane.active.segment import Segment
from nearplane.learning.tables import Generation, SegmentFile
from nearplane.outages import OutageError
from nearplane.storage.files import remove
from nearplane.store import Store

_DAMAGE = (FileNotFoundError, EOFError, ValueError, KeyError, zipfile.BadZipFile)


class DamagedVectorsError(OutageError):
    def __init__(self) -> None:
        super().__init__("A file of the project's index is damaged. The worker is rebuilding it.")


def load_pool(store: Store, generation: Generation) -> Pool:
    return _load(store, store.vectors / generation.folder, store.storage.fetch_folder, Pool.load)


def load_segment(store: Store, row: SegmentFile) -> Segment:
    return _load(store, store.vectors / row.file, store.storage.fetch, Segment.load)


def segments_after(session: Session, project_id: int, segment_id: int) -> list[SegmentFile]:
    later = select(SegmentFile).filter_by(project_id=project_id).where(SegmentFile.id > segment_id)
    return list(session.scalars(later.order_by(SegmentFile.id)))


def names_in_use(session: Session) -> set[str]:
    return set(session.scalars(union_all(select(Generation.folder), select(SegmentFile.file))))


def _load[Loaded](
    store: Store, path: Path, fetch: Callable[[Path], Path], load: Callable[[Path], Loaded]
) -> Loaded:
    # With S3 the damage may be in this machine's copy alone.
    for _ in range(2 if store.storage.is_remote else 1):
        fetch(path)
        try:
            return load(path)
        except _DAMAGE:
            if store.storage.is_remote:
                remove(path)
    raise DamagedVectorsError
