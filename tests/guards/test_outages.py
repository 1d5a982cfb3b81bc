import errno
import socket
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import pytest
from sqlalchemy import exc, make_url
from starlette.testclient import TestClient

from nearplane.database import Database
from nearplane.outages import log_outage
from nearplane.storage import files
from nearplane.web import forms
from tests.guards.test_monitoring import samples_of


@pytest.fixture(autouse=True)
def _forget_earlier_outages():
    log_outage.cache_clear()


def test_an_unreachable_database_is_named_and_logged_once(new_api, caplog):
    api = new_api(metrics_token=(token := "only-for-the-metrics"))
    state = api.app.state
    with socket.socket() as deaf:  # A port of our own, on which nothing listens.
        deaf.bind(("127.0.0.1", 0))
        url = make_url(f"postgresql+psycopg://me:hunter2@127.0.0.1:{deaf.getsockname()[1]}/db")
        state.store = replace(api.store, database=Database(url))
        for path in ("/projects", "/projects/1/events", "http://localhost/readyz"):
            reply = api.get(path)
            assert (reply.status_code, reply.headers["retry-after"]) == (503, "2")
            assert "database is not available" in reply.json()["detail"]
        assert api.get("http://localhost/healthz").status_code == 200
        scraped = api.get("http://localhost/metrics", headers={"Authorization": f"Bearer {token}"})
        assert samples_of(scraped)["nearplane_database_up",] == 0
    assert [(it.message, it.exc_info) for it in caplog.records] == [(reply.json()["detail"], None)]
    state.store = api.store
    assert api.get("http://localhost/readyz").status_code == 200


def test_an_outage_ends_an_event_stream_cleanly(new_api, monkeypatch, caplog):
    api = new_api()
    project_id = api.post("/projects", json={"name": "followed", "unit": "frame"}).json()["id"]
    sent = []

    async def app(scope, receive, send):
        async def fail_after_an_event(message):
            sent.append(message)
            if message.get("body"):
                monkeypatch.setattr(Database, "read", Mock(side_effect=exc.TimeoutError))
            await send(message)

        await api.app(scope, receive, fail_after_an_event)

    TestClient(app, headers=api.headers).get(f"/api/v1/projects/{project_id}/events")
    assert [bool(message.get("more_body")) for message in sent[1:]] == [True, False]
    assert caplog.messages == ["The database is too busy. Try again shortly."]


def test_a_disk_that_fills_during_an_upload_is_named(new_api, monkeypatch, caplog):
    api = new_api()
    project_id = api.post("/projects", json={"name": "no room", "unit": "frame"}).json()["id"]
    monkeypatch.setattr(forms.tempfile, "TemporaryFile", lambda **_: Path("/dev/full").open("r+b"))  # noqa: SIM115
    for route in ("media", "annotations"):
        reply = api.post(f"/projects/{project_id}/{route}", files={"files": ("a", bytes(99_999))})
        assert (reply.status_code, reply.headers["retry-after"]) == (507, "30")
        assert "disk is full" in reply.json()["detail"]
    assert len(caplog.records) == 1
    assert api.get(f"/projects/{project_id}/jobs").json()["items"] == []


def test_an_upload_that_fills_the_disk_gives_the_room_back(new_api, monkeypatch):
    api = new_api()
    project_id = api.post("/projects", json={"name": "half fits", "unit": "frame"}).json()["id"]
    before = set(api.store.uploads.iterdir())
    full = OSError(errno.ENOSPC, "No space left on device")
    monkeypatch.setattr(files, "flush_to_disk", Mock(side_effect=[None, None, full]))
    parts = [("files", (f"{number}.jpg", b"picture")) for number in range(4)]
    assert api.post(f"/projects/{project_id}/media", files=parts).status_code == 507
    assert set(api.store.uploads.iterdir()) == before


def test_a_fault_of_our_own_is_logged_whole_and_shown_to_nobody(new_api, caplog):
    api = new_api()
    api.app.state.store = replace(api.store, database=None)
    reply = api.get("/projects")
    assert (reply.status_code, reply.headers["x-content-type-options"]) == (500, "nosniff")
    assert "NoneType" in caplog.text
    assert "NoneType" not in reply.text
