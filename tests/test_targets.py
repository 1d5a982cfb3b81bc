import pytest

from nearplane.commands.targets import name_after, open_project
from nearplane.errors import ConflictError
from nearplane.projects.schemas import NewProject
from nearplane.settings import Settings
from nearplane.store import open_store


def test_folders_of_one_name_get_a_project_each_and_a_moved_one_keeps_its_own(tmp_path):
    first, second = tmp_path / "a/images", tmp_path / "b/images"
    first.mkdir(parents=True)
    store = open_store(Settings(data=tmp_path / "data"))
    with store.database.write() as session:
        project = open_project(session, store.settings, NewProject(name=name_after(session, first)))
        project.served_path = str(first)
        assert (name_after(session, first), name_after(session, second)) == ("images", "images (2)")
        first.parent.rename(second.parent)
        assert name_after(session, second) == "images"
        with pytest.raises(ConflictError, match="unit"):
            open_project(session, store.settings, NewProject(name="images", unit="frame"))
