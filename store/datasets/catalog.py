"""Stored datasets. Files are written first, and the row that makes them visible last."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from typing import Any

import pyarrow as pa
from pydantic import BaseModel, ConfigDict
from sqlalchemy import Connection, delete, exists, func, insert, select, union

from graphlabel.core.arrays import Ints, Sparse
from graphlabel.core.data.dataset import Dataset, DatasetShape, RelationShape, View
from graphlabel.core.data.labels import Labels
from graphlabel.core.data.related import RelatedTables
from graphlabel.core.errors import Notice
from graphlabel.store.attempts.leftovers import Leftovers, delete_jobs
from graphlabel.store.datasets import layout
from graphlabel.store.datasets.graph import StoredGraph, folders_of
from graphlabel.store.datasets.layout import GRAPHS, LABELS, NewDataset
from graphlabel.store.datasets.new_rows import new_row
from graphlabel.store.datasets.nodes import StoredNodes
from graphlabel.store.datasets.vectors import StoredVectors
from graphlabel.store.errors import (
    ConflictError,
    NotFoundError,
    SetupError,
    StorageFullError,
    UnavailableError,
    not_found,
)
from graphlabel.store.files.folder import Folder
from graphlabel.store.files.storage import Files
from graphlabel.store.idempotency import Idempotency, recall, remember
from graphlabel.store.sql.database import Database
from graphlabel.store.sql.growth_tables import project_graphs
from graphlabel.store.sql.paging import DEFAULT_LIMIT, Page, fetch_page
from graphlabel.store.sql.protection import protect_dataset
from graphlabel.store.sql.tables import Status, datasets, jobs
from graphlabel.store.sql.types import now


class DatasetRecord(BaseModel):
    model_config = ConfigDict(frozen=True, from_attributes=True)

    id: str
    name: str | None
    parent_id: str | None
    graph_id: str
    shape: DatasetShape
    classes: tuple[str, ...]
    """Or its tags."""
    warnings: tuple[Notice, ...]
    report: dict[str, Any]
    created_at: datetime

    @property
    def label_separator(self) -> str | None:
        """None unless its nodes have tags."""
        separator: str | None = self.report.get("label_separator")
        return separator


class Datasets:
    def __init__(self, database: Database, files: Files, leftovers: Leftovers) -> None:
        self._database = database
        self._files = files
        self._leftovers = leftovers
        self._relation_shapes = lru_cache(10_000)(self._read_relation_shapes)
        self._pseudo_labels = lru_cache(10_000)(self._count_pseudo_labels)

    def create(self, new: NewDataset, idempotency: Idempotency | None = None) -> DatasetRecord:
        with self.staged(new) as row:
            return self._publish(row, idempotency)

    def relabel(
        self,
        parent: DatasetRecord,
        labels: Labels,
        *,
        name: str | None = None,
        warnings: Sequence[Notice] = (),
        report: Mapping[str, Any] | None = None,
        idempotency: Idempotency | None = None,
    ) -> DatasetRecord:
        """A new dataset with these labels, which shares its parent's stored graph."""
        with self.staged_labels(parent, labels, name=name, warnings=warnings, report=report) as row:
            return self._publish(row, idempotency)

    @contextmanager
    def staged_labels(
        self,
        parent: DatasetRecord,
        labels: Labels,
        *,
        name: str | None = None,
        warnings: Sequence[Notice] = (),
        report: Mapping[str, Any] | None = None,
    ) -> Iterator[dict[str, Any]]:
        """As `staged`, for the dataset that `relabel` makes."""
        shape = relabeled_shape(parent.shape, labels)
        report = parent.report if report is None else report
        row = new_row(name or parent.name, shape, labels, warnings, report)
        row |= {"parent_id": parent.id, "graph_id": parent.graph_id}
        with self._removed_unless_published(row):
            layout.write_labels(self._folder(LABELS, row["id"]), labels)
            yield row

    @contextmanager
    def staged(self, new: NewDataset) -> Iterator[dict[str, Any]]:
        """Write the files and yield their row. They are removed unless the caller inserts it."""
        row = new_row(new.name, new.dataset.shape(), new.dataset.labels, new.warnings, new.report)
        row |= {"parent_id": None, "graph_id": row["id"]}
        with self._removed_unless_published(row):
            layout.write_graph(self._folder(GRAPHS, row["id"]), new)
            layout.write_labels(self._folder(LABELS, row["id"]), new.dataset.labels)
            yield row

    def get(self, dataset_id: str) -> DatasetRecord:
        with self._database.read() as connection:
            record = find_dataset(connection, dataset_id)
        return self._with_whole_shape(record)

    def delete(self, dataset_id: str, *, with_jobs: bool = False) -> None:
        """Failed and canceled jobs go with it. Succeeded ones do only `with_jobs`."""
        needing = [Status.QUEUED, Status.RUNNING] + ([] if with_jobs else [Status.SUCCEEDED])
        its_jobs = jobs.c.dataset_id == dataset_id
        with self._database.write(exclusive=True, use_reserve=True) as connection:
            record = find_dataset(connection, dataset_id)
            protect_dataset(connection, dataset_id)
            query = select(func.count()).where(its_jobs, jobs.c.status.in_(needing))
            if count := connection.scalar(query):
                raise ConflictError(
                    "dataset_in_use",
                    f"This dataset is needed by {count} of its jobs. "
                    "Cancel those that have not ended. Delete those that succeeded, "
                    "or add ?cascade=true to delete them with it.",
                )
            delete_jobs(connection, its_jobs)
            connection.execute(delete(datasets).where(datasets.c.id == dataset_id))
        self._remove_unused(record.id, record.graph_id)
        with suppress(UnavailableError, StorageFullError):
            self._leftovers.clear()

    def remove_graph_unless_used(self, graph_id: str) -> None:
        with self._database.read() as connection:
            in_use = graph_folders_in_use(connection)
        for name in set(folders_of(graph_id)) - in_use:
            self._folder(GRAPHS, name).remove()

    def any_stored(self) -> bool:
        """Whether there is a dataset yet. Raises if this storage has the files of none of them."""
        with self._database.read() as connection:
            graphs = graph_folders_in_use(connection)
        if graphs and graphs.isdisjoint(self._files.names_in(GRAPHS)):
            raise SetupError(
                "wrong_storage",
                "The file storage holds none of the database's datasets. Give this process the "
                "API's GRAPHLABEL_STORAGE_URL, or mount that folder.",
            )
        return bool(graphs)

    def load(self, record: DatasetRecord) -> Dataset:
        return self._graph(record).load(self.labels(record))

    def matrices(self, record: DatasetRecord) -> dict[str, View]:
        """The views without their typed columns."""
        return self._graph(record).views(with_columns=False)

    def node_ids(self, record: DatasetRecord) -> list[str]:
        return self._graph(record).node_ids()

    def labels(self, record: DatasetRecord) -> Labels:
        return layout.read_labels(self._folder(LABELS, record.id))

    def relations(self, record: DatasetRecord) -> dict[str, Sparse]:
        return self._graph(record).relations()

    def related(self, record: DatasetRecord) -> RelatedTables | None:
        return self._graph(record).related()

    def lookups(self, record: DatasetRecord) -> Sequence[Mapping[str, pa.Table]]:
        return self._graph(record).lookups()

    def encoding(self, record: DatasetRecord) -> dict[str, Any]:
        return self._graph(record).encoding()

    def vectors(self, record: DatasetRecord) -> StoredVectors:
        return StoredVectors(self._graph(record))

    def attributes(self, record: DatasetRecord, positions: Sequence[int] | Ints) -> pa.Table | None:
        """The raw attributes of some nodes, if the upload had any."""
        return self.nodes(record).attributes(positions)

    def nodes(self, record: DatasetRecord) -> StoredNodes:
        """For looking ids and attributes up. What that needs is kept in memory."""
        return self._graph(record).nodes()

    def list(self, *, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[DatasetRecord]:
        page = fetch_page(
            self._database,
            select(datasets),
            datasets.c.seq,
            DatasetRecord.model_validate,
            limit=limit,
            cursor=cursor,
            newest_first=True,
        )
        return replace(page, items=[self._with_whole_shape(each) for each in page.items])

    def _with_whole_shape(self, record: DatasetRecord) -> DatasetRecord:
        """The rows that earlier releases wrote lack some sizes, which their files have."""
        found: dict[str, Any] = {}
        # A dataset whose files are out of reach can still be listed and deleted.
        with suppress(NotFoundError, UnavailableError):
            if len(record.shape.relation_shapes) < record.shape.relations:
                found["relation_shapes"] = self._relation_shapes(record.graph_id)
            if record.shape.pseudo is None:
                found["pseudo"] = self._pseudo_labels(record.id)
        return record.model_copy(update={"shape": record.shape.model_copy(update=found)})

    def _count_pseudo_labels(self, dataset_id: str) -> int | None:
        labels = layout.read_labels(self._folder(LABELS, dataset_id))
        return Dataset((), {}, {}, labels).shape().pseudo

    def _read_relation_shapes(self, graph_id: str) -> tuple[RelationShape, ...]:
        return layout.read_relation_shapes(self._folder(GRAPHS, graph_id))

    def _publish(self, row: dict[str, Any], idempotency: Idempotency | None) -> DatasetRecord:
        with self._database.write(exclusive=True) as connection:
            if earlier := recall(connection, idempotency):
                return find_dataset(connection, earlier)
            insert_dataset(connection, row)
            remember(connection, idempotency, dataset_id=row["id"])
            return find_dataset(connection, row["id"])

    @contextmanager
    def _removed_unless_published(self, row: dict[str, Any]) -> Iterator[None]:
        try:
            yield
        finally:
            self._remove_unused(row["id"], row["graph_id"])

    def _remove_unused(self, dataset_id: str, graph_id: str) -> None:
        # What an outage leaves behind is swept up later, as an orphan.
        with suppress(UnavailableError):
            with self._database.read() as connection:
                is_stored = connection.scalar(select(exists().where(datasets.c.id == dataset_id)))
            if not is_stored:
                self._folder(LABELS, dataset_id).remove()
                self.remove_graph_unless_used(graph_id)

    def _graph(self, record: DatasetRecord) -> StoredGraph:
        return StoredGraph.of(self._files, record.graph_id)

    def _folder(self, area: str, name: str) -> Folder:
        return Folder(self._files, f"{area}/{name}")


def find_dataset(connection: Connection, dataset_id: str) -> DatasetRecord:
    row = connection.execute(select(datasets).where(datasets.c.id == dataset_id)).first()
    if row is None:
        raise not_found("dataset", dataset_id)
    return DatasetRecord.model_validate(row)


def graph_folders_in_use(connection: Connection) -> set[str]:
    graph_ids = connection.scalars(
        union(select(datasets.c.graph_id), select(project_graphs.c.graph_id))
    )
    return {name for graph_id in graph_ids for name in folders_of(graph_id)}


def insert_dataset(connection: Connection, row: dict[str, Any]) -> None:
    if row["parent_id"] is not None:
        # If the parent has just been deleted, so may its graph have been.
        find_dataset(connection, row["parent_id"])
    connection.execute(insert(datasets).values(**row, created_at=now()))


def relabeled_shape(shape: DatasetShape, labels: Labels) -> DatasetShape:
    counted = Dataset((), {}, {}, labels).shape()
    of_labels = {"train_classes", "train", "val", "test", "pseudo", "multi_label"}
    return shape.model_copy(update=counted.model_dump(include=of_labels))
