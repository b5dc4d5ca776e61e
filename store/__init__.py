"""Everything that outlives a process: SQL tables, and files in a folder or a bucket."""

from graphlabel.store.datasets.catalog import DatasetRecord
from graphlabel.store.datasets.layout import NewDataset
from graphlabel.store.errors import (
    ConflictError,
    NotFoundError,
    QueueFullError,
    StorageFullError,
    UnavailableError,
)
from graphlabel.store.files.rows import Rows
from graphlabel.store.idempotency import Idempotency
from graphlabel.store.keys import ApiKey, Role
from graphlabel.store.projects.records import ProjectRecord
from graphlabel.store.queue.jobs import JobRecord
from graphlabel.store.results.analyses import Space
from graphlabel.store.results.catalog import MetricRow
from graphlabel.store.results.node_rows import LabelFilter, LabelQuery
from graphlabel.store.sql.paging import Page
from graphlabel.store.sql.tables import Status
from graphlabel.store.store import Store

__all__ = [
    "ApiKey",
    "ConflictError",
    "DatasetRecord",
    "Idempotency",
    "JobRecord",
    "LabelFilter",
    "LabelQuery",
    "MetricRow",
    "NewDataset",
    "NotFoundError",
    "Page",
    "ProjectRecord",
    "QueueFullError",
    "Role",
    "Rows",
    "Space",
    "Status",
    "StorageFullError",
    "Store",
    "UnavailableError",
]
