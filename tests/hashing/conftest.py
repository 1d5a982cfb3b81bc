import pytest

from nearplane_hashing import HyperplaneIndex
from tests.hashing.pools import clustered


@pytest.fixture(scope="session")
def pool():
    return clustered(200_000, seed=0)


@pytest.fixture(scope="session")
def saved(pool, tmp_path_factory):
    folder = tmp_path_factory.mktemp("index")
    HyperplaneIndex.build(pool).save(folder)
    return folder


@pytest.fixture
def index(saved):
    """An index of `pool` that a test may change."""
    return HyperplaneIndex.load(saved)
