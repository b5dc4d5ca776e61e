"""The first schema. Like every revision, it imports nothing that may change later."""

import uuid
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

MOMENT = sa.DateTime(timezone=True)

VIEWS = {
    "report_jobs": """
        SELECT j.id AS job_id, j.dataset_id, d.name AS dataset_name, d.nodes, j.method, j.spec,
               j.status, j.stage, j.fraction, j.attempt, j.failures, j.worker, j.device,
               j.error_code, j.error_detail, j.created_at, j.started_at, j.finished_at,
               j.run_seconds
        FROM jobs j JOIN datasets d ON d.id = j.dataset_id""",
    "report_metrics": """
        SELECT s.job_id, j.dataset_id, d.name AS dataset_name, j.method, j.finished_at, s.stage,
               s.model, s.split, s.support, s.accuracy, s.accuracy_std, s.macro_f1, s.low, s.high
        FROM stage_scores s JOIN jobs j ON j.id = s.job_id
        JOIN datasets d ON d.id = j.dataset_id""",
    "report_class_metrics": """
        SELECT s.job_id, j.dataset_id, d.name AS dataset_name, j.method, j.finished_at, s.stage,
               s.model, s.split, s.label, s.support, s."precision", s.recall, s.f1
        FROM class_scores s JOIN jobs j ON j.id = s.job_id
        JOIN datasets d ON d.id = j.dataset_id""",
    "report_labels": """
        SELECT j.id AS job_id, j.dataset_id, r.position, r.node_id, r.label, r.confidence,
               r.source, r.pseudo_label, r.rank, r.score
        FROM label_rows r JOIN jobs j ON j.seq = r.job_seq AND j.attempt = r.attempt
        WHERE j.status = 'succeeded'""",
}


def required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def optional(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name in names]


def unique(name: str) -> sa.Column[str]:
    return sa.Column(name, sa.Text, nullable=False, unique=True)


def owner(name: str, target: str, *, nullable: bool = False) -> sa.Column[str]:
    key = sa.ForeignKey(target, ondelete="CASCADE")
    return sa.Column(name, sa.Text, key, nullable=nullable, index=True)


def create_ordered(name: str, *parts: Any) -> None:
    seq = sa.Column("seq", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True)
    op.create_table(name, seq, *parts, sqlite_autoincrement=True)


def create_work(name: str, *parts: Any) -> None:
    create_ordered(
        name,
        unique("id"),
        *required(sa.Text, "status", "stage"),
        *required(sa.Integer, "attempt", "failures"),
        *required(sa.Double, "fraction"),
        *required(MOMENT, "created_at"),
        *optional(MOMENT, "lease_expires_at", "started_at", "finished_at"),
        *optional(sa.Text, "worker", "error_code", "error_detail"),
        *optional(sa.Double, "run_seconds"),
        *parts,
    )
    op.create_index(f"ix_{name}_status_seq", name, ["status", "seq"])


def create_scores(name: str, *parts: Any) -> None:
    scored = required(sa.Text, "stage", "model", "split") + required(sa.Integer, "support")
    create_ordered(name, owner("job_id", "jobs.id"), *scored, *parts)


def upgrade() -> None:
    create_ordered(
        "datasets",
        unique("id"),
        *optional(sa.Text, "name", "parent_id"),
        sa.Column("graph_id", sa.Text, nullable=False, index=True),
        *required(sa.Integer, "nodes"),
        *required(sa.JSON, "shape", "classes", "warnings", "report"),
        *required(MOMENT, "created_at"),
    )
    create_work(
        "jobs",
        sa.Column("dataset_id", sa.Text, sa.ForeignKey("datasets.id"), nullable=False, index=True),
        *required(sa.Text, "method"),
        *required(sa.JSON, "spec", "warnings"),
        *optional(sa.Text, "device"),
        *required(sa.Boolean, "has_model", "has_review"),
    )
    create_work(
        "analyses",
        owner("job_id", "jobs.id"),
        *required(sa.Text, "kind"),
        sa.UniqueConstraint("job_id", "kind"),
    )
    op.create_table(
        "label_rows",
        *required(sa.BigInteger, "job_seq"),
        *required(sa.Integer, "attempt", "position"),
        *required(sa.Text, "node_id", "label", "source"),
        *required(sa.Double, "confidence"),
        *optional(sa.Text, "pseudo_label"),
        *optional(sa.Integer, "rank"),
        *optional(sa.Double, "score"),
        sa.PrimaryKeyConstraint("job_seq", "attempt", "position"),
        sqlite_with_rowid=False,
    )
    create_scores(
        "stage_scores",
        *required(sa.Double, "accuracy"),
        *optional(sa.Double, "accuracy_std", "macro_f1", "low", "high"),
    )
    create_scores(
        "class_scores",
        *required(sa.Text, "label"),
        *required(sa.Double, "precision", "recall", "f1"),
    )
    create_ordered(
        "scraps",
        *required(sa.Text, "work", "work_id"),
        *required(sa.BigInteger, "work_seq"),
        *required(sa.Integer, "attempt"),
    )
    op.create_table(
        "idempotency_keys",
        sa.Column("key_hash", sa.Text, primary_key=True),
        *required(sa.Text, "fingerprint"),
        owner("dataset_id", "datasets.id", nullable=True),
        owner("job_id", "jobs.id", nullable=True),
    )
    create_ordered(
        "api_keys",
        unique("id"),
        unique("secret_hash"),
        *required(sa.Text, "name", "role"),
        *required(MOMENT, "created_at"),
        *optional(MOMENT, "revoked_at"),
    )
    installation = op.create_table("installation", sa.Column("id", sa.Text, primary_key=True))
    op.bulk_insert(installation, [{"id": uuid.uuid4().hex}])
    for name, query in VIEWS.items():
        op.execute(f"CREATE VIEW {name} AS {query}")
