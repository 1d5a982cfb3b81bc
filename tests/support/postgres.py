"""A PostgreSQL server of the tests' own, reachable only through its socket file."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest


def find_programs():
    """The folder that holds `initdb`, or None."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=""
    )
    return Path(found).resolve().parent if found else None


class Postgres:
    def __init__(self, programs):
        self._programs = programs
        self._owner = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.

    def __enter__(self):
        self._folder = tempfile.mkdtemp()
        if self._owner:
            shutil.chown(self._folder, self._owner)
        self.url = f"postgresql+psycopg://nearplane@/postgres?host={self._folder}"
        self._run("initdb", "--username=nearplane", "--auth=trust", "--encoding=UTF8", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-c listen_addresses='' -c unix_socket_directories={self._folder}"
        self._run("pg_ctl", "start", "--wait", "--log", "log", "--options", options)

    def stop(self):
        """As in a crash: nothing is written first."""
        if Path(self._folder, "data", "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--mode=immediate")

    def _run(self, program, *arguments):
        subprocess.run(
            [self._programs / program, "--pgdata", f"{self._folder}/data", *arguments],
            check=True,
            user=self._owner,
            cwd=self._folder,
            stdout=subprocess.DEVNULL,
        )


@contextmanager
def running_postgres(programs):
    """Yields a SQLAlchemy URL."""
    with Postgres(programs) as postgres:
        yield postgres.url


@contextmanager
def database_url(kind):
    """For "postgresql", a new server's. For "sqlite", None, which means the data folder's own."""
    if kind == "sqlite":
        yield None
        return
    with running_postgres(find_programs() or pytest.skip("PostgreSQL is not installed")) as url:
        yield url
