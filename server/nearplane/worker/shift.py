"""Joins the workers, and starts a thread for each chore."""

import logging
import os
from functools import partial
from pathlib import Path

from nearplane import memory
from nearplane.background import Chore, keep_doing, outlast_outages
from nearplane.console.removal import delete_discarded_files
from nearplane.exchange.pending import resume_imports
from nearplane.portable.jobs import describe_pictures_to_score
from nearplane.settings import Settings
from nearplane.sources.watching import BucketWatcher, FolderWatcher
from nearplane.storage.cache import trim_cache
from nearplane.store import Store, database_url, open_store
from nearplane.storyboards.jobs import build_next_storyboard
from nearplane.webhooks.sending import Courier
from nearplane.worker import chores, crew, seed_chores
from nearplane.worker.importing import help_with_imports
from nearplane.worker.jobs import JobRunner
from nearplane.worker.upkeep import Upkeep
from nearplane.worker.workshop import Workshop

_log = logging.getLogger(__name__)


def begin_shift(settings: Settings, seat: Path) -> Chore:
    """Returns what hands this worker's claims back."""
    worker_id = crew.new_worker_id()
    store = outlast_outages(partial(_join, _named(settings, worker_id), seat, worker_id))
    crew.fence(store, worker_id, _stop)
    heartbeat = crew.Heartbeat(store, worker_id)
    keep_doing(heartbeat, heartbeat.every_s)
    workshop = Workshop(store, worker_id)
    outlast_outages(workshop.claims.share_duties)

    def by_one_worker(chore: Chore) -> Chore:
        return lambda: chore() if workshop.claims.keeps_house else None

    for chore, every_s in (
        (workshop.claims.share_duties, 0.25),
        (chores.Retraining(workshop), 0.05),
        (Upkeep(workshop), 0.5),
        (partial(chores.describe_example_pictures, workshop), 0.1),
        (partial(seed_chores.reseed_waiting_task, workshop), 0.1),
        (seed_chores.SeedLearning(workshop), 1),
        (partial(build_next_storyboard, workshop), 0.5),
        (partial(help_with_imports, workshop), 0.5),
        (partial(chores.load_backbones, workshop), 60),
        (chores.VectorCheck(workshop), 1),
        (partial(trim_cache, store), 60),
        (memory.give_back, memory.EVERY_S),
        (by_one_worker(FolderWatcher(store)), 0.5),
        (by_one_worker(BucketWatcher(store)), 0.5),
        (by_one_worker(partial(describe_pictures_to_score, workshop)), 0.1),
        (by_one_worker(Courier(store)), 0.5),
        (by_one_worker(partial(delete_discarded_files, store)), 0.5),
        (by_one_worker(partial(resume_imports, store)), 5),
        (by_one_worker(partial(chores.sweep_files, workshop)), 60),
    ):
        keep_doing(chore, every_s)
    keep_doing(JobRunner(workshop), 0.2)
    return partial(crew.retire, store, worker_id, crashed=False)


def _named(settings: Settings, worker_id: str) -> Settings:
    """On PostgreSQL its connections carry its id, so that others can end them."""
    if settings.is_on_sqlite:
        return settings
    url = database_url(settings).update_query_dict({"application_name": worker_id})
    return settings.model_copy(update={"database_url": url.render_as_string(hide_password=False)})


def _join(settings: Settings, seat: Path, worker_id: str) -> Store:
    store = open_store(settings)
    if seat.exists() and (last := seat.read_text()) != worker_id:
        crew.retire(store, last, crashed=True)
    seat.write_text(worker_id)
    crew.enrol(store, worker_id)
    return store


def _stop() -> None:
    _log.warning("This worker's work has been taken over, so it stops.")
    os._exit(1)
