"""The tables of projects. A change here needs a revision in migrations/versions."""

from typing import Any

from sqlalchemy import JSON, Boolean, Column, ForeignKey, Index, Integer, Table, Text

from graphlabel.store.sql.tables import (
    Status,
    estimate_columns,
    metadata,
    micro_f1_columns,
    ordered_table,
    tag_estimate_columns,
)
from graphlabel.store.sql.types import AnyText, Moment


def of_project(*, primary_key: bool = False) -> Column[str]:
    key = ForeignKey("projects.id", ondelete="CASCADE")
    return Column("project_id", Text, key, nullable=False, primary_key=primary_key)


def _node_table(name: str, *parts: Any) -> Table:
    node_id = Column("node_id", AnyText, primary_key=True)
    return Table(name, metadata, of_project(primary_key=True), node_id, *parts)


projects = ordered_table(
    "projects",
    Column("id", Text, nullable=False, unique=True),
    Column("name", AnyText, nullable=False, unique=True),
    Column("dataset_id", AnyText, ForeignKey("datasets.id"), nullable=False),
    Column("nodes", Integer, nullable=False),
    Column("starting_counts", JSON, nullable=False),
    Column("spec", JSON, nullable=False),
    Column("renames", JSON, nullable=False, default=()),
    Column("current_job_id", AnyText, ForeignKey("jobs.id")),
    Column("current_round", Integer),
    Column("rounds", Integer, nullable=False, default=0),
    Column("labels_sent", Integer, nullable=False, default=0),
    Column("labels_in_last_round", Integer, nullable=False, default=0),
    Column("retrain_after", Integer),
    Column("retrain_refusal", JSON(none_as_null=True)),
    Column("labels_at_refusal", Integer),
    Column("label_separator", AnyText),
    Column("created_at", Moment, nullable=False),
)

# The log. Its rows are never changed, and only deleting their project removes them.
project_labels = ordered_table(
    "project_labels",
    of_project(),
    Column("node_id", AnyText, nullable=False),
    Column("label", AnyText),
    Column("split", Text),
    Column("reviewer", AnyText, nullable=False),
    Column("resolves", Boolean, nullable=False),
    # The renames that came before it. Only later ones apply to its label.
    Column("renames_seen", Integer, nullable=False),
    Column("created_at", Moment, nullable=False),
    Index(None, "project_id", "seq"),
    Index(None, "project_id", "node_id"),
)

# `projects.renames` for the report views. A class that was called `name` until the rename that
# came after `renames_seen` others is now called `label`.
project_old_names = Table(
    "project_old_names",
    metadata,
    of_project(primary_key=True),
    Column("renames_seen", Integer, primary_key=True),
    Column("name", AnyText, nullable=False),
    Column("label", AnyText, nullable=False),
)

# The same for tags: what a row of the log says now, if one of its tags was renamed since.
project_renamed_lists = Table(
    "project_renamed_lists",
    metadata,
    Column("seq", ForeignKey("project_labels.seq", ondelete="CASCADE"), primary_key=True),
    Column("label", AnyText, nullable=False),
)

# What the log comes to for each node that it names. `label` is null if all were withdrawn.
project_standing = _node_table(
    "project_standing",
    Column("position", Integer, nullable=False),
    Column("label", AnyText),
    Column("split", Text, nullable=False),
    Column("reviewer", AnyText),
    Column("conflict", Boolean, nullable=False),
    Column("starting_label", AnyText),
    Column("starting_split", Text, nullable=False),
    Index(None, "project_id", "position"),
)

project_leases = _node_table(
    "project_leases",
    Column("position", Integer, nullable=False),
    Column("reviewer", AnyText, nullable=False),
    # The order in which its reviewer is shown it.
    Column("turn", Integer, nullable=False),
    Column("expires_at", Moment, nullable=False),
)

project_skips = _node_table(
    "project_skips",
    Column("reviewer", AnyText, primary_key=True),
    Column("position", Integer, nullable=False),
    Column("created_at", Moment, nullable=False),
)

project_rounds = ordered_table(
    "project_rounds",
    of_project(),
    Column("number", Integer, nullable=False),
    # No foreign keys: a round's figures outlive its job and its dataset.
    Column("job_id", AnyText, nullable=False, index=True),
    Column("dataset_id", AnyText, nullable=False),
    # Queued until the job ends, and then as it ended.
    Column("status", Text, nullable=False, default=Status.QUEUED),
    Column("automatic", Boolean, nullable=False),
    Column("renames_seen", Integer, nullable=False),
    *(Column(name, Integer, nullable=False) for name in ("nodes", "train", "val", "test")),
    *estimate_columns(),
    *micro_f1_columns(),
    Column("checked", Integer),
    Column("changed", Integer),
    Column("compared_with", AnyText),
    Column("created_at", Moment, nullable=False),
    Column("finished_at", Moment),
    Index(None, "project_id", "number", unique=True),
)

project_round_classes = Table(
    "project_round_classes",
    metadata,
    Column("round_seq", ForeignKey("project_rounds.seq", ondelete="CASCADE"), primary_key=True),
    Column("label", AnyText, primary_key=True),
    Column("train", Integer, nullable=False),
    Column("nodes", Integer),
    *estimate_columns(),
    *tag_estimate_columns(),
)
