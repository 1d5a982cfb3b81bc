"""Add workers and shared storage."""

import re
import uuid

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

_COPY = re.compile(rb".*[/\\]uploads[/\\]([0-9a-f]{32}(\.\w+)?)", re.DOTALL)


def upgrade() -> None:
    installation = op.create_table(
        "installation",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("mark", sa.String(), nullable=False),
        sa.Column("is_in_storage", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_installation")),
    )
    op.bulk_insert(installation, [{"id": 1, "mark": uuid.uuid4().hex, "is_in_storage": False}])
    op.create_table(
        "workers",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("host", sa.String(), nullable=False),
        sa.Column("beats", sa.BigInteger(), nullable=False),
        sa.Column("beat_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_workers")),
    )
    op.create_table(
        "claims",
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("item_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("worker_id", sa.String(), nullable=False),
        sa.Column("ticket", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["worker_id"], ["workers.id"], name=op.f("fk_claims_worker_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("kind", "item_id", name=op.f("pk_claims")),
    )
    op.add_column("projects", sa.Column("backbone_digest", sa.String(), nullable=True))
    _name_copies_without_their_data_folder()


def _name_copies_without_their_data_folder() -> None:
    connection = op.get_bind()
    jobs = sa.table("import_jobs", sa.column("id"), sa.column("paths", sa.JSON))
    sources = sa.table(
        "sources", sa.column("id"), sa.column("job_id"), sa.column("path", sa.LargeBinary)
    )
    rename = sources.update().where(sources.c.id == sa.bindparam("source"))
    for job_id, scanned in connection.execute(jobs.select()).all():
        if scanned:
            continue
        rows = connection.execute(sources.select().filter_by(job_id=job_id))
        if changes := [
            {"source": source_id, "path": b"uploads/" + copy[1]}
            for source_id, _, path in rows
            if (copy := _COPY.fullmatch(path))
        ]:
            connection.execute(rename, changes)
