"""One real server on each database, shared by the tests. Each test makes its own project."""

import itertools
from contextlib import ExitStack

import pytest

from tests.support.media import noise
from tests.support.postgres import database_url
from tests.support.server import Api, Server

_numbers = itertools.count()


@pytest.fixture(scope="session")
def import_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("import")


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def server(request, tmp_path_factory, import_folder):
    with ExitStack() as stack:
        env = {"NEARPLANE_MAX_UPLOAD_MB": "30", "NEARPLANE_ALLOW_NETWORKS": '["127.0.0.1/32"]'}
        if url := stack.enter_context(database_url(request.param)):
            env["NEARPLANE_DATABASE_URL"] = url
        data = tmp_path_factory.mktemp(request.param) / "data"
        running = stack.enter_context(Server(data, "--import-folder", import_folder, env=env))
        yield running
        assert "Traceback" not in running.output, running.output


@pytest.fixture
def api(server):
    return server.api


@pytest.fixture
def folder(import_folder):
    """An empty folder that the server may import from."""
    (made := import_folder / str(next(_numbers))).mkdir()
    return made


@pytest.fixture
def new_project(api):
    """Makes a project, imports `files` (names to bytes, or how many), and returns its id."""

    def make(files=0, *, unit="frame", **fields):
        body = {"name": f"project {next(_numbers)}", "unit": unit, **fields}
        project_id = api.call("POST", "/projects", body)["id"]
        if isinstance(files, int):
            files = {f"{number}.jpg": noise(number) for number in range(files)}
        if files:
            api.upload(project_id, files)
            api.wait_for_import(project_id)
        return project_id

    return make


@pytest.fixture
def new_annotator(server):
    """Makes an annotator of these projects, and returns a client with their token."""
    with ExitStack() as stack:

        def make(*project_ids):
            login = {"username": f"annotator {next(_numbers)}", "password": "a long password"}
            user = server.api.call("POST", "/users", {**login, "project_ids": project_ids})
            token = server.api.call("POST", "/tokens", {"name": "test", "user_id": user["id"]})
            client = stack.enter_context(Api(server.url, token["token"]))
            client.user, client.login, client.token = user, login, token
            return client

        yield make


@pytest.fixture(scope="session")
def photo_files(photos):
    return {
        path.relative_to(photos).as_posix(): path.read_bytes() for path in photos.rglob("*.jpg")
    }
