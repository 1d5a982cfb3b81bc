"""Drafts a migration from the difference between the migrations and the tables."""

import sys
import tempfile
from pathlib import Path

from alembic import command
from alembic.script import ScriptDirectory

from nearplane.all_tables import all_tables
from nearplane.settings import Settings
from nearplane.store import alembic_config, open_store

with tempfile.TemporaryDirectory() as folder:
    store = open_store(Settings(data=Path(folder), database_url=None))
    config = alembic_config()
    number = len(list(ScriptDirectory.from_config(config).walk_revisions())) + 1
    with store.database.write() as session:
        config.attributes.update(connection=session.connection(), metadata=all_tables())
        command.revision(config, sys.argv[1], autogenerate=True, rev_id=f"{number:04d}")
