"""What a job produced: saved under its attempt, and readable once that is published."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict
from sqlalchemy import select

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.data.dataset import Dataset
from graphlabel.core.results.metrics import Metrics
from graphlabel.core.results.result import Result, Source, TrainedModel
from graphlabel.store.attempts.attempt import Attempt
from graphlabel.store.errors import ConflictError
from graphlabel.store.files.folder import Folder
from graphlabel.store.files.rows import Condition, Rows, any_contains, is_any_of, is_at_least
from graphlabel.store.files.storage import Files
from graphlabel.store.queue.claims import Publication
from graphlabel.store.queue.jobs import JobRecord
from graphlabel.store.results import arrow_tables
from graphlabel.store.results.label_rows import write_label_rows
from graphlabel.store.sql.database import Database
from graphlabel.store.sql.paging import DEFAULT_LIMIT, Page, fetch_page, matching
from graphlabel.store.sql.tables import class_scores, datasets, jobs, stage_scores

_SCORES = select(
    stage_scores,
    jobs.c.dataset_id,
    jobs.c.method,
    jobs.c.finished_at,
    datasets.c.name.label("dataset_name"),
).select_from(stage_scores.join(jobs).join(datasets))


@dataclass(frozen=True)
class LabelFilter:
    """A row must pass every field that is set, by having any one of its values."""

    node_ids: Sequence[str] = ()
    labels: Sequence[str] = ()
    sources: Sequence[str] = ()
    min_confidence: float | None = None
    search: str | None = None
    """Text that the node's id or label contains, in any case."""

    def conditions(self) -> list[Condition]:
        wanted = {"node_id": self.node_ids, "label": self.labels, "source": self.sources}
        conditions = [is_any_of(column, values) for column, values in wanted.items() if values]
        if self.min_confidence is not None:
            conditions.append(is_at_least("confidence", self.min_confidence))
        if self.search:
            conditions.append(any_contains(["node_id", "label"], self.search))
        return conditions


class MetricRow(BaseModel):
    model_config = ConfigDict(frozen=True, from_attributes=True)

    job_id: str
    dataset_id: str
    dataset_name: str | None
    method: str
    finished_at: datetime
    stage: str
    model: str
    split: str
    support: int
    accuracy: float
    accuracy_std: float | None
    macro_f1: float | None
    low: float | None
    high: float | None


class Results:
    def __init__(self, database: Database, files: Files) -> None:
        self._database = database
        self._files = files

    def save(self, attempt: Attempt, dataset: Dataset, result: Result, method: str) -> Publication:
        """Write everything bulky. No reader sees it until the queue publishes what this returns."""
        folder = attempt.folder(self._files)
        node_ids = arrow_tables.node_id_array(dataset)
        labels = arrow_tables.label_table(node_ids, result)
        tables = {"labels": labels, "expanded": arrow_tables.expanded_table(node_ids, result)}
        if result.review is not None:
            tables |= arrow_tables.review_tables(dataset, result.classes, result.review)
        for name, table in tables.items():
            folder.write_table(name, table)
        folder.write_matrix("probabilities", result.probabilities)
        folder.write_matrix("first_stage_probabilities", result.first_stage_probabilities)
        folder.write_json("metrics", result.metrics.model_dump(mode="json"))
        if result.model is not None:
            _write_model(folder, result.model)
        folder.write_manifest(classes=result.classes)
        write_label_rows(self._database, attempt, arrow_tables.with_pseudo_labels(labels, result))
        columns = {
            "device": result.device,
            "text_encoder": result.text_encoder.model_dump() if result.text_encoder else None,
            "warnings": [warning.model_dump() for warning in result.warnings],
            "has_model": result.model is not None,
            "has_review": result.review is not None,
        }
        return Publication(columns, _score_rows(attempt.work_id, result, method))

    def labels(
        self, job: JobRecord, only: LabelFilter | None = None, probabilities: bool = False
    ) -> Rows:
        conditions = only.conditions() if only else ()
        return Rows(
            self.folder(job), "labels", conditions, self.classes(job) if probabilities else ()
        )

    def labels_at(self, job: JobRecord, positions: Sequence[int] | Ints) -> list[dict[str, Any]]:
        """The label rows of some nodes, in the order asked for."""
        rows: list[dict[str, Any]] = (
            self.folder(job).read_table_rows("labels", positions).to_pylist()
        )
        return rows

    def expanded(self, job: JobRecord, only: LabelFilter | None = None) -> Rows:
        """A pseudo-label's confidence is its final probability, so an overruled one's is low."""
        return Rows(
            self.folder(job), "expanded", only.conditions() if only else (), hidden="confidence"
        )

    def classes(self, job: JobRecord) -> tuple[str, ...]:
        """The classes that the job learned, in the order of the probabilities' columns."""
        return tuple(self.folder(job).manifest()["classes"])

    def probabilities(self, job: JobRecord, stage: Literal["first", "final"] = "final") -> Floats:
        name = "probabilities" if stage == "final" else "first_stage_probabilities"
        return self.folder(job).read_matrix(name)

    def metrics(self, job: JobRecord) -> Metrics:
        return Metrics.model_validate(self.folder(job).read_json("metrics"))

    def model(self, job: JobRecord) -> TrainedModel:
        folder = self.folder(job)
        if not job.has_model:
            raise ConflictError("no_model", "This job kept no model. Run it again to get one.")
        folder.manifest()
        described, arrays = folder.read_json("model"), folder.read_arrays("model")
        named = {name: arrays[str(index)] for index, name in enumerate(described["arrays"])}
        return TrainedModel(described["config"], named)

    def scores(
        self,
        *,
        job_id: str | None = None,
        dataset_id: str | None = None,
        method: str | None = None,
        stage: str | None = None,
        split: str | None = None,
        since: datetime | None = None,
        limit: int = DEFAULT_LIMIT,
        cursor: str | None = None,
    ) -> Page[MetricRow]:
        """Stage scores across jobs, in the order in which the jobs ended."""
        query = matching(
            _SCORES if since is None else _SCORES.where(jobs.c.finished_at >= since),
            {
                jobs.c.id: job_id,
                jobs.c.dataset_id: dataset_id,
                jobs.c.method: method,
                stage_scores.c.stage: stage,
                stage_scores.c.split: split,
            },
        )
        return fetch_page(
            self._database,
            query,
            stage_scores.c.seq,
            MetricRow.model_validate,
            limit=limit,
            cursor=cursor,
            newest_first=False,
        )

    def folder(self, job: JobRecord) -> Folder:
        return job.published().folder(self._files)


def _write_model(folder: Folder, model: TrainedModel) -> None:
    folder.write_arrays("model", {str(i): array for i, array in enumerate(model.arrays.values())})
    folder.write_json("model", {"config": dict(model.config), "arrays": list(model.arrays)})


def _score_rows(job_id: str, result: Result, method: str) -> dict[str, list[dict[str, Any]]]:
    metrics = result.metrics
    stages = [score.model_dump() for score in metrics.stages]
    if metrics.estimate is not None:
        delivered = next((row["model"] for row in stages if row["stage"] == "final"), method)
        support = int(np.count_nonzero(result.sources != Source.GIVEN))
        scored = {"stage": "final", "model": delivered, "split": "estimate", "support": support}
        stages = [row for row in stages if row["split"] != "estimate"]
        stages.append(scored | metrics.estimate.model_dump())
    per_class = [score.model_dump() for score in metrics.per_class]
    return {
        table.name: [
            {name: row.get(name) for name in table.c.keys()[1:]} | {"job_id": job_id}
            for row in rows
        ]
        for table, rows in ((stage_scores, stages), (class_scores, per_class))
    }
