import pytest
from alembic import command
from sqlalchemy import URL, delete, func, select, text

from nearplane.database import Database
from nearplane.media.tables import Frame, Source
from nearplane.settings import Settings
from nearplane.store import alembic_config, open_store
from nearplane.storyboards import service
from nearplane.storyboards.jobs import build_next_storyboard
from nearplane.storyboards.schemas import KeyframeChange
from nearplane.storyboards.tables import Storyboard, StoryFrame
from nearplane.worker.crew import enrol
from nearplane.worker.workshop import Workshop

_FIRST_RELEASE = (
    "INSERT INTO projects VALUES (1, 'p', 'p', 'frame', 'fitted', '{}', 900, NULL, 0"
    + ", 0" * 8
    + ", NULL, 0, 0, 0, 0, 0, NULL)",
    "INSERT INTO import_jobs VALUES (1, 1, 't', '[]', 0, 1, 'done', 'w', 'Done', NULL, "
    "1, 0, 0, 2, 2, 2, NULL, 0, 0)",
    "INSERT INTO sources VALUES (1, 1, 1, 'a.mp4', x'2f61', 1, 1, 'video', 'imported', 0, 0, 0, "
    "'d', 'a.mp4', NULL, NULL)",
    "INSERT INTO frames VALUES (1, 1, 1, 1, 'a.mp4/0.jpg', 4, 4, 0, 0, 0, 1), "
    "(2, 1, 1, 1, 'a.mp4/1.jpg', 4, 4, 25, 1, 25, 1)",
)


@pytest.fixture
def store(tmp_path):
    """The first release's data, with a video of two frames, for which a storyboard is asked."""
    config = alembic_config()
    with Database(URL.create("sqlite", database=str(tmp_path / "nearplane.sqlite"))).write() as old:
        config.attributes["connection"] = old.connection()
        command.upgrade(config, "0001")
        for statement in _FIRST_RELEASE:
            old.execute(text(statement))
    store = open_store(Settings(data=tmp_path))
    with store.database.write() as session:
        service.ask_for_build(session, session.get_one(Source, 1))
    return store


def test_a_storyboard_loses_only_the_frames_that_are_removed(store):
    with store.database.write() as session:
        board = session.get_one(Storyboard, 1)
        board.edges = [0, 2]
        for frame_id in (1, 2):
            service.change_keyframe(session, board, frame_id, KeyframeChange(state="pinned"))
        session.execute(delete(Frame).filter_by(id=1))
        view = service.storyboard_view(session, session.get_one(Source, 1))
        assert [keyframe.frame_id for keyframe in view.keyframes] == [2]
        session.execute(delete(Frame))
        session.execute(delete(Source))
        assert session.scalar(select(func.count()).select_from(StoryFrame)) == 0


@pytest.mark.parametrize(("deaths", "cause"), [(1, "is missing"), (4, "stopped several times")])
def test_a_build_left_by_a_dead_worker_is_tried_again_but_not_forever(store, deaths, cause):
    with store.database.write() as session:
        board = session.get_one(Storyboard, 1)
        board.state, board.unfinished_builds = "running", deaths
    enrol(store, "builder")
    (workshop := Workshop(store, "builder")).claims.share_duties()
    build_next_storyboard(workshop)  # The frames have no pictures, so a try fails too.
    with store.database.read() as session:
        board = session.get_one(Storyboard, 1)
    assert board.state == "failed"
    assert cause in board.error
