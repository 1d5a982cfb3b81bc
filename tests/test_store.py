import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import text

from nearplane.all_tables import all_tables
from nearplane.errors import ConflictError
from nearplane.settings import Settings
from nearplane.store import open_store


def test_the_migrations_make_the_schema_that_the_code_expects(tmp_path):
    with open_store(Settings(data=tmp_path)).database.read() as session:
        context = MigrationContext.configure(session.connection())
        assert compare_metadata(context, all_tables()) == []


def test_commits_wait_for_the_disk(tmp_path):
    with open_store(Settings(data=tmp_path)).database.write() as session:
        assert session.scalar(text("PRAGMA journal_mode")) == "wal"
        assert session.scalar(text("PRAGMA synchronous")) == 2  # FULL


def test_data_of_a_newer_release_is_refused(tmp_path):
    with open_store(Settings(data=tmp_path)).database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(ConflictError, match="newer nearplane"):
        open_store(Settings(data=tmp_path))


def test_other_users_of_the_machine_cannot_read_the_data(tmp_path):
    tmp_path.chmod(0o755)
    open_store(Settings(data=tmp_path))
    for name in ("nearplane.sqlite", "pictures", "uploads", "vectors"):
        assert (tmp_path / name).stat().st_mode & 0o077 == 0
