import uuid
from contextlib import ExitStack

import pytest
from starlette.testclient import TestClient

from nearplane.accounts.service import issue_command_line_token
from nearplane.settings import Settings
from nearplane.store import open_store
from nearplane.web.app import create_app
from tests.support.media import noise
from tests.support.nginx import NAME, free_port
from tests.support.postgres import database_url
from tests.support.server import Server

METRICS_TOKEN = "only-for-the-metrics"


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    """Set up as for a team: behind a proxy, with metrics and a JSON log of every request."""
    proxy_port = free_port()
    env = {
        "NEARPLANE_PUBLIC_URL": f"https://{NAME}:{proxy_port}",
        "NEARPLANE_METRICS_TOKEN": METRICS_TOKEN,
        "NEARPLANE_LOG_FORMAT": "json",
        "NEARPLANE_LOG_REQUESTS": "true",
        "NEARPLANE_MAX_UPLOAD_MB": "400",
        "NEARPLANE_ALLOW_NETWORKS": '["127.0.0.1/32"]',
    }
    with Server(tmp_path_factory.mktemp("guarded") / "data", env=env) as running:
        running.proxy_port = proxy_port
        yield running
        assert [line for line in running.output.splitlines() if "Traceback" in line] == []


@pytest.fixture(scope="package")
def new_project(server):
    def make(frames=0):
        body = {"name": uuid.uuid4().hex, "unit": "frame", "labels": ["cat"]}
        project_id = server.api.call("POST", "/projects", body)["id"]
        if frames:
            server.api.upload(project_id, {f"{it}.jpg": noise(it) for it in range(frames)})
            server.api.wait_for_import(project_id)
        return project_id

    return make


@pytest.fixture(scope="package")
def project_id(new_project):
    return new_project(6)


@pytest.fixture(scope="package", params=["sqlite", "postgresql"])
def settings(request, tmp_path_factory):
    with database_url(request.param) as url:
        yield Settings(data=tmp_path_factory.mktemp("data"), database_url=url)


@pytest.fixture
def new_api(settings):
    """Makes an admin's client of one more API, which shares nothing but the data with others."""
    with ExitStack() as stack:

        def make(address="127.0.0.1", **changes):
            store = open_store(settings.model_copy(update=changes))
            stack.callback(store.database.engine.dispose)
            with store.database.write() as session:
                headers = {"Authorization": f"Bearer {issue_command_line_token(session)}"}
            client = TestClient(
                create_app(store), "http://localhost/api/v1", headers=headers, client=(address, 1)
            )
            client.store = store
            return client

        yield make
