"""A dataset, as the service describes it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Self

from pydantic import BaseModel, Field

from graphlabel.core.data.dataset import DatasetShape
from graphlabel.core.errors import Notice
from graphlabel.ingest import FilePreview, FileReport
from graphlabel.store import DatasetRecord, NewDataset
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
    classes: list[str]
    labeled: DatasetLabelCounts
    views: list[View]
    relations: list[Relation]
    warnings: list[Notice]
    files: list[FileReport] = Field([], description="How each uploaded file was understood.")
    created_at: datetime | None = None

    @classmethod
    def stored(cls, record: DatasetRecord) -> Self:
        return cls.model_validate(dict(record) | record.report | _sizes(record.shape))

    @classmethod
    def unsaved(cls, new: NewDataset, shape: DatasetShape, parent_id: str | None = None) -> Self:
        known = {"name": new.name, "parent_id": parent_id, "warnings": new.warnings}
        classes = {"classes": new.dataset.labels.classes}
        return cls.model_validate(known | classes | dict(new.report) | _sizes(shape))


class Preview(BaseModel):
    files: list[FilePreview] = Field(description="In the order in which they were sent.")
    dataset: Dataset | None = Field(description="What the files without a `problem` would make.")
    problem: Notice | None = Field(description="Why those files make no dataset together.")
    text_encoders: list[str] = Field(description="What a spec may name. The default is first.")


def stored_report(files: Sequence[FileReport]) -> dict[str, Any]:
    return {"files": [file.model_dump(mode="json") for file in files]}


def _sizes(shape: DatasetShape) -> dict[str, Any]:
    sizes = shape.model_dump()
    return sizes | {"labeled": sizes, "relations": describe_relations(shape)}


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
