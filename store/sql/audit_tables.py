"""The tables of audits. A change here needs a revision in migrations/versions."""

from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Integer, LargeBinary, Table, Text

from graphlabel.store.sql.tables import _owner, metadata, ordered_table
from graphlabel.store.sql.types import AnyText, Moment

audits = ordered_table(
    "audits",
    Column("id", AnyText, nullable=False, unique=True),
    Column("job_id", AnyText, nullable=False, index=True),
    # One of these two is set, and the audit is deleted with it. So a project's outlives its job.
    _owner("project_id", "projects.id", nullable=True),
    _owner("lone_job_id", "jobs.id", nullable=True),
    Column("renames_seen", Integer, nullable=False),
    Column("min_confidence", Double, nullable=False),
    Column("target_precision", Double),
    Column("allowed_errors", Integer),
    Column("population", Integer, nullable=False),
    # A bit for each of the job's nodes. A project's log moves on, and the population must not.
    Column("members", LargeBinary, nullable=False),
    Column("size", Integer, nullable=False),
    Column("answered", Integer, nullable=False, default=0),
    Column("errors", Integer, nullable=False, default=0),
    Column("changed_answers", Integer, nullable=False, default=0),
    Column("low", Double),
    Column("warnings", JSON, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("finished_at", Moment),
    Column("label_separator", AnyText),
)

audit_samples = Table(
    "audit_samples",
    metadata,
    Column("audit_id", Text, ForeignKey("audits.id", ondelete="CASCADE"), primary_key=True),
    Column("draw", Integer, primary_key=True),
    Column("position", Integer, nullable=False),
    Column("node_id", AnyText, nullable=False),
    Column("model_label", AnyText, nullable=False),
    Column("label", AnyText),
    Column("correct", Boolean),
    Column("reviewer", AnyText),
    Column("renames_seen", Integer),
    Column("answered_at", Moment),
)
