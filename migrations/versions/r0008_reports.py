"""Report views for estimates, projects, rounds, reviewers and audits."""

import sqlalchemy as sa
from alembic import op

from graphlabel.migrations.versions.r0001_first_schema import (
    create_ordered,
    optional,
    owner,
    required,
)

revision = "0008"
down_revision = "0007"

JOB = "j.id AS job_id, j.dataset_id, d.name AS dataset_name, j.method, j.finished_at"
WITH_JOB = "JOIN jobs j ON j.id = e.job_id JOIN datasets d ON d.id = j.dataset_id"
ESTIMATE = "e.accuracy, e.low, e.high, e.expanded_nodes, e.expanded_precision, e.expanded_low"

# A settlement is made in sight of the others' labels, so it says nothing about agreement.
LATEST_OPINIONS = """
    SELECT project_id, node_id, reviewer, max(seq) AS seq FROM project_labels
    WHERE NOT resolves OR label IS NULL GROUP BY project_id, node_id, reviewer"""


def present_name(log: str) -> str:
    return f"""coalesce((
        SELECT n.label FROM project_old_names n
        WHERE n.project_id = {log}.project_id AND n.name = {log}.label
          AND n.renames_seen >= {log}.renames_seen
        ORDER BY n.renames_seen LIMIT 1), {log}.label)"""


PAIRED_LABELS = f"""
    SELECT a.project_id, a.reviewer, b.reviewer AS other_reviewer,
           {present_name("x")} AS own, {present_name("y")} AS other
    FROM ({LATEST_OPINIONS}) a
    JOIN ({LATEST_OPINIONS}) b
      ON b.project_id = a.project_id AND b.node_id = a.node_id AND b.reviewer <> a.reviewer
    JOIN project_labels x ON x.seq = a.seq JOIN project_labels y ON y.seq = b.seq
    WHERE x.label IS NOT NULL AND y.label IS NOT NULL"""

# For each pair of reviewers and each class: how often either gave it, and how often both did.
PAIRED_CLASSES = f"""
    SELECT project_id, reviewer, other_reviewer, sum(is_own) AS by_one,
           sum(1 - is_own) AS by_other, sum(CASE WHEN own = other THEN is_own ELSE 0 END) AS by_both
    FROM ({PAIRED_LABELS}) pairs CROSS JOIN (SELECT 1 AS is_own UNION ALL SELECT 0) sides
    GROUP BY project_id, reviewer, other_reviewer, CASE WHEN is_own = 1 THEN own ELSE other END"""

VIEWS = {
    "report_estimates": f"""
        SELECT {JOB}, {ESTIMATE}, e.checked, e.baseline, e.expanded_coverage
        FROM job_estimates e {WITH_JOB}""",
    "report_class_estimates": f"""
        SELECT {JOB}, e.label, e.nodes, {ESTIMATE}, e.average_precision
        FROM class_estimates e {WITH_JOB}""",
    "report_projects": """
        SELECT p.name AS project, p.dataset_id, p.nodes,
               (SELECT count(s.label) FROM project_standing s WHERE s.project_id = p.id)
                   AS reviewed,
               (SELECT count(*) FROM project_standing s WHERE s.project_id = p.id AND s.conflict)
                   AS conflicts,
               p.labels_sent, p.labels_sent - p.labels_in_last_round AS new_labels,
               p.retrain_after, p.rounds, p.current_round, p.current_job_id,
               r.accuracy, r.low, r.high, p.created_at
        FROM projects p
        LEFT JOIN project_rounds r ON r.project_id = p.id AND r.number = p.current_round""",
    # An attempt stores its figures just before it is published, which may never happen.
    "report_rounds": f"""
        SELECT p.name AS project, r.number AS round, r.job_id, r.dataset_id,
               CASE WHEN r.status = 'queued' THEN j.status ELSE r.status END AS status,
               r.number = coalesce(p.current_round, 0) AS is_current, r.automatic,
               j.id IS NULL AS job_deleted, r.nodes, r.train, r.val, r.test,
               {ESTIMATE}, e.checked, e.changed, e.compared_with, r.created_at, r.finished_at
        FROM project_rounds r JOIN projects p ON p.id = r.project_id
        LEFT JOIN project_rounds e ON e.seq = r.seq AND e.status = 'succeeded'
        LEFT JOIN jobs j ON j.id = r.job_id""",
    "report_round_classes": f"""
        SELECT p.name AS project, r.number AS round, r.job_id, r.finished_at,
               e.label, e.train, e.nodes, {ESTIMATE}
        FROM project_round_classes e JOIN project_rounds r ON r.seq = e.round_seq
        JOIN projects p ON p.id = r.project_id
        WHERE r.status = 'succeeded'""",
    "report_reviewers": """
        SELECT p.name AS project, l.reviewer, count(l.label) AS labels,
               CAST(sum(latest.sent) AS BIGINT) AS sent, max(l.created_at) AS last_sent_at
        FROM (SELECT project_id, max(seq) AS seq, count(*) AS sent FROM project_labels
              GROUP BY project_id, node_id, reviewer) latest
        JOIN project_labels l ON l.seq = latest.seq JOIN projects p ON p.id = latest.project_id
        GROUP BY p.name, l.reviewer""",
    "report_agreement": f"""
        SELECT p.name AS project, reviewer, other_reviewer,
               CAST(sum(by_one) AS BIGINT) AS nodes, CAST(sum(by_both) AS BIGINT) AS agreed,
               CAST(sum(by_both) AS DOUBLE PRECISION) / sum(by_one) AS agreement,
               CAST(sum(by_both) * sum(by_one) - sum(by_one * by_other) AS DOUBLE PRECISION)
                   / nullif(sum(by_one) * sum(by_one) - sum(by_one * by_other), 0) AS kappa
        FROM ({PAIRED_CLASSES}) classes JOIN projects p ON p.id = classes.project_id
        GROUP BY p.name, reviewer, other_reviewer""",
    "report_audits": """
        SELECT a.id AS audit_id, a.job_id, p.name AS project, r.number AS round,
               a.min_confidence, a.population, a.size, a.answered, a.errors, a.changed_answers,
               CAST(a.answered - a.errors AS DOUBLE PRECISION) / nullif(a.answered, 0)
                   AS "precision",
               a.low, a.target_precision, a.low >= a.target_precision AS proven,
               a.created_at, a.finished_at
        FROM audits a LEFT JOIN projects p ON p.id = a.project_id
        LEFT JOIN project_rounds r ON r.project_id = a.project_id AND r.job_id = a.job_id""",
}

# The role of deploy/grafana/reader.sql, if that script was run on this database.
HAS_READER = """
    SELECT has_table_privilege(oid, 'report_jobs', 'SELECT') FROM pg_roles
    WHERE rolname = 'graphlabel_reader'"""


def create_estimates(name: str, *parts: sa.Column[object]) -> None:
    create_ordered(
        name,
        owner("job_id", "jobs.id"),
        *optional(sa.Double, "accuracy", "low", "high", "expanded_precision", "expanded_low"),
        *optional(sa.Integer, "expanded_nodes"),
        *parts,
    )


def upgrade() -> None:
    create_estimates(
        "job_estimates",
        *optional(sa.Integer, "checked"),
        *optional(sa.Double, "baseline", "expanded_coverage"),
    )
    create_estimates(
        "class_estimates",
        *required(sa.Text, "label"),
        *optional(sa.Integer, "nodes"),
        *optional(sa.Double, "average_precision"),
    )
    op.create_table(
        "project_old_names",
        sa.Column("project_id", sa.Text, sa.ForeignKey("projects.id", ondelete="CASCADE")),
        *required(sa.Integer, "renames_seen"),
        *required(sa.Text, "name", "label"),
        sa.PrimaryKeyConstraint("project_id", "renames_seen"),
    )
    for name, query in VIEWS.items():
        op.execute(f"CREATE VIEW {name} AS {query}")
    connection = op.get_bind()
    if connection.dialect.name == "postgresql" and connection.scalar(sa.text(HAS_READER)):
        op.execute(f"GRANT SELECT ON {', '.join(VIEWS)} TO graphlabel_reader")
