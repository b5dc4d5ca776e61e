"""What the service answers about a project."""

from datetime import datetime
from typing import Any

from pydantic import Field

from graphlabel.client.answers.records import LabelCounts, Record, Tags
from graphlabel.core.errors import Notice
from graphlabel.core.results.auto_metrics import ClassPrecision, Estimate


class Rename(Record):
    old: str
    new: str
    reviewer: str
    created_at: datetime


class ProjectState(Record):
    name: str
    dataset_id: str
    nodes: int
    labeled: LabelCounts
    classes: list[str]
    multi_label: bool = False
    label_separator: str | None = None
    conflicts: int
    current_job_id: str | None
    current_round: int | None
    pending_job_id: str | None
    rounds: int
    new_labels: int
    retrain_after: int | None
    spec: dict[str, Any]
    renames: list[Rename]
    warnings: list[Notice]
    created_at: datetime


class ProjectLabelRow(Record):
    node_id: str
    label: str | None
    labels: Tags = None
    confidence: float | None
    source: str | None
    given_label: str | None
    given_labels: Tags = None
    given_split: str | None
    reviewer: str | None
    probabilities: dict[str, float | None] | None = None
    attributes: dict[str, Any] | None = None


class StoredLabels(Record):
    stored: int
    reviewer: str
    warnings: list[Notice]


class Opinion(Record):
    reviewer: str
    label: str
    labels: Tags = None
    created_at: datetime


class HistoryRow(Record):
    node_id: str
    label: str | None
    labels: Tags = None
    reviewer: str
    created_at: datetime
    split: str | None
    resolves: bool


class Conflict(Record):
    node_id: str
    labels: list[str]
    opinions: list[Opinion]


class ReviewerRow(Record):
    reviewer: str
    labels: int
    sent: int
    last_sent_at: datetime


class QueueItem(Record):
    node_id: str
    label: str | None
    labels: Tags = None
    confidence: float | None
    attributes: dict[str, Any]
    expires_at: datetime


class AddedRows(Record):
    nodes: int
    added: int
    replaced: int
    edges: int
    labels: int
    tables: dict[str, int] = Field(default_factory=dict)
    first_assigned_id: str | None
    warnings: list[Notice]
    files: list[dict[str, Any]] = Field(repr=False)


class ExpandedSet(Record):
    nodes: int
    precision: float | None
    low: float | None
    per_class: list[ClassPrecision]


class Round(Record):
    number: int
    job_id: str
    dataset_id: str
    status: str
    current: bool
    automatic: bool
    job_deleted: bool
    nodes: int
    labeled: LabelCounts
    train_per_class: dict[str, int]
    estimate: Estimate | None
    expansion: ExpandedSet | None
    changed: int | None
    compared_with: str | None
    created_at: datetime
    finished_at: datetime | None
