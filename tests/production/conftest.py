import pytest

from tests.support.postgres import find_programs
from tests.support.s3 import find_tool


@pytest.fixture(scope="session")
def with_postgres_and_s3():
    if not (find_programs() and find_tool("weed")):
        pytest.skip("PostgreSQL or SeaweedFS is not installed")
