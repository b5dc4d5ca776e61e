"""What a job produced: saved under its attempt, and readable once that is published."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from threading import Condition
from typing import Any, Literal

import numpy as np
import pyarrow as pa
from cachetools import LRUCache, cached
from pyarrow import compute
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import select

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.data.dataset import Dataset
from graphlabel.core.results.metrics import Metrics
from graphlabel.core.results.result import Result, TrainedModel
from graphlabel.store.attempts.attempt import Attempt
from graphlabel.store.datasets.catalog import Datasets
from graphlabel.store.errors import ConflictError
from graphlabel.store.files.folder import Folder
from graphlabel.store.files.row_sources import (
    Beside,
    Fetched,
    HeldTable,
    Picked,
    RowSource,
    StoredTable,
)
from graphlabel.store.files.rows import Rows
from graphlabel.store.files.storage import Files
from graphlabel.store.files.tag_lists import list_field
from graphlabel.store.queue.claims import Publication
from graphlabel.store.queue.jobs import JobRecord
from graphlabel.store.results import arrow_tables
from graphlabel.store.results.label_rows import write_label_rows
from graphlabel.store.results.node_rows import LabelFilter, LabelQuery, NodeRows, Tagging
from graphlabel.store.results.probabilities import StoredProbabilities
from graphlabel.store.results.score_rows import score_rows
from graphlabel.store.sql.database import Database
from graphlabel.store.sql.paging import DEFAULT_LIMIT, Page, fetch_page, matching
from graphlabel.store.sql.tables import datasets, jobs, stage_scores

_GIVEN_LABELS_BYTES = 64 << 20
_SCORES = select(
    stage_scores,
    jobs.c.dataset_id,
    jobs.c.method,
    jobs.c.finished_at,
    datasets.c.name.label("dataset_name"),
).select_from(stage_scores.join(jobs).join(datasets))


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
    micro_f1: float | None = Field(description="Null unless nodes have tags.")


class Results:
    def __init__(self, database: Database, files: Files, datasets: Datasets) -> None:
        self._database = database
        self._files = files
        self._datasets = datasets
        kept: LRUCache[Any, Any] = LRUCache(_GIVEN_LABELS_BYTES, lambda table: table.nbytes + 2**12)
        self._given_labels = cached(kept, condition=Condition())(self._read_given_labels)

    def save(self, attempt: Attempt, dataset: Dataset, result: Result, method: str) -> Publication:
        """Write everything bulky. No reader sees it until the queue publishes what this returns."""
        folder = attempt.folder(self._files)
        node_ids = arrow_tables.node_id_array(dataset)
        labels = arrow_tables.label_table(node_ids, result)
        tables = {"labels": labels, "expanded": arrow_tables.expanded_table(node_ids, result)}
        if result.review is not None:
            tables |= arrow_tables.review_tables(dataset, result.classes, result.review)
        for name, table in tables.items():
            stored = arrow_tables.without_dictionaries(table) if result.separator else table
            folder.write_table(name, stored)
        folder.write_matrix("probabilities", result.probabilities)
        has_one_stage = result.first_stage_probabilities is result.probabilities
        if not has_one_stage:
            folder.write_matrix("first_stage_probabilities", result.first_stage_probabilities)
        folder.write_json("metrics", result.metrics.model_dump(mode="json"))
        if result.model is not None:
            _write_model(folder, result.model)
        folder.write_manifest(
            classes=result.probability_names,
            separator=result.separator,
            has_one_stage=has_one_stage,
        )
        write_label_rows(self._database, attempt, arrow_tables.with_pseudo_labels(labels, result))
        columns = {
            "device": result.device,
            "text_encoder": result.text_encoder.model_dump() if result.text_encoder else None,
            "warnings": [warning.model_dump() for warning in result.warnings],
            "has_model": result.model is not None,
            "has_review": result.review is not None,
        }
        return Publication(columns, score_rows(attempt.work_id, result, method))

    def labels(
        self, job: JobRecord, only: LabelFilter | None = None, probabilities: bool = False
    ) -> Rows:
        query = LabelQuery(only or LabelFilter(), probabilities=probabilities)
        return self.node_rows(job).select(query)

    def node_rows(self, job: JobRecord) -> NodeRows:
        """The job's answer for every node, beside the real label that its dataset has."""
        folder = self.folder(job)
        answers = StoredTable(folder, "labels")
        return NodeRows(
            Beside(answers, HeldTable(self._given_labels(job.dataset_id))),
            lambda: StoredProbabilities(folder, self.classes(job), answers.size),
            lambda: self._attributes(job.dataset_id),
            tagging=self._tagging(job),
        )

    def labels_at(self, job: JobRecord, positions: Sequence[int] | Ints) -> list[dict[str, Any]]:
        """The label rows of some nodes, in the order asked for."""
        rows, separator = self.folder(job).read_table_rows("labels", positions), self.separator(job)
        return [row | list_field(row["label"], separator) for row in rows.to_pylist()]

    def expanded(self, job: JobRecord, query: LabelQuery | None = None) -> Rows:
        """A pseudo-label's confidence is its final probability, so an overruled one's is low."""
        folder, query = self.folder(job), query or LabelQuery()

        @cache
        def positions() -> Ints:
            """Finding these takes a pass over every node, which most queries can do without."""
            own, every = (folder.read_table(name)["node_id"] for name in ("expanded", "labels"))
            places = compute.index_in(every, own.combine_chunks()).fill_null(-1).to_numpy()
            members = np.flatnonzero(places >= 0)
            return members[np.argsort(places[members])]

        def attributes() -> RowSource | None:
            of_every_node = self._attributes(job.dataset_id)
            return of_every_node and Picked(of_every_node, positions())

        rows: RowSource = StoredTable(folder, "expanded")
        if query.keep_given or query.only.unlabeled:
            rows = Beside(rows, Picked(HeldTable(self._given_labels(job.dataset_id)), positions()))
        return NodeRows(
            rows,
            lambda: Picked(self.node_rows(job).probabilities(), positions()),
            attributes,
            hidden=("confidence", "given_label", "given_split"),
            tagging=self._tagging(job),
        ).select(query)

    def classes(self, job: JobRecord) -> tuple[str, ...]:
        """The classes or tags that the job learned, in the order of the probabilities' columns."""
        return tuple(self.folder(job).manifest()["classes"])

    def separator(self, job: JobRecord) -> str | None:
        """What joins the tags in the job's labels. None if a node has one class."""
        return self.folder(job).manifest().get("separator")

    def probabilities(self, job: JobRecord, stage: Literal["first", "final"] = "final") -> Floats:
        folder = self.folder(job)
        is_final = stage == "final" or folder.manifest().get("has_one_stage")
        return folder.read_matrix("probabilities" if is_final else "first_stage_probabilities")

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

    def _tagging(self, job: JobRecord) -> Tagging | None:
        if (separator := self.separator(job)) is None:
            return None
        # With `keep_given`, a row may show a tag that only val or test labels have.
        return Tagging(
            separator, lambda: {*self.classes(job), *self._datasets.get(job.dataset_id).classes}
        )

    def _read_given_labels(self, dataset_id: str) -> pa.Table:
        return arrow_tables.given_table(self._datasets.labels(self._datasets.get(dataset_id)))

    def _attributes(self, dataset_id: str) -> RowSource | None:
        nodes = self._datasets.nodes(self._datasets.get(dataset_id))
        return None if nodes.attributes([]) is None else Fetched(nodes.attributes, nodes.count)


def _write_model(folder: Folder, model: TrainedModel) -> None:
    folder.write_arrays("model", {str(i): array for i, array in enumerate(model.arrays.values())})
    folder.write_json("model", {"config": dict(model.config), "arrays": list(model.arrays)})
