"""The current schema. A change here needs a revision in migrations/versions."""

from enum import StrEnum
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    false,
)

from graphlabel.store.sql.types import AnyText, Moment


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELED = "canceled"

    @property
    def finished(self) -> bool:
        return self not in (Status.QUEUED, Status.RUNNING)


metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def ordered_table(name: str, *parts: Any) -> Table:
    """`seq` orders the rows, and is never used twice."""
    seq = Column("seq", BigInteger().with_variant(Integer, "sqlite"), primary_key=True)
    return Table(name, metadata, seq, *parts, sqlite_autoincrement=True)


def _owner(name: str, target: str, *, nullable: bool = False) -> Column[str]:
    key = ForeignKey(target, ondelete="CASCADE")
    return Column(name, AnyText, key, nullable=nullable, index=True)


def _leased_work() -> list[Any]:
    """What the queue needs of a table."""
    return [
        Column("id", AnyText, nullable=False, unique=True),
        Column("status", Text, nullable=False, default=Status.QUEUED),
        Column("attempt", Integer, nullable=False, default=0),
        Column("failures", Integer, nullable=False, default=0),
        Column("worker", Text),
        Column("lease_expires_at", Moment),
        Column("stage", AnyText, nullable=False, default=Status.QUEUED),
        Column("fraction", Double, nullable=False, default=0),
        Column("error_code", Text),
        Column("error_detail", AnyText),
        Column("created_at", Moment, nullable=False),
        Column("started_at", Moment),
        Column("finished_at", Moment),
        Column("run_seconds", Double),
        Index(None, "status", "seq"),
    ]


def _counts(*names: str) -> list[Column[int]]:
    return [Column(name, BigInteger, nullable=False, server_default="0") for name in names]


def _scored() -> list[Any]:
    return [
        _owner("job_id", "jobs.id"),
        Column("stage", AnyText, nullable=False),
        Column("model", AnyText, nullable=False),
        Column("split", AnyText, nullable=False),
        Column("support", Integer, nullable=False),
    ]


def estimate_columns() -> list[Any]:
    """The estimated accuracy, and the expanded set's size and estimated precision."""
    return [
        *(Column(name, Double) for name in ("accuracy", "low", "high")),
        Column("expanded_nodes", Integer),
        *(Column(name, Double) for name in ("expanded_precision", "expanded_low")),
    ]


def micro_f1_columns() -> list[Any]:
    """An estimate for tags, with its interval."""
    return [Column(name, Double) for name in ("micro_f1", "micro_f1_low", "micro_f1_high")]


def tag_estimate_columns() -> list[Any]:
    return [Column(name, Double) for name in ("recall", "f1")]


datasets = ordered_table(
    "datasets",
    Column("id", AnyText, nullable=False, unique=True),
    Column("name", AnyText),
    # No foreign key: a dataset never changes, even when its parent is deleted.
    Column("parent_id", Text),
    Column("graph_id", Text, nullable=False, index=True),
    Column("nodes", Integer, nullable=False),
    Column("shape", JSON, nullable=False),
    Column("classes", JSON, nullable=False),
    Column("warnings", JSON, nullable=False),
    Column("report", JSON, nullable=False),
    Column("created_at", Moment, nullable=False),
)

jobs = ordered_table(
    "jobs",
    *_leased_work(),
    Column("dataset_id", AnyText, ForeignKey("datasets.id"), nullable=False, index=True),
    Column("method", AnyText, nullable=False),
    Column("spec", JSON, nullable=False),
    Column("device", Text),
    Column("warnings", JSON, nullable=False, default=()),
    Column("has_model", Boolean, nullable=False, default=False),
    Column("has_review", Boolean, nullable=False, default=False),
    Column("text_encoder", JSON(none_as_null=True)),
    *_counts("needs_memory", "needs_memory_beside_gpu", "needs_gpu_memory"),
)

analyses = ordered_table(
    "analyses",
    *_leased_work(),
    _owner("job_id", "jobs.id"),
    Column("kind", Text, nullable=False),
    UniqueConstraint("job_id", "kind"),
)

job_parts = ordered_table(
    "job_parts",
    *_leased_work(),
    _owner("job_id", "jobs.id"),
    Column("name", Text, nullable=False),
    # The name of the attempt, at the job or at a seat, that claimed it last.
    Column("holder", Text),
    UniqueConstraint("job_id", "name"),
)

# A worker that claims one helps with a job's parts.
job_seats = ordered_table(
    "job_seats",
    *_leased_work(),
    _owner("job_id", "jobs.id"),
    Column("on_gpu", Boolean, nullable=False),
)

# A foreign key would be checked for each of a million rows. `leftover_marks` does its work.
label_rows = Table(
    "label_rows",
    metadata,
    Column("job_seq", BigInteger, primary_key=True),
    Column("attempt", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("node_id", AnyText, nullable=False),
    Column("label", AnyText, nullable=False),
    Column("confidence", Double, nullable=False),
    Column("source", Text, nullable=False),
    Column("pseudo_label", AnyText),
    Column("rank", Integer),
    Column("score", Double),
    sqlite_with_rowid=False,
)

stage_scores = ordered_table(
    "stage_scores",
    *_scored(),
    Column("accuracy", Double, nullable=False),
    Column("accuracy_std", Double),
    Column("macro_f1", Double),
    Column("low", Double),
    Column("high", Double),
    Column("micro_f1", Double),
)

class_scores = ordered_table(
    "class_scores",
    *_scored(),
    Column("label", AnyText, nullable=False),
    Column("precision", Double, nullable=False),
    Column("recall", Double, nullable=False),
    Column("f1", Double, nullable=False),
)

job_estimates = ordered_table(
    "job_estimates",
    _owner("job_id", "jobs.id"),
    *estimate_columns(),
    Column("checked", Integer),
    Column("baseline", Double),
    Column("expanded_coverage", Double),
    *micro_f1_columns(),
)

class_estimates = ordered_table(
    "class_estimates",
    _owner("job_id", "jobs.id"),
    Column("label", AnyText, nullable=False),
    Column("nodes", Integer),
    *estimate_columns(),
    Column("average_precision", Double),
    *tag_estimate_columns(),
)

tag_counts = ordered_table(
    "tag_counts",
    _owner("job_id", "jobs.id"),
    Column("tag", AnyText, nullable=False),
    *(Column(source, Integer, nullable=False) for source in ("given", "pseudo", "predicted")),
)

webhooks = ordered_table(
    "webhooks",
    Column("id", AnyText, nullable=False, unique=True),
    Column("url", AnyText, nullable=False),
    Column("events", JSON, nullable=False),
    # Signing needs the secret itself, so a hash would not do.
    Column("secret", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("disabled_at", Moment),
)

deliveries = ordered_table(
    "deliveries",
    *_leased_work(),
    _owner("webhook_id", "webhooks.id"),
    Column("type", Text, nullable=False),
    Column("body", AnyText, nullable=False),
    Column("due_at", Moment, nullable=False),
    Column("response_status", Integer),
)

# Attempts that may have written rows or files which no finished work owns.
leftover_marks = ordered_table(
    "scraps",
    Column("work", Text, nullable=False),
    Column("work_id", Text, nullable=False),
    Column("work_seq", BigInteger, nullable=False),
    Column("attempt", Integer, nullable=False),
)

idempotency_keys = Table(
    "idempotency_keys",
    metadata,
    Column("key_hash", Text, primary_key=True),
    Column("fingerprint", AnyText, nullable=False),
    _owner("dataset_id", "datasets.id", nullable=True),
    _owner("job_id", "jobs.id", nullable=True),
    _owner("webhook_id", "webhooks.id", nullable=True),
    _owner("audit_id", "audits.id", nullable=True),
    _owner("project_id", "projects.id", nullable=True),
)

# One random id, by which the sweeper knows that the stored files belong to this database.
installation = Table(
    "installation",
    metadata,
    Column("id", Text, primary_key=True),
    Column("has_marked_storage", Boolean, nullable=False, server_default=false()),
)

workers = Table(
    "workers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("lease_expires_at", Moment, nullable=False),
    *_counts("memory", "gpu_memory", "slots"),
)

# Totals over every job that ever succeeded. Prometheus would take a fall for a restart.
job_durations = Table(
    "job_durations",
    metadata,
    Column("bucket", Integer, primary_key=True, autoincrement=False),
    Column("jobs", BigInteger, nullable=False),
    Column("seconds", Double, nullable=False),
)

api_keys = ordered_table(
    "api_keys",
    Column("id", AnyText, nullable=False, unique=True),
    Column("name", AnyText, nullable=False),
    Column("role", Text, nullable=False),
    Column("secret_hash", Text, nullable=False, unique=True),
    Column("created_at", Moment, nullable=False),
    Column("revoked_at", Moment),
)
