import numpy as np
import pytest
from PIL import Image
from skimage.data import astronaut
from sqlalchemy import select

from nearplane.learning.encoder import Encoder
from nearplane.media import reading
from nearplane.media.scanning import scan
from nearplane.media.service import import_paths
from nearplane.media.tables import Frame, Source
from nearplane.projects.schemas import NewProject
from nearplane.projects.service import create_project
from nearplane.projects.tables import Project
from nearplane.settings import Settings
from nearplane.store import open_store
from nearplane.worker import crew
from nearplane.worker.claims import Claims
from tests.support.media import counting_video, noise, write_video


class Crash(BaseException):
    """Stands for a decoder that takes the whole process down."""


@pytest.fixture
def store(tmp_path):
    store = open_store(Settings(data=tmp_path / "data"))
    with store.database.write() as session:
        create_project(session, store.settings, NewProject(name="test"))
    return store


def read_all(store, folder, confined=False):
    with store.database.write() as session:
        job = import_paths(session, 1, [folder], 1, confined=confined)
    scan(store, job)
    for _ in range(100):
        crew.enrol(store, "reader")
        claims, wanted = Claims(store, "reader"), reading.next_pending(job)
        with claims.take("source", 1, wanted, reading.next_together) as sources:
            if not sources:
                break
            try:
                reading.read(store, job, sources, lambda: None)
            except Crash:
                crew.retire(store, "reader", crashed=True)
    with store.database.read() as session:
        failed = session.scalars(select(Source.name).filter_by(state="failed")).all()
        return sorted(session.scalars(select(Frame.name))), failed


def test_a_file_that_crashes_the_worker_is_set_aside(store, tmp_path, monkeypatch):
    for number in range(6):
        (tmp_path / f"{number}.jpg").write_bytes(noise(number))
    copy_of_file = reading.copy_of_file

    def crash_on_three(path):
        if path.name == "3.jpg":
            raise Crash
        return copy_of_file(path)

    monkeypatch.setattr(reading, "copy_of_file", crash_on_three)
    assert read_all(store, tmp_path) == ([f"{n}.jpg" for n in (0, 1, 2, 4, 5)], ["3.jpg"])


def test_a_worker_without_import_folders_reads_the_one_that_the_api_allowed(store, tmp_path):
    (footage := tmp_path / "footage").mkdir()
    (footage / "own.jpg").write_bytes(noise(0))
    (tmp_path / "private.jpg").write_bytes(noise(1))
    (footage / "link.jpg").symlink_to(tmp_path / "private.jpg")
    assert read_all(store, footage, confined=True) == (["own.jpg"], ["link.jpg"])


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


def test_unchanged_video_frames_are_described_once(store, tmp_path, monkeypatch):
    still = Image.fromarray(astronaut())
    with_bird = still.copy()
    with_bird.paste("black", (300, 20, 306, 26))
    count = reading.FRAMES_PER_TURN + 10  # The still stretch lasts into a second turn.
    times_ms = [1000 * second for second in range(count + 2)]
    write_video(tmp_path / "clip.mp4", [still] * count + [with_bird] * 2, times_ms)
    read_all(store, tmp_path)
    with store.database.read() as session:
        project = session.get_one(Project, 1)
        frames = session.scalars(select(Frame).order_by(Frame.index_in_source)).all()
    assert [frame.unchanged_since for frame in frames] == [0] * count + [count] * 2

    encoder, described = Encoder(store), []
    describe = encoder.backbone(project).describe_frames
    monkeypatch.setattr(
        encoder.backbone(project),
        "describe_frames",
        lambda images: described.extend(images) or describe(images),
    )
    vectors = np.vstack([encoder.frame_vectors(project, part) for part in (frames[:9], frames[9:])])
    assert (len(vectors), len(np.unique(vectors, axis=0)), len(described)) == (count + 2, 2, 2)
