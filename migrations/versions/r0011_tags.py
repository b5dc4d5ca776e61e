"""Tags: their separator, their figures, and a report view that counts them."""

import sqlalchemy as sa
from alembic import op

from graphlabel.migrations.versions import r0001_first_schema as first
from graphlabel.migrations.versions import r0008_reports as reports
from graphlabel.migrations.versions.r0001_first_schema import (
    create_ordered,
    optional,
    owner,
    required,
)

revision = "0011"
down_revision = "0010"

MICRO_F1 = ("micro_f1", "micro_f1_low", "micro_f1_high")
BY_TAG = ("recall", "f1")
FIGURES = {
    "stage_scores": ("micro_f1",),
    "job_estimates": MICRO_F1,
    "project_rounds": MICRO_F1,
    "class_estimates": BY_TAG,
    "project_round_classes": BY_TAG,
}

REPORT_TAGS = f"""
    SELECT {reports.JOB}, e.tag, e.given + e.pseudo + e.predicted AS nodes,
           e.given, e.pseudo, e.predicted
    FROM tag_counts e {reports.WITH_JOB}"""


def widened(query: str, last: str, table: str, *columns: str) -> str:
    """New columns go after the `last` one, so that every other keeps its place."""
    before, after = query.split(last)
    return before + ", ".join([last, *(f"{table}.{name}" for name in columns)]) + after


def with_renamed_lists(query: str) -> str:
    for log in ("x", "y"):
        of_class = reports.present_name(log)
        of_list = f"(SELECT t.label FROM project_renamed_lists t WHERE t.seq = {log}.seq)"
        query = query.replace(of_class, f"coalesce({of_list}, {of_class})")
    return query


EARLIER = first.VIEWS | reports.VIEWS
VIEWS = {
    name: widened(EARLIER[name], *addition)
    for name, addition in {
        "report_metrics": ("s.high", "s", "micro_f1"),
        "report_estimates": ("e.expanded_coverage", "e", *MICRO_F1),
        "report_class_estimates": ("e.average_precision", "e", *BY_TAG),
        "report_projects": ("p.created_at", "r", *MICRO_F1),
        "report_rounds": ("r.finished_at", "e", *MICRO_F1),
        "report_round_classes": ("e.expanded_low", "e", *BY_TAG),
    }.items()
} | {"report_agreement": with_renamed_lists(EARLIER["report_agreement"])}


def upgrade() -> None:
    for table, names in FIGURES.items():
        for column in optional(sa.Double, *names):
            op.add_column(table, column)
    for table in ("projects", "audits"):
        op.add_column(table, sa.Column("label_separator", sa.Text))
    create_ordered(
        "tag_counts",
        owner("job_id", "jobs.id"),
        *required(sa.Text, "tag"),
        *required(sa.Integer, "given", "pseudo", "predicted"),
    )
    op.create_table(
        "project_renamed_lists",
        sa.Column(
            "seq",
            sa.BigInteger().with_variant(sa.Integer, "sqlite"),
            sa.ForeignKey("project_labels.seq", ondelete="CASCADE"),
            primary_key=True,
        ),
        *required(sa.Text, "label"),
    )

    connection = op.get_bind()
    is_postgres = connection.dialect.name == "postgresql"
    for name, query in VIEWS.items():
        if is_postgres:
            # Replacing a view keeps its grants, and the views that users have built on it.
            op.execute(f"CREATE OR REPLACE VIEW {name} AS {query}")
        else:
            op.execute(f"DROP VIEW {name}")
            op.execute(f"CREATE VIEW {name} AS {query}")
    op.execute(f"CREATE VIEW report_tags AS {REPORT_TAGS}")
    if is_postgres and connection.scalar(sa.text(reports.HAS_READER)):
        op.execute("GRANT SELECT ON report_tags TO graphlabel_reader")
