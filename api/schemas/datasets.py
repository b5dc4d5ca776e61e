"""A dataset, as the service describes it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Self

from pydantic import BaseModel, Field

from graphlabel.core.data.dataset import DatasetShape
from graphlabel.core.errors import Notice
from graphlabel.ingest import FilePreview, FileReport, LinkReport, TableReport
from graphlabel.store import DatasetRecord, NewDataset
from graphlabel.store.datasets.new_rows import tag_report
from graphlabel.store.projects.summary import LabelCounts


class DatasetLabelCounts(LabelCounts):
    pseudo: int | None = Field(
        None,
        exclude_if=lambda count: not count,
        description="How many of `train` a model made. Left out if there are none.",
    )


class View(BaseModel):
    name: str
    dimensions: int


class Relation(BaseModel):
    name: str
    edges: int = Field(description="Joined pairs of nodes, whatever the direction.")
    directed: bool
    columns: list[str] = Field(description="What each edge carries beside its ends and weight.")


class Dataset(BaseModel):
    id: str | None = Field(None, description="Null in a dry run.")
    name: str | None
    parent_id: str | None = Field(None, description="The dataset whose labels this one changes.")
    nodes: int
    edges: int = Field(description="Joined pairs of nodes, counted in each relation.")
    classes: list[str] = Field(description="Or its tags.")
    multi_label: bool = Field(False, description="Whether a node has a list of tags.")
    label_separator: str | None = Field(None, description="What joins the tags in a `label`.")
    tag_counts: dict[str, int] | None = Field(
        None,
        exclude_if=lambda counts: counts is None,
        description="The labelled nodes that have each tag. Left out unless `multi_label`.",
    )
    labeled: DatasetLabelCounts
    views: list[View]
    relations: list[Relation]
    target_table: str | None = Field(None, description="Of `tables`, the one that is labelled.")
    tables: list[TableReport] = Field([], description="Empty unless the part `tables` was sent.")
    links: list[LinkReport] = Field([], description="The keys that join those tables.")
    warnings: list[Notice]
    files: list[FileReport] = Field([], description="How each uploaded file was understood.")
    created_at: datetime | None = None

    @classmethod
    def stored(cls, record: DatasetRecord) -> Self:
        tables = {"tables": _tables_now(record.report.get("tables", ()), record.shape)}
        return cls.model_validate(dict(record) | record.report | _sizes(record.shape) | tables)

    @classmethod
    def unsaved(cls, new: NewDataset, shape: DatasetShape, parent_id: str | None = None) -> Self:
        known = {"name": new.name, "parent_id": parent_id, "warnings": new.warnings}
        classes = {"classes": new.dataset.labels.vocabulary(), **tag_report(new.dataset.labels)}
        return cls.model_validate(known | classes | dict(new.report) | _sizes(shape))


class Preview(BaseModel):
    files: list[FilePreview] = Field(description="In the order in which they were sent.")
    dataset: Dataset | None = Field(description="What the files without a `problem` would make.")
    problem: Notice | None = Field(description="Why those files make no dataset together.")
    tables: list[TableReport] = Field([], description="Given even if `dataset` is null.")
    links: list[LinkReport] = []
    target_candidates: list[str] = Field(
        [], description="The tables to choose from, if it is unclear which one to label."
    )
    text_encoders: list[str] = Field(description="What a spec may name. The default is first.")


def stored_report(
    files: Sequence[FileReport],
    tables: Sequence[TableReport] = (),
    links: Sequence[LinkReport] = (),
) -> dict[str, Any]:
    parts: dict[str, Sequence[BaseModel]] = {"files": files, "tables": tables, "links": links}
    return {name: [each.model_dump(mode="json") for each in part] for name, part in parts.items()}


def _sizes(shape: DatasetShape) -> dict[str, Any]:
    sizes = shape.model_dump()
    target = shape.related and shape.related.target
    return sizes | {
        "labeled": sizes,
        "relations": describe_relations(shape),
        "target_table": target,
    }


def _tables_now(tables: Sequence[dict[str, Any]], shape: DatasetShape) -> list[dict[str, Any]]:
    """A round's dataset has the report of its project's first upload, and may have more rows."""
    if shape.related is None:
        return []
    rows = {table.name: table.rows for table in shape.related.tables}
    rows[shape.related.target] = shape.nodes
    return [table | {"rows": rows.get(table["name"], table["rows"])} for table in tables]


def describe_relations(shape: DatasetShape) -> list[Relation]:
    as_sent = {rows.relation: rows for rows in shape.edge_rows}
    return [
        Relation(
            name=relation.name,
            edges=relation.edges,
            directed=relation.name in as_sent and as_sent[relation.name].directed,
            columns=list(as_sent[relation.name].columns) if relation.name in as_sent else [],
        )
        for relation in shape.relation_shapes
    ]
