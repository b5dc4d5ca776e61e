"""The rows that are added to projects, and the graphs that are grown from them."""

import sqlalchemy as sa
from alembic import op

from graphlabel.migrations.versions.r0001_first_schema import MOMENT, optional, required, unique
from graphlabel.migrations.versions.r0004_projects import of_project

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "project_batches",
        of_project(),
        unique("id"),
        *required(sa.Integer, "number", "nodes"),
        *required(sa.JSON, "new_relations", "receipt"),
        *optional(sa.Text, "key_hash"),
        *required(MOMENT, "created_at"),
        sa.PrimaryKeyConstraint("project_id", "number"),
    )
    op.create_index("ix_project_batches_key_hash", "project_batches", ["key_hash"])
    op.create_table(
        "project_graphs",
        of_project(),
        *required(sa.Text, "graph_id"),
        *required(sa.JSON, "shape"),
        *required(sa.Integer, "batches", "whole_batches"),
        sa.PrimaryKeyConstraint("project_id"),
    )
