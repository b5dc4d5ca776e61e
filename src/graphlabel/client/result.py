"""What a succeeded job found."""

import io
import json
import os
import time
from functools import cached_property
from typing import IO, TYPE_CHECKING, Any, Literal

import pyarrow as pa
import pyarrow.parquet as pq

from graphlabel.client.connection import Connection, resource_path, retry_after
from graphlabel.client.frames import Columns
from graphlabel.client.new_nodes import grown_graph_body, is_graph, new_nodes_body
from graphlabel.client.output import FileFormat, format_of, replacing
from graphlabel.client.records import (
    Dataset,
    ExpandedRow,
    Job,
    LabelRow,
    Record,
    SuggestionRow,
    SuspectRow,
)
from graphlabel.client.rows import Row, Rows
from graphlabel.core.errors import InvalidInputError, Notice
from graphlabel.core.results.metrics import Metrics

if TYPE_CHECKING:
    import pandas

    from graphlabel.client.client import Client

RowKind = Literal["labels", "expanded", "suspects", "suggestions"]


class _Predictions(Record):
    items: list[LabelRow]
    warnings: list[Notice]


class Result:
    """Each part is fetched from the service when it is first asked for."""

    def __init__(self, client: "Client", connection: Connection, job: Job) -> None:
        self.job = job
        self._client = client
        self._connection = connection
        self._path = resource_path("jobs", job.id)

    def __repr__(self) -> str:
        return f"<Result of the {self.job.spec['method']} job {self.job.id}>"

    @cached_property
    def dataset(self) -> Dataset:
        return self._client.dataset(self.job.dataset_id)

    @cached_property
    def metrics(self) -> Metrics:
        """Scores on any `val` and `test` labels, and for `auto` an `estimate` of the accuracy."""
        return self._connection.fetch(Metrics, "GET", f"{self._path}/metrics")

    @property
    def warnings(self) -> list[Notice]:
        """What was odd about the data, and about the job."""
        return self.dataset.warnings + self.job.warnings

    def to_pandas(self, *, probabilities: bool = False) -> "pandas.DataFrame":
        """`labels`, as a data frame."""
        return self.labels(probabilities=probabilities).to_pandas()

    def labels(self, *, probabilities: bool = False) -> Rows[LabelRow]:
        """A row for every node."""
        return self._rows(LabelRow, "labels", probabilities)

    def expanded(self) -> Rows[ExpandedRow]:
        """The given labels, then the surest pseudo-labels by rank."""
        return self._rows(ExpandedRow, "expanded")

    def suspects(self) -> Rows[SuspectRow]:
        """The given labels, the most doubtful first."""
        return self._rows(SuspectRow, "suspects")

    def suggestions(self) -> Rows[SuggestionRow]:
        """The unlabelled nodes that are most worth labelling next."""
        return self._rows(SuggestionRow, "suggestions")

    def save(
        self, path: str | os.PathLike[str], rows: RowKind = "labels", *, probabilities: bool = False
    ) -> None:
        """Write a .csv, .jsonl or .parquet file."""
        with replacing(path) as file:
            self._download(file, format_of(path), rows, probabilities)

    def predict(
        self, nodes: Any, *, features: Any = None, edges: Any = None, probabilities: bool = False
    ) -> Rows[LabelRow]:
        """Label nodes that the dataset does not have. Nothing is stored.

        - `nodes`: ids, dicts of `id` and `features` or `attributes`, or a data frame. Or the
          grown networkx graph or PyG `Data`, whose new nodes bring their features and edges.
        - `features`: a matrix or a frame with a row for each, or a mapping by view or by id.
        - `edges`: pairs of new or old ids, or a mapping from a relation's name to them.
        """
        columns = Columns(lambda: self.dataset)
        if not is_graph(nodes):
            body = new_nodes_body(nodes, features, edges, columns)
        elif features is None and edges is None:
            old = set(self.labels().to_arrow()["node_id"].to_pylist())
            body = grown_graph_body(nodes, old, columns)
        else:
            raise InvalidInputError("invalid_input", "A graph brings its own features and edges.")
        answer = self._connection.fetch(
            _Predictions,
            "POST",
            f"{self._path}/predict",
            params={"probabilities": probabilities},
            headers={"Content-Type": "application/json"},
            content=json.dumps(body),
        )
        rows = [item.model_dump(exclude_none=True) for item in answer.items]
        return Rows(LabelRow, pa.Table.from_pylist(rows).flatten(), answer.warnings)

    def add_labels(self, labels: Any, *, splits: Any = None) -> Dataset:
        """This job's dataset with labels added, corrected or removed, ready to `label` again."""
        return self._client.add_labels(self.job.dataset_id, labels, splits=splits)

    def _rows(self, kind: type[Row], rows: RowKind, probabilities: bool = False) -> Rows[Row]:
        content = io.BytesIO()
        self._download(content, "parquet", rows, probabilities)
        return Rows(kind, pq.ParquetFile(pa.BufferReader(content.getvalue())).read())

    def _download(
        self, file: IO[bytes], file_format: FileFormat, rows: RowKind, probabilities: bool
    ) -> None:
        while True:
            response = self._connection.send(
                "GET",
                f"{self._path}/{rows}",
                params={"format": file_format, "probabilities": probabilities},
                headers={"Prefer": "wait=20"},
                into=file,
            )
            if response.status_code != 202:  # A worker is still computing the rows.
                return
            time.sleep(retry_after(response.headers))
