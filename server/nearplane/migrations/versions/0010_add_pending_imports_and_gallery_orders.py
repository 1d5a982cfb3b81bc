"""Add pending imports and gallery orders"""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "gallery_orders",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("project_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("total", sa.Integer(), nullable=False),
        sa.Column("frame_ids", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name=op.f("fk_gallery_orders_project_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_gallery_orders")),
        sa.UniqueConstraint("project_id", "key", name=op.f("uq_gallery_orders_project_id_key")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "annotation_imports",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("project_id", sa.Integer(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("report", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("is_accepted", sa.Boolean(), nullable=False),
        sa.Column("label_ids", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("people", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("touched_at", sa.Double(), nullable=False),
        sa.Column("job_id", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["job_id"], ["import_jobs.id"], name=op.f("fk_annotation_imports_job_id")
        ),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name=op.f("fk_annotation_imports_project_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_annotation_imports")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_annotation_imports_job_id"), "annotation_imports", ["job_id"])
    op.create_table(
        "pending_parts",
        sa.Column("import_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("rows", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["import_id"], ["annotation_imports.id"], name=op.f("fk_pending_parts_import_id")
        ),
        sa.PrimaryKeyConstraint("import_id", "position", name=op.f("pk_pending_parts")),
    )
    for table in ("snapshots", "watches"):
        op.create_index(op.f(f"ix_{table}_project_id_id"), table, ["project_id", "id"])
    has_frames = sa.text("claimed_name IS NOT NULL")
    op.create_index(
        op.f("ix_sources_project_id_id"),
        "sources",
        ["project_id", "id"],
        sqlite_where=has_frames,
        postgresql_where=has_frames,
    )
    op.create_index(op.f("ix_sources_project_id_kind_id"), "sources", ["project_id", "kind", "id"])
