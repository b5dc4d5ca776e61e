"""Everything that outlives a process: SQL tables, and files in a folder or a bucket."""

from graphlabel.store.analyses import Space
from graphlabel.store.dataset_files import NewDataset
from graphlabel.store.datasets import DatasetRecord
from graphlabel.store.errors import (
    ConflictError,
    NotFoundError,
    QueueFullError,
    StorageFullError,
    UnavailableError,
)
from graphlabel.store.idempotency import Idempotency
from graphlabel.store.jobs import JobRecord
from graphlabel.store.keys import ApiKey, Role
from graphlabel.store.paging import Page
from graphlabel.store.results import LabelFilter, MetricRow
from graphlabel.store.rows import Rows
from graphlabel.store.store import Store
from graphlabel.store.tables import Status

__all__ = [
    "ApiKey",
    "ConflictError",
    "DatasetRecord",
    "Idempotency",
    "JobRecord",
    "LabelFilter",
    "MetricRow",
    "NewDataset",
    "NotFoundError",
    "Page",
    "QueueFullError",
    "Role",
    "Rows",
    "Space",
    "Status",
    "StorageFullError",
    "Store",
    "UnavailableError",
]
