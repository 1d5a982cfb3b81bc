import pytest
from sqlalchemy import select

from nearplane.media import reading
from nearplane.media.scanning import scan
from nearplane.media.service import import_paths
from nearplane.media.tables import Frame, Source
from nearplane.projects.schemas import NewProject
from nearplane.projects.service import create_project
from nearplane.settings import Settings
from nearplane.store import open_store
from tests.support.media import counting_video, noise


class Crash(BaseException):
    """Stands for a decoder that takes the whole process down."""


@pytest.fixture
def store(tmp_path):
    store = open_store(Settings(data=tmp_path / "data"))
    with store.database.write() as session:
        create_project(session, store.settings, NewProject(name="test"))
    return store


def read_all(store, folder):
    with store.database.write() as session:
        job = import_paths(session, 1, [folder], 1, confined=False)
    scan(store, job)
    for _ in range(100):
        try:
            if not reading.read_some(store, job, lambda: None):
                break
        except Crash:
            continue
    with store.database.read() as session:
        failed = session.scalars(select(Source.name).filter_by(state="failed")).all()
        return sorted(session.scalars(select(Frame.name))), failed


def test_a_file_that_crashes_the_worker_is_set_aside(store, tmp_path, monkeypatch):
    for number in range(6):
        (tmp_path / f"{number}.jpg").write_bytes(noise(number))
    open_upright = reading.open_upright

    def crash_on_three(path):
        if path.name == "3.jpg":
            raise Crash
        return open_upright(path)

    monkeypatch.setattr(reading, "open_upright", crash_on_three)
    assert read_all(store, tmp_path) == ([f"{n}.jpg" for n in (0, 1, 2, 4, 5)], ["3.jpg"])


def test_a_video_that_was_still_being_copied_is_read_whole_later(store, tmp_path):
    video = counting_video(tmp_path / "clip.mkv", 250)
    whole = video.read_bytes()
    video.write_bytes(whole[: len(whole) // 2])
    early, failed = read_all(store, tmp_path)
    assert (0 < len(early) < 10, failed) == (True, ["clip.mkv"])
    assert read_all(store, tmp_path) == (early, failed)
    video.write_bytes(whole)
    later, failed = read_all(store, tmp_path)
    assert (len(later), failed) == (len(early) + 10, [])
