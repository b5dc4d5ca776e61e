"""A round's figures, copied from its job so that they outlive it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Row, delete, insert, select, update

from graphlabel.core.data.labels import Labels
from graphlabel.core.results.auto_metrics import ClassPrecision, Estimate
from graphlabel.core.results.metrics import Metrics
from graphlabel.store.projects.records import in_statements
from graphlabel.store.projects.summary import LabelCounts, train_counts
from graphlabel.store.sql.project_tables import project_round_classes, project_rounds
from graphlabel.store.sql.tables import Status


class ExpandedSet(BaseModel):
    nodes: int = Field(description="Its pseudo-labels.")
    precision: float | None
    low: float | None
    per_class: list[ClassPrecision]


class Round(BaseModel):
    number: int
    job_id: str
    dataset_id: str = Field(description="The snapshot of the labels that it trained on.")
    status: Status
    current: bool
    automatic: bool = Field(description="Whether `retrain_after` started it.")
    job_deleted: bool = Field(description="If so, the project cannot go back to it.")
    nodes: int
    labeled: LabelCounts
    train_per_class: dict[str, int] = Field(description="Empty until it has succeeded.")
    estimate: Estimate | None
    expansion: ExpandedSet | None
    changed: int | None = Field(description="Answers that differ from those of `compared_with`.")
    compared_with: str | None = Field(description="The job that was current when it finished.")
    created_at: datetime
    finished_at: datetime | None


@dataclass(frozen=True)
class Figures:
    labels: Labels
    metrics: Metrics
    changed: int | None = None
    compared_with: str | None = None

    def store(self, connection: Connection, round_seq: int) -> None:
        """It can be repeated, as by a job's next attempt."""
        estimate, expansion = self.metrics.estimate, self.metrics.expansion
        values = {"changed": self.changed, "compared_with": self.compared_with}
        values |= _fields(estimate, "accuracy", "low", "high", "checked") | _expanded(expansion)
        values |= _fields(estimate, "micro_f1", "micro_f1_low", "micro_f1_high")
        connection.execute(
            update(project_rounds).where(project_rounds.c.seq == round_seq).values(values)
        )
        classes = project_round_classes
        connection.execute(delete(classes).where(classes.c.round_seq == round_seq))
        if rows := self._class_rows():
            connection.execute(insert(classes).values(round_seq=round_seq), rows)

    def _class_rows(self) -> list[dict[str, Any]]:
        estimate, expansion = self.metrics.estimate, self.metrics.expansion
        estimates = {each.label: each for each in estimate.per_class} if estimate else {}
        expanded = {each.label: each for each in expansion.per_class} if expansion else {}
        train = train_counts(self.labels)
        return [
            {"label": label, "train": train.get(label, 0)}
            | _fields(estimates.get(label), "nodes", "accuracy", "low", "high", "recall", "f1")
            | _expanded(expanded.get(label))
            for label in {*train, *estimates, *expanded}
        ]


def describe_rounds(
    connection: Connection, rows: Sequence[Row[Any]], current_round: int | None
) -> list[Round]:
    """`rows` are those of `project_rounds`, each with the `job_status` that its job has now."""
    classes: dict[int, list[Row[Any]]] = defaultdict(list)
    for some in in_statements([row.seq for row in rows if row.status == Status.SUCCEEDED]):
        query = select(project_round_classes).where(project_round_classes.c.round_seq.in_(some))
        for each in sorted(connection.execute(query), key=lambda each: each.label):
            classes[each.round_seq].append(each)
    return [_described(row, classes[row.seq], current_round) for row in rows]


def _described(row: Row[Any], classes: Sequence[Row[Any]], current_round: int | None) -> Round:
    stored = row._asdict()
    estimated = [each._asdict() for each in classes if each.accuracy is not None]
    expanded = [
        {"label": each.label, **_as_expansion(each)}
        for each in classes
        if each.expanded_nodes is not None
    ]
    figures = {
        "estimate": None if row.accuracy is None else stored | {"per_class": estimated},
        "expansion": None
        if row.expanded_nodes is None
        else _as_expansion(row) | {"per_class": expanded},
        "changed": row.changed,
        "compared_with": row.compared_with,
    }
    derived = {
        "status": row.job_status if row.status == Status.QUEUED else row.status,
        "current": row.number == current_round,
        "job_deleted": row.job_status is None,
        "labeled": stored,
        "train_per_class": {each.label: each.train for each in classes},
    }
    # An attempt stores its figures just before it is published, which may never happen.
    shown = figures if row.status == Status.SUCCEEDED else dict.fromkeys(figures)
    return Round.model_validate(stored | derived | shown)


def _fields(figures: BaseModel | None, *names: str) -> dict[str, Any]:
    return {name: getattr(figures, name) if figures else None for name in names}


def _expanded(figures: BaseModel | None) -> dict[str, Any]:
    found = _fields(figures, "nodes", "precision", "low")
    return {f"expanded_{name}": value for name, value in found.items()}


def _as_expansion(row: Row[Any]) -> dict[str, Any]:
    return {name: getattr(row, f"expanded_{name}") for name in ("nodes", "precision", "low")}
