"""Runs an import's steps in this process, up to where the backbone would take over."""

from dataclasses import replace

from sqlalchemy import select

from nearplane.media.credits import Credit
from nearplane.media.scanning import scan
from nearplane.media.tables import Frame, ImportJob, Source
from nearplane.projects.schemas import NewProject
from nearplane.projects.service import create_project
from nearplane.settings import Settings
from nearplane.sources.listing import list_feeds
from tests.support.importing import download_some, read_some


class Pool:
    def __init__(self, store, name):
        self.store = store
        self.configure()
        with store.database.write() as session:
            self.id = create_project(
                session, self.store.settings, NewProject(name=name, unit="frame")
            ).id

    def configure(self, **settings):
        self.store = replace(
            self.store, settings=Settings(data=self.store.settings.data, **settings)
        )

    def start(self, accept, *arguments, **options):
        with self.store.database.write() as session:
            return accept(session, self.id, *arguments, **options)

    def run(self, accept, *arguments):
        return self.finish(self.start(accept, *arguments))

    def finish(self, job):
        list_feeds(self.store, job)
        scan(self.store, job)
        while download_some(self.store, job) | read_some(self.store, job):
            pass
        with self.store.database.write() as session:
            (job := session.get_one(ImportJob, job.id)).state = "done"
        return job

    def rows(self, table, **where):
        with self.store.database.read() as session:
            return session.scalars(select(table).filter_by(project_id=self.id, **where)).all()

    def names(self):
        return sorted(frame.name for frame in self.rows(Frame))

    def failures(self):
        return {source.name: source.error for source in self.rows(Source, state="failed")}

    def credits(self):
        frames = self.rows(Frame)
        found = {
            source.id: source.credit and Credit(**source.credit) for source in self.rows(Source)
        }
        return {frame.name: found[frame.source_id] for frame in frames}
