"""Projects, with their label logs, leases and rounds."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from graphlabel.migrations.versions.r0001_first_schema import (
    MOMENT,
    create_ordered,
    optional,
    required,
    unique,
)

revision = "0004"
down_revision = "0003"


def of_project() -> sa.Column[str]:
    key = sa.ForeignKey("projects.id", ondelete="CASCADE")
    return sa.Column("project_id", sa.Text, key, nullable=False)


def create_by_node(name: str, *parts: Any, also_keyed_by: tuple[str, ...] = ()) -> None:
    op.create_table(
        name,
        of_project(),
        *required(sa.Text, "node_id", *also_keyed_by),
        *required(sa.Integer, "position"),
        *parts,
        sa.PrimaryKeyConstraint("project_id", "node_id", *also_keyed_by),
    )


def index_by_project(table: str, column: str, *, is_unique: bool = False) -> None:
    name = f"ix_{table}_project_id_{column}"
    op.create_index(name, table, ["project_id", column], unique=is_unique)


def estimates() -> list[sa.Column[Any]]:
    shares = optional(sa.Double, "accuracy", "low", "high", "expanded_precision", "expanded_low")
    return shares + optional(sa.Integer, "expanded_nodes")


def upgrade() -> None:
    create_ordered(
        "projects",
        unique("id"),
        unique("name"),
        sa.Column("dataset_id", sa.Text, sa.ForeignKey("datasets.id"), nullable=False),
        sa.Column("current_job_id", sa.Text, sa.ForeignKey("jobs.id")),
        *required(sa.Integer, "nodes", "rounds", "labels_sent", "labels_in_last_round"),
        *required(sa.JSON, "starting_counts", "spec", "renames"),
        *optional(sa.Integer, "current_round", "retrain_after", "labels_at_refusal"),
        *optional(sa.JSON, "retrain_refusal"),
        *required(MOMENT, "created_at"),
    )
    create_ordered(
        "project_labels",
        of_project(),
        *required(sa.Text, "node_id", "reviewer"),
        *optional(sa.Text, "label", "split"),
        *required(sa.Boolean, "resolves"),
        *required(sa.Integer, "renames_seen"),
        *required(MOMENT, "created_at"),
    )
    index_by_project("project_labels", "seq")
    index_by_project("project_labels", "node_id")
    create_by_node(
        "project_standing",
        *required(sa.Text, "split", "starting_split"),
        *optional(sa.Text, "label", "reviewer", "starting_label"),
        *required(sa.Boolean, "conflict"),
    )
    index_by_project("project_standing", "position")
    create_by_node(
        "project_leases",
        *required(sa.Text, "reviewer"),
        *required(sa.Integer, "turn"),
        *required(MOMENT, "expires_at"),
    )
    create_by_node("project_skips", *required(MOMENT, "created_at"), also_keyed_by=("reviewer",))
    create_ordered(
        "project_rounds",
        of_project(),
        sa.Column("job_id", sa.Text, nullable=False, index=True),
        *required(sa.Text, "dataset_id", "status"),
        *required(sa.Integer, "number", "renames_seen", "nodes", "train", "val", "test"),
        *required(sa.Boolean, "automatic"),
        *estimates(),
        *optional(sa.Integer, "checked", "changed"),
        *optional(sa.Text, "compared_with"),
        *required(MOMENT, "created_at"),
        *optional(MOMENT, "finished_at"),
    )
    index_by_project("project_rounds", "number", is_unique=True)
    op.create_table(
        "project_round_classes",
        sa.Column(
            "round_seq",
            sa.BigInteger().with_variant(sa.Integer, "sqlite"),
            sa.ForeignKey("project_rounds.seq", ondelete="CASCADE"),
            primary_key=True,
        ),
        sa.Column("label", sa.Text, primary_key=True),
        *required(sa.Integer, "train"),
        *optional(sa.Integer, "nodes"),
        *estimates(),
    )
    with op.batch_alter_table("idempotency_keys") as keys:
        keys.add_column(sa.Column("project_id", sa.Text))
        keys.create_index("ix_idempotency_keys_project_id", ["project_id"])
        keys.create_foreign_key(
            "fk_idempotency_keys_project_id", "projects", ["project_id"], ["id"], ondelete="CASCADE"
        )
