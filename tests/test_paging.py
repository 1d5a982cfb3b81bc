"""Lists of a filled project, served by applications in this process, where work can be counted."""

import re
import time
from contextlib import contextmanager

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import event, select, update

from benchmarks.filled import add_rows, filled_store
from nearplane.accounts.service import issue_command_line_token
from nearplane.accounts.tables import User
from nearplane.console import orders
from nearplane.labeling.tables import Task, Verdict
from nearplane.learning.tables import ModelVersion
from nearplane.media import pictures
from nearplane.projects.schemas import NewProject
from nearplane.projects.service import create_project
from nearplane.projects.tables import Project
from nearplane.sources.tables import Watch
from nearplane.web.app import bare_app, create_app
from nearplane.web.common import API_PREFIX
from tests.support.media import noise

FRAMES, PAGE, MANY = 100_000, 10, 300
PAGED = [
    re.sub(r"\{\w+\}", "1", path).removeprefix(API_PREFIX)
    for path, methods in bare_app().openapi()["paths"].items()
    if any(each["name"] == "cursor" for each in methods.get("get", {}).get("parameters", []))
]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """The store, and two applications that share nothing else."""
    store = filled_store(tmp_path_factory.mktemp("filled"), FRAMES, dimensions=16)
    with store.database.write() as session:
        token = issue_command_line_token(session)
        admin = session.scalars(select(User.id).filter_by(role="admin")).one()
        names, own = [f"name {n}" for n in range(MANY)], {"project_id": 1}
        add_rows(session, User, [{"username": n, "username_key": n} for n in names], role="admin")
        folder = {"kind": "folder", "confined": True, "video_fps": 1}
        add_rows(session, Watch, [{"path": name} for name in names], **own, **folder)
        effort = dict.fromkeys(("answers", "labeling_s", "selection_s", "training_s"), 0)
        versions = [{"version": 1000 + n} for n in range(MANY)]
        add_rows(session, ModelVersion, versions, **own, **effort, kept=False)
        lease = {"label_ids": [1], "model_version": 0, "expires_at": time.time() + 3600}
        tasks = [{"frame_id": n + 1} for n in range(MANY)]
        add_rows(session, Task, tasks, **own, **lease, user_id=admin)
        for name in names[: 3 * PAGE]:
            create_project(session, store.settings, NewProject(name=name))
    options = {"base_url": f"http://localhost{API_PREFIX}"}
    options["headers"] = {"Authorization": f"Bearer {token}"}
    return store, *(TestClient(create_app(store), **options) for _ in range(2))


def page(client, path, **query):
    reply = client.get(path, params={key: value for key, value in query.items() if value})
    assert reply.is_success, reply.text
    return reply.json()


@contextmanager
def counted_steps(store):
    """Grows by one for every ten instructions that SQLite carries out."""
    steps, watched = [], set()

    def watch(connection, *_):
        watched.add(connection)
        connection.set_progress_handler(lambda: steps.append(1), 10)

    event.listen(store.database.engine, "checkout", watch)
    yield steps
    event.remove(store.database.engine, "checkout", watch)
    for connection in watched:
        connection.set_progress_handler(None, 0)


def last_cursor(client, path):
    """A list of frames is entered near its end: walking 100,000 of them would take long."""
    far = {"frames": FRAMES, "predictions": FRAMES, "gallery": FRAMES, "sources": 81_000}
    far["review"] = FRAMES // 5
    cursor = str(far[name] - 500) if (name := path.rpartition("/")[2]) in far else None
    for limit in (1000, 100, PAGE):
        while following := page(client, path, cursor=cursor, limit=limit)["next_cursor"]:
            cursor = following
    return cursor


@pytest.mark.parametrize("path", PAGED)
def test_the_last_page_of_a_list_costs_what_the_first_does(served, path):
    """To pass over or sort a list's rows would take several instructions for each."""
    store, client, _ = served

    def cost(path, **query):
        with counted_steps(store) as steps:
            assert page(client, path, **query).get("items") != []
        return len(steps)

    cursor = last_cursor(client, path)
    assert cursor
    cost(path, limit=PAGE)  # It may load the model.
    first, last = (cost(path, cursor=each, limit=PAGE) for each in (None, cursor))
    assert 0 < last < first + 5 * PAGE
    assert first < cost("/projects/1") + 40 * PAGE


def test_the_gallery_s_next_page_is_right_from_another_process(served, monkeypatch):
    store, one, other = served

    def unlabeled(client, **query):
        found = page(client, "/projects/1/gallery", state="unlabeled", limit=4, **query)
        return [item["frame"]["id"] for item in found["items"]], found["next_cursor"]

    first, cursor = unlabeled(one)
    assert first == unlabeled(one, snapshot="mine")[0] == [2, 3, 4, 5]
    with store.database.write() as session:
        verdict = {"project_id": 1, "label_ids": [1], "objects": [], "has_unchanged_seed": False}
        add_rows(session, Verdict, [{"frame_id": 2}], sequence=99, **verdict)
        counts = {"verdict_sequence": 99, "labeled_count": Project.labeled_count + 1}
        session.execute(update(Project).filter_by(id=1).values(counts))
    assert unlabeled(other, cursor=cursor)[0] == [7, 8, 9, 10]
    assert unlabeled(other, cursor="4", snapshot="mine")[0] == [7, 8, 9, 10]
    monkeypatch.setattr(orders, "KEPT_ORDERS", 1)
    assert unlabeled(other)[0] == [3, 4, 5, 7]
    assert one.get("/projects/1/gallery", params={"cursor": cursor}).status_code == 409


def test_a_thumbnail_is_made_once_and_a_known_picture_is_not_read(served):
    store, client, _ = served
    pictures.save_picture(store, 1, 0, noise(0, (640, 480)))
    image, thumbnail = client.get("/frames/1/image"), client.get("/frames/1/thumbnail")
    (store.picture_folder / pictures.picture_key(1, 0)).unlink()
    assert client.get("/frames/1/thumbnail").content == thumbnail.content != image.content
    known = {"If-None-Match": image.headers["etag"]}
    assert client.get("/frames/1/image", headers=known).status_code == 304
    assert client.get("/frames/2/image", headers=known).status_code == 404
