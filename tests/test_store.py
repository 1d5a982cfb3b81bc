import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import make_url, text

from nearplane.all_tables import all_tables
from nearplane.commands.tokens import print_token
from nearplane.database import Database
from nearplane.errors import ConflictError, InvalidInputError, NotFoundError
from nearplane.outages import OutageError
from nearplane.settings import Settings, read_settings
from nearplane.store import database_url, migrate, open_existing_store, open_store, sole_server
from tests.support import postgres
from tests.support.loopback import replying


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


def test_only_the_server_itself_migrates_a_folder_that_is_served(tmp_path):
    settings = Settings(data=tmp_path)
    migrate(database := Database(database_url(settings)), "0007")
    with sole_server(settings):
        with pytest.raises(ConflictError, match="An older nearplane is serving"):
            open_store(settings)
        with database.read() as session:
            assert session.scalar(text("SELECT version_num FROM alembic_version")) == "0007"
        open_store(settings, as_sole_server=True)
        open_store(settings)


def test_a_wrong_folder_or_database_does_not_become_an_installation(tmp_path):
    with pytest.raises(NotFoundError, match="no data folder"):
        open_existing_store(Settings(data=tmp_path))
    assert list(tmp_path.iterdir()) == []
    with pytest.raises(NotFoundError, match="has not used"):
        open_existing_store(Settings(data=tmp_path, database_url=f"sqlite:///{tmp_path}/other"))


def test_a_token_says_so_if_it_opens_a_new_installation(tmp_path, capsys):
    for is_new in (True, False):
        print_token(Settings(data=tmp_path))
        out, err = capsys.readouterr()
        assert (out.startswith("np_"), "new installation" in err) == (True, is_new)


def test_a_postgresql_database_that_is_not_unicode_is_refused(tmp_path):
    with postgres.database_url("postgresql") as url:
        with Database(make_url(url)).glance() as session:
            session.execute(
                text("CREATE DATABASE old ENCODING 'SQL_ASCII' LOCALE 'C' TEMPLATE template0")
            )
        with pytest.raises(ConflictError, match="encoding is SQL_ASCII"):
            open_store(Settings(data=tmp_path, database_url=url.replace("/postgres?", "/old?")))


def test_a_damaged_database_is_named(tmp_path):
    (tmp_path / "nearplane.sqlite").write_bytes(b"something else" * 100)
    with pytest.raises(ConflictError, match="cannot be opened: file is not a database"):
        open_store(Settings(data=tmp_path))


@pytest.mark.parametrize(
    "url",
    [
        "me:sesame@localhost/db",
        "mysql://me:sesame@localhost/db",
        "postgresql://me:sesame/db",
        "postgresql://me:open@sesame@localhost/db",
    ],
)
def test_a_mistaken_database_url_is_refused_and_not_quoted(tmp_path, url):
    with pytest.raises(InvalidInputError, match="NEARPLANE_DATABASE_URL") as refusal:
        database_url(Settings(data=tmp_path, database_url=url))
    assert "sesame" not in str(refusal.value)


@pytest.mark.parametrize("name", ["NEARPLANE_IMPORT_FOLDERS", "NEARPLANE_STORAGE_OPTIONS"])
def test_a_setting_that_is_not_json_is_named(monkeypatch, name):
    monkeypatch.setenv(name, "/footage")
    with pytest.raises(InvalidInputError, match=f"{name} must be JSON"):
        read_settings()


def test_a_missing_bucket_is_not_taken_for_missing_files(tmp_path):
    with replying(404, b"<Error><Code>NoSuchBucket</Code></Error>") as endpoint:
        options = {"endpoint": endpoint, "access_key_id": "a", "secret_access_key": "b"}
        with pytest.raises(OutageError, match="bucket does not exist"):
            open_store(Settings(data=tmp_path, storage_url="s3://typo", storage_options=options))
