"""What jobs need and what workers have. A job that is already waiting fits any worker."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

COLUMNS = {
    "jobs": ("needs_memory", "needs_memory_beside_gpu", "needs_gpu_memory"),
    "workers": ("memory", "gpu_memory", "slots"),
}


def upgrade() -> None:
    for table, names in COLUMNS.items():
        for name in names:
            op.add_column(table, sa.Column(name, sa.BigInteger, nullable=False, server_default="0"))
