"""Audits and their samples."""

import sqlalchemy as sa
from alembic import op

from graphlabel.migrations.versions.r0001_first_schema import (
    MOMENT,
    create_ordered,
    optional,
    owner,
    required,
    unique,
)

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    create_ordered(
        "audits",
        unique("id"),
        sa.Column("job_id", sa.Text, nullable=False, index=True),
        owner("project_id", "projects.id", nullable=True),
        owner("lone_job_id", "jobs.id", nullable=True),
        *required(sa.Integer, "renames_seen", "population", "size"),
        *required(sa.Integer, "answered", "errors", "changed_answers"),
        *required(sa.Double, "min_confidence"),
        *required(sa.LargeBinary, "members"),
        *required(sa.JSON, "warnings"),
        *required(MOMENT, "created_at"),
        *optional(sa.Double, "target_precision", "low"),
        *optional(sa.Integer, "allowed_errors"),
        *optional(MOMENT, "finished_at"),
    )
    op.create_table(
        "audit_samples",
        sa.Column("audit_id", sa.Text, sa.ForeignKey("audits.id", ondelete="CASCADE")),
        *required(sa.Integer, "draw", "position"),
        *required(sa.Text, "node_id", "model_label"),
        *optional(sa.Text, "label", "reviewer"),
        *optional(sa.Boolean, "correct"),
        *optional(sa.Integer, "renames_seen"),
        *optional(MOMENT, "answered_at"),
        sa.PrimaryKeyConstraint("audit_id", "draw"),
    )
    with op.batch_alter_table("idempotency_keys") as keys:
        keys.add_column(sa.Column("audit_id", sa.Text))
        keys.create_index("ix_idempotency_keys_audit_id", ["audit_id"])
        keys.create_foreign_key(
            "fk_idempotency_keys_audit_id", "audits", ["audit_id"], ["id"], ondelete="CASCADE"
        )
