"""An import's first stages, run in the test's own process."""

from nearplane.media import reading
from nearplane.sources import downloads


def download_some(store, job):
    with store.database.read() as session:
        sources = session.scalars(downloads.next_remote(job)).all()
    return bool(sources) and downloads.download(store, job, sources)


def read_some(store, job):
    with store.database.read() as session:
        sources = reading.next_together(session.scalars(reading.next_pending(job)).all())
    if sources:
        reading.read(store, job, sources, lambda: None)
    return bool(sources)
