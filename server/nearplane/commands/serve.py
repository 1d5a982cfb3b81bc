"""`nearplane serve`: the site, the API and a worker, on one data folder."""

import socket
import threading
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from types import FrameType

import uvicorn

from nearplane import memory
from nearplane.accounts.service import issue_setup_secret
from nearplane.background import keep_doing
from nearplane.commands import targets
from nearplane.commands.progress import ImportWatcher, plain_console
from nearplane.commands.sources import Sources, start_imports
from nearplane.errors import UnavailableError
from nearplane.media.discovery import readable_name
from nearplane.media.sample import SAMPLE_LABELS, write_sample
from nearplane.monitoring.logs import start_logging
from nearplane.projects.schemas import NewProject
from nearplane.projects.tables import Unit
from nearplane.settings import Settings
from nearplane.storage.cache import trim_cache
from nearplane.store import Store, open_store, sole_server
from nearplane.web.app import create_app
from nearplane.web.protocol import LimitedHttp
from nearplane.worker.supervisor import supervised_worker


@dataclass(frozen=True)
class Served:
    """What the command line says about the project."""

    sources: Sources
    sample: bool
    project: str | None
    labels: Sequence[str]
    unit: Unit | None


class _Server(uvicorn.Server):
    def __init__(self, store: Store) -> None:
        app = create_app(store)
        self.stopping: threading.Event = app.state.stopping
        super().__init__(
            uvicorn.Config(
                app,
                http=LimitedHttp,
                log_config=None,
                proxy_headers=False,  # The app reads them, from the proxies that the settings name.
                access_log=False,
                timeout_keep_alive=75,  # A client that thinks between calls keeps its connection.
                timeout_graceful_shutdown=5,
            )
        )

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self.stopping.set()  # Ends the event streams, which uvicorn would wait for.
        super().handle_exit(sig, frame)


def run(settings: Settings, served: Served, *, with_worker: bool) -> None:
    start_logging(settings, "api")
    paths = served.sources.paths
    folders = [*settings.import_folders, *(path for path in paths if path.is_dir())]
    with sole_server(settings), _listen(settings) as listener:
        settings = settings.model_copy(update={"import_folders": folders})
        store = open_store(settings, as_sole_server=True)
        job_ids = _import_served(store, served)
        with store.database.write() as session:
            setup_secret = issue_setup_secret(session)
        server, console = _Server(store), plain_console()
        address = _address(settings.host, listener.getsockname()[1])
        console.print(f"nearplane is at {address} and keeps its data in {settings.data}")
        if setup_secret:
            site = (settings.public_url or address).rstrip("/")
            console.print(
                f"Open this one-time link to make the admin: {site}/setup#token={setup_secret}"
            )
        watcher = ImportWatcher(store, console, job_ids)
        watching = threading.Thread(target=watcher.follow_all, args=(server.stopping,))
        with supervised_worker(store.settings) if with_worker else nullcontext():
            watching.start()
            keep_doing(partial(trim_cache, store), 60)
            keep_doing(memory.give_back, memory.EVERY_S)
            try:
                server.run([listener])
            finally:
                server.stopping.set()
                watching.join()


def _import_served(store: Store, served: Served) -> list[int]:
    labels, paths = list(served.labels), list(served.sources.places)
    if served.sample:
        write_sample(sample := store.settings.data / "sample")
        paths.append(sample)
        served.sources.paths.append(sample)
        labels = labels or (list(SAMPLE_LABELS) if served.unit == "frame" else [])
    if not paths and not served.project:
        return []
    with store.database.write() as session:
        wanted = NewProject.model_validate(
            {"name": served.project or targets.name_after(session, paths[0]), "labels": labels}
            | served.sources.project_fields
            | ({"unit": served.unit} if served.unit else {})
        )
        project = targets.open_project(session, store.settings, wanted)
        if not paths:
            return []
        if not served.project:
            project.served_path = readable_name(str(paths[0]))
    return start_imports(store, project.id, served.sources)


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except OSError as error:
        raise UnavailableError(
            f"Cannot listen on {settings.host} port {settings.port}: {error.strerror}. "
            "Choose another --port or --host."
        ) from None


def _address(host: str, port: int) -> str:
    shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{shown}]:{port}" if ":" in shown else f"http://{shown}:{port}"
