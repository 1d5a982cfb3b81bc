"""Works on the tables themselves: the released schema, and calls that have no route."""

import numpy as np
import pytest
import sqlalchemy as sa
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from benchmarks.service_speed import fill_data_folder
from nearplane.accounts.service import create_user, set_projects
from nearplane.active.audit import find_reserve
from nearplane.all_tables import all_tables
from nearplane.crowd.standings import set_excluded
from nearplane.database import Database
from nearplane.labeling.batches import lease_frames
from nearplane.labeling.tables import Task, Verdict
from nearplane.labeling.verdicts import settle
from nearplane.learning.live import LiveProject
from nearplane.projects.tables import Project
from nearplane.settings import Settings
from nearplane.store import alembic_config, open_store
from tests.support.postgres import database_url

SEED = {"label_id": 1, "mask": {"size": [2, 3], "counts": "2111"}, "origin": "seed"}
SEED |= dict.fromkeys(("box", "importance", "description"))


def fill_released_schema(connection):
    """A leased answer and an admin's mark. Columns that are not named get a plain value."""
    (schema := sa.MetaData()).reflect(connection)
    plain = {int: 1, float: 1.0, str: "x", bool: False, bytes: b"x"}

    def add(name, **values):
        needed = [c for c in schema.tables[name].c if not c.nullable and c.name not in values]
        values |= {c.name: plain.get(c.type.python_type, [1]) for c in needed}
        connection.execute(schema.tables[name].insert().values(values))

    add("users", role="admin")
    add("projects", unit="region", labeled_count=2)
    for name in ("labels", "import_jobs", "sources"):
        add(name)
    for key, objects, expires_at in ((1, [SEED], 900.0), (2, [], 1.0)):
        add("frames", id=key, index_in_source=key)
        add("tasks", id=key, frame_id=key, state="answered", expires_at=expires_at)
        add("answers", id=key, task_id=key, objects=objects)
        add("verdicts", frame_id=key, objects=objects, has_unchanged_seed=bool(objects))


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_a_filled_database_of_the_released_schema_opens_whole(kind, tmp_path):
    with database_url(kind) as url:
        url = url or f"sqlite:///{tmp_path}/old.sqlite"
        with Database(sa.make_url(url)).write() as session:
            (config := alembic_config()).attributes["connection"] = session.connection()
            command.upgrade(config, "0001")
            fill_released_schema(session.connection())
        store = open_store(Settings(data=tmp_path, database_url=url))
        settle(store, 1)
        with store.database.read() as session:
            context = MigrationContext.configure(session.connection())
            assert compare_metadata(context, all_tables()) == []
            tasks = session.execute(sa.select(Task.kind, Task.kept_seed).order_by(Task.id)).all()
            assert tasks == [("work", True), ("mark", False)]
            drawn, marked = (session.get(Verdict, key) for key in (1, 2))
            assert (drawn.objects, drawn.found_label_ids) == ([SEED], [1])
            assert (drawn.reviewed_label_ids, marked.reviewed_label_ids) == ([], [1])
            project = session.get(Project, 1)
            assert (project.overlap, project.paused, project.labeled_count) == (1, False, 2)


def test_named_frames_are_leased_under_the_rules_of_a_batch(tmp_path):
    fill_data_folder(
        tmp_path, np.random.default_rng(0).standard_normal((60, 16), np.float32), ["cat"]
    )
    store = open_store(Settings(data=tmp_path))
    live = LiveProject(store)
    with store.database.write() as session:
        live.catch_up(session, project := session.get(Project, 1))
        pool, project.overlap = live.published.pool, 2
        people = [create_user(session, name, "hash", "annotator") for name in "abcd"]
        for person in people:
            set_projects(session, person, [1])
        reserve = pool.frame_ids[pool.derived(find_reserve).positions].tolist()
        free = sorted(set(range(1, 61)) - set(reserve), reverse=True)

        def lease(person, frame_ids):
            tasks = lease_frames(session, project, live, person, frame_ids, [1])
            assert all((task.seed_counts, task.label_ids) == (None, [1]) for task in tasks)
            return [task.frame_id for task in tasks]

        assert lease(people[0], [reserve[0], *free[:2], free[0], 999]) == free[:2]
        assert lease(people[0], free[:3]) == free[2:3]
        assert lease(people[1], free[:2]) == free[:2]
        assert lease(people[2], free[:4]) == free[2:4]
        set_excluded(session, project, people[3], True)
        assert lease(people[3], free) == []
        project.answer_budget = 8
        assert len(lease(people[0], free)) == 1
