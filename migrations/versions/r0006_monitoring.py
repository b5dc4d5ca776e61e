"""Live workers, durations that outlast their jobs, and whether the API has marked its storage."""

import math

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

BOUNDS = (1, 5, 15, 60, 300, 900, 3600, math.inf)


def upgrade() -> None:
    op.create_table(
        "workers",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("lease_expires_at", sa.DateTime(timezone=True), nullable=False),
    )
    durations = op.create_table(
        "job_durations",
        sa.Column("bucket", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("jobs", sa.BigInteger, nullable=False),
        sa.Column("seconds", sa.Double, nullable=False),
    )
    query = "SELECT run_seconds FROM jobs WHERE status = 'succeeded' AND run_seconds IS NOT NULL"
    stored = op.get_bind().scalars(sa.text(query)).all()
    for bucket, (low, high) in enumerate(zip((-math.inf, *BOUNDS), BOUNDS, strict=False)):
        within = [seconds for seconds in stored if low < seconds <= high]
        op.bulk_insert(durations, [{"bucket": bucket, "jobs": len(within), "seconds": sum(within)}])
    op.add_column(
        "installation",
        sa.Column("has_marked_storage", sa.Boolean, nullable=False, server_default=sa.false()),
    )
