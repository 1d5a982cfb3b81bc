import itertools
from contextlib import ExitStack

import pytest

from nearplane.settings import Settings
from nearplane.store import open_store
from tests.sources.projects import Pool
from tests.support.postgres import find_programs, running_postgres
from tests.support.sites import Site

_numbers = itertools.count()


@pytest.fixture
def site(monkeypatch):
    with Site() as site:
        for name, value in site.environment.items():
            monkeypatch.setenv(name, value)
        yield site


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def shared_store(request, tmp_path_factory):
    with ExitStack() as stack:
        url = None
        if request.param == "postgresql":
            programs = find_programs() or pytest.skip("PostgreSQL is not installed")
            url = stack.enter_context(running_postgres(programs))
        store = open_store(Settings(data=tmp_path_factory.mktemp("data"), database_url=url))
        yield store
        store.database.engine.dispose()


@pytest.fixture
def pool(shared_store, site):
    """A new frame project, whose settings lead to the site."""
    return Pool(shared_store, f"project {next(_numbers)}")
