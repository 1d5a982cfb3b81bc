import sqlalchemy as sa
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from nearplane.all_tables import all_tables
from nearplane.database import Database
from nearplane.media.tables import Frame, Source
from nearplane.projects.tables import Project
from nearplane.settings import Settings
from nearplane.store import alembic_config, open_store
from tests.crowd.test_stored_data import fill_released_schema


def test_a_filled_database_from_before_the_sources_opens_whole(tmp_path):
    scripts = ScriptDirectory.from_config(config := alembic_config()).walk_revisions()
    before = next(each.down_revision for each in scripts if each.doc.startswith("Add feeds"))
    with Database(sa.make_url(f"sqlite:///{tmp_path}/nearplane.sqlite")).write() as session:
        config.attributes["connection"] = session.connection()
        command.upgrade(config, before)
        fill_released_schema(session.connection())
    with open_store(Settings(data=tmp_path)).database.read() as session:
        context = MigrationContext.configure(session.connection())
        assert compare_metadata(context, all_tables()) == []
        assert session.scalars(sa.select(Frame.id).order_by(Frame.id)).all() == [1, 2]
        assert (session.get(Project, 1).vector_size, session.get(Source, 1).credit) == (None, None)
