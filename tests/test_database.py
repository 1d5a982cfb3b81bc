import threading

from sqlalchemy import URL, text

from nearplane.database import Database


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
