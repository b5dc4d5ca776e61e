"""The parts of a job, and the seats of the workers that help with them."""

import sqlalchemy as sa

from graphlabel.migrations.versions.r0001_first_schema import create_work, optional, owner, required

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    create_work(
        "job_parts",
        owner("job_id", "jobs.id"),
        *required(sa.Text, "name"),
        *optional(sa.Text, "holder"),
        sa.UniqueConstraint("job_id", "name"),
    )
    create_work("job_seats", owner("job_id", "jobs.id"), *required(sa.Boolean, "on_gpu"))
