"""What the service answers. Fields and values that a newer service adds do no harm."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from graphlabel.core.errors import Notice


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class LabelCounts(Record):
    train: int
    val: int
    test: int


class View(Record):
    name: str
    dimensions: int


class Dataset(Record):
    id: str
    name: str | None
    parent_id: str | None
    nodes: int
    edges: int
    classes: list[str]
    labeled: LabelCounts
    views: list[View]
    warnings: list[Notice]
    files: list[dict[str, Any]] = Field(repr=False)
    """How each file was understood."""
    created_at: datetime


class Progress(Record):
    stage: str
    fraction: float


class Job(Record):
    id: str
    dataset_id: str
    dataset_name: str | None
    status: str
    """queued, running, succeeded, failed or canceled."""
    spec: dict[str, Any]
    """With every default filled in. It can be sent again."""
    progress: Progress
    attempt: int
    device: str | None
    warnings: list[Notice]
    error: Notice | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None

    @property
    def finished(self) -> bool:
        return self.finished_at is not None


class LabelRow(Record):
    node_id: str
    label: str
    confidence: float
    source: str
    probabilities: dict[str, float] | None = None


class ExpandedRow(Record):
    node_id: str
    label: str
    source: str
    rank: int | None
    score: float | None


class SuspectRow(Record):
    node_id: str
    label: str
    suggested_label: str
    score: float


class SuggestionRow(Record):
    node_id: str
    score: float
