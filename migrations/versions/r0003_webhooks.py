"""Webhooks, and the deliveries of their events."""

import sqlalchemy as sa
from alembic import op

from graphlabel.migrations.versions.r0001_first_schema import (
    MOMENT,
    create_ordered,
    create_work,
    optional,
    owner,
    required,
    unique,
)

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    create_ordered(
        "webhooks",
        unique("id"),
        *required(sa.Text, "url", "secret"),
        *required(sa.JSON, "events"),
        *required(MOMENT, "created_at"),
        *optional(MOMENT, "disabled_at"),
    )
    create_work(
        "deliveries",
        owner("webhook_id", "webhooks.id"),
        *required(sa.Text, "type", "body"),
        *required(MOMENT, "due_at"),
        *optional(sa.Integer, "response_status"),
    )
    with op.batch_alter_table("idempotency_keys") as keys:
        keys.add_column(sa.Column("webhook_id", sa.Text))
        keys.create_index("ix_idempotency_keys_webhook_id", ["webhook_id"])
        keys.create_foreign_key(
            "fk_idempotency_keys_webhook_id", "webhooks", ["webhook_id"], ["id"], ondelete="CASCADE"
        )
