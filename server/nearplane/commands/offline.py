"""`nearplane import` for media, with or without a running server."""

from nearplane.commands import targets
from nearplane.commands.progress import ImportWatcher, plain_console
from nearplane.commands.sources import Sources, report_outcome, start_imports
from nearplane.projects.schemas import NewProject
from nearplane.settings import Settings
from nearplane.store import open_store
from nearplane.worker.supervisor import supervised_worker


def import_media(settings: Settings, sources: Sources, project_name: str | None) -> bool:
    """Waits until the frames can be served. False if the job, or every file in it, failed."""
    store = open_store(settings)
    with store.database.write() as session:
        if project_name:
            wanted = NewProject(name=project_name, **sources.project_fields)
            project = targets.open_project(session, settings, wanted)
        else:
            project = targets.existing_project(session, None)
    job_ids = start_imports(store, project.id, sources)
    # Beside a server, this worker only waits for the lock, and the server's does the job.
    with supervised_worker(settings):
        ended = ImportWatcher(store, plain_console(), job_ids).wait()
    return report_outcome(store, project.id, ended)
