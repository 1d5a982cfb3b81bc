"""The API process's view of each project, kept loaded so that no request waits for a file."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import numpy as np
from fastapi import Depends, Request
from sqlalchemy import select
from sqlalchemy.orm import Session
from threadpoolctl import threadpool_limits

from nearplane.accounts.access import project_for
from nearplane.accounts.tables import User
from nearplane.active.selection import warm_up
from nearplane.active.stock import Stock
from nearplane.background import report
from nearplane.errors import NotFoundError
from nearplane.labeling.availability import Availability
from nearplane.labeling.ledger import Ledger
from nearplane.labeling.picking import pick_new_frames
from nearplane.learning.published import Published
from nearplane.projects.service import stored_project
from nearplane.projects.tables import Project
from nearplane.store import Store

_REFRESH_S = 0.1
_REHEARSED_PICKS = 5
_OBJECTS_A_COLLECTION = 10_000
_PROJECTS = select(Project)


class LiveProject:
    def __init__(self, store: Store) -> None:
        self.lock = threading.Lock()
        self.published = Published(store)
        self.ledger = Ledger()
        self.stock = Stock()
        self.last_asked: frozenset[int] = frozenset()  # The labels of the latest batch.
        self.rng = np.random.default_rng()

    def catch_up(self, session: Session, project: Project) -> None:
        self.published.catch_up(session, project)
        self.ledger.catch_up(session, project)

    def rehearse(self, session: Session, project: Project) -> None:
        """Picks the next few frames and leases none, which leaves them in stock."""
        if self.last_asked:
            frames = Availability(session, project, self.ledger, [], self.last_asked)
            pick_new_frames(self.published, self.stock, frames, _REHEARSED_PICKS, self.rng)


class LiveProjects:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._projects: dict[int, LiveProject] = {}

    @contextmanager
    def hold(self, project_id: int, user: User) -> Iterator[LiveProject]:
        """The project, up to date and locked. Open transactions inside this, never around it."""
        with self._store.database.read() as session:
            project = project_for(session, user, project_id)
        live = self._live(project_id)
        with live.lock:
            if not live.published.is_current(project):
                self._refresh(live, project_id)
            yield live

    @contextmanager
    def leasing(
        self, project_id: int, user: User
    ) -> Iterator[tuple[Session, Project, LiveProject]]:
        """A transaction to lease in: the project is locked, and its copy is held and caught up."""
        if live := self._projects.get(project_id):
            with live.lock, self._store.database.write() as session:
                project = project_for(session, user, project_id, lock=True)
                if live.published.is_current(project):
                    live.catch_up(session, project)
                    yield session, project, live
                    return
        # Something is to be loaded first, which no answer should wait for.
        with self.hold(project_id, user) as live, self._store.database.write() as session:
            project = project_for(session, user, project_id, lock=True)
            live.catch_up(session, project)
            yield session, project, live

    def caught_up(self, project_id: int, user: User) -> LiveProject:
        """The project with its newest verdicts, for slow readers, who take its lock in turns."""
        with self.hold(project_id, user) as live, self._store.database.read() as session:
            live.catch_up(session, stored_project(session, project_id))
            return live

    def keep_fresh(self, stopping: threading.Event) -> None:
        """Loads what the worker publishes, ahead of the requests that need it."""
        _tune_process()
        while not stopping.is_set():
            try:
                loaded = set(self._projects)
                with self._store.database.read() as session:
                    projects = session.scalars(_PROJECTS).all()
                for removed in loaded - {project.id for project in projects}:
                    del self._projects[removed]
                for project in projects:
                    live = self._live(project.id)
                    if not live.published.is_current(project):
                        with live.lock:
                            self._refresh(live, project.id)
            except NotFoundError:
                pass  # A project was removed just now.
            except Exception as error:
                report(error, "Loading a project's index or model")
                stopping.wait(5)
            stopping.wait(_REFRESH_S)

    def _live(self, project_id: int) -> LiveProject:
        known = self._projects.get(project_id)
        return known or self._projects.setdefault(project_id, LiveProject(self._store))

    def _refresh(self, live: LiveProject, project_id: int) -> None:
        # A new snapshot: one from before the lock could be older than what is loaded.
        with self._store.database.read() as session:
            live.catch_up(session, project := stored_project(session, project_id))
            if live.published.pool:
                warm_up(live.published.pool)
                live.rehearse(session, project)


def _tune_process() -> None:
    threadpool_limits(1, "blas")  # The products are small, and its idle threads would spin.
    # A full collection would stop every request while it walks through the loaded libraries.
    gc.freeze()
    gc.set_threshold(_OBJECTS_A_COLLECTION)


async def _live_projects(request: Request) -> LiveProjects:
    projects: LiveProjects = request.app.state.live_projects
    return projects


LiveProjectsDep = Annotated[LiveProjects, Depends(_live_projects)]
