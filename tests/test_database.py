import threading

from sqlalchemy import URL, insert, text

from nearplane.database import Database
from nearplane.labeling.extras import extras_of
from nearplane.labeling.tables import Task
from nearplane.settings import Settings
from nearplane.store import open_store
from tests.support.postgres import database_url


def test_a_second_process_is_not_starved_by_one_that_writes_without_pause(tmp_path):
    """Each `Database` has locks of its own, as a process has."""
    url = URL.create("sqlite", database=str(tmp_path / "file"))
    busy, other, is_over = Database(url), Database(url), threading.Event()
    with busy.write() as session:
        session.execute(text("CREATE TABLE writes (number INTEGER PRIMARY KEY)"))
    write = text("INSERT INTO writes VALUES (NULL) RETURNING number")

    def write_without_pause():
        while not is_over.is_set():
            with busy.write() as session:
                session.execute(write).one()
                is_over.wait(0.02)

    writers = [threading.Thread(target=write_without_pause) for _ in range(3)]
    for writer in writers:
        writer.start()
    overtaken = []
    try:
        for _ in range(5):
            is_over.wait(0.05)
            with other.read() as session:
                before = session.scalar(text("SELECT count(*) FROM writes"))
            with other.write() as session:
                overtaken.append(session.scalar(write) - before - 1)
    finally:
        is_over.set()
    for writer in writers:
        writer.join()
    assert sorted(overtaken)[2] <= 2


def test_postgresql_keeps_no_plan_that_reads_every_task(tmp_path):
    with database_url("postgresql") as url:
        store = open_store(Settings(data=tmp_path, database_url=url))
        with store.database.write() as session:
            session.execute(text("SET LOCAL session_replication_role = replica"))  # Skips the keys.
            same = {"project_id": 1, "frame_id": 1, "label_ids": [1], "model_version": 0}
            states = ["answered"] * 5000 + ["open"] * 20
            tasks = [{"state": state, "user_id": n} for n, state in enumerate(states)]
            session.execute(insert(Task).values(**same, expires_at=1e10), tasks)
            session.execute(text("ANALYZE tasks"))
        scans = text("SELECT seq_scan FROM pg_stat_xact_user_tables WHERE relname = 'tasks'")
        with store.database.read() as session:
            before = session.scalar(scans)
            assert not any(any(extras_of(session, 1)) for _ in range(30))
            assert session.scalar(scans) == before
        store.database.engine.dispose()
