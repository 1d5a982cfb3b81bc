import itertools

import pytest

from nearplane.settings import Settings
from nearplane.store import open_store
from tests.sources.projects import Pool
from tests.support.postgres import database_url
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
    with database_url(request.param) as url:
        store = open_store(Settings(data=tmp_path_factory.mktemp("data"), database_url=url))
        yield store
        store.database.engine.dispose()


@pytest.fixture
def pool(shared_store, site):
    """A new frame project, whose settings lead to the site."""
    return Pool(shared_store, f"project {next(_numbers)}")
