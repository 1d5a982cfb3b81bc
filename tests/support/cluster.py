"""Several machines on this one: each process has a data folder of its own."""

import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

import psutil

from tests.support.postgres import Postgres, find_programs
from tests.support.s3 import S3
from tests.support.server import NEARPLANE, Server, kill_with_children, wait_for


class Worker:
    """A running `nearplane worker`."""

    def __init__(self, data, env):
        self.data, self.env = Path(data), env
        self._log = self.data.with_name(f"{self.data.name}.log")

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    def start(self):
        with self._log.open("a") as log:
            self.process = subprocess.Popen(
                [*NEARPLANE, "worker", "--data", self.data],
                stdout=log,
                stderr=subprocess.STDOUT,
                env=os.environ | self.env,
            )

    def child(self):
        """The process that does the work."""
        return wait_for(lambda: psutil.Process(self.process.pid).children(), "the worker")[0]

    def kill(self):
        """As when its machine loses power: the child gets no chance to say goodbye."""
        kill_with_children(self.process)


class Cluster(ExitStack):
    """PostgreSQL, S3, API processes without workers, and workers."""

    def __init__(self, folder, *, servers=2, workers=2, env=None):
        super().__init__()
        self.folder, self.env = Path(folder), env or {}
        self._counts = (servers, workers)
        self.workers = []

    def __enter__(self):
        with ExitStack() as unless_started:
            unless_started.callback(self.close)
            self.postgres = self.enter_context(Postgres(find_programs()))
            self.s3 = self.enter_context(S3(self.folder / "s3"))
            self.env |= {"NEARPLANE_DATABASE_URL": self.postgres.url, **self.s3.env()}
            for _ in range(self._counts[1]):
                self.add_worker()
            self.servers = [
                self.enter_context(Server(self.folder / f"api-{n}", "--no-worker", env=self.env))
                for n in range(self._counts[0])
            ]
            unless_started.pop_all()
        return self

    def add_worker(self, **env):
        worker = Worker(self.folder / f"worker-{len(self.workers)}", self.env | env)
        self.workers.append(self.enter_context(worker))
        return worker
