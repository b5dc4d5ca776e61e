"""Rows and edges that are added to a project, and what the sender is told."""

from typing import Self

from pydantic import BaseModel, Field

from graphlabel.api.schemas.projects import OptionalReviewer
from graphlabel.core.errors import Notice
from graphlabel.ingest import DatasetBody, FileReport, ReadAddition, TableRows


class AdditionBody(DatasetBody):
    tables: TableRows = Field({})
    reviewer: OptionalReviewer = None


class AddedRows(BaseModel):
    nodes: int = Field(description="The project's, with these.")
    added: int = Field(description="New nodes.")
    replaced: int = Field(description="Known nodes that got a new row.")
    edges: int = Field(description="Rows of edges, less self-loops and those of weight 0.")
    tables: dict[str, int] = Field({}, description="By related table, the rows sent for it.")
    labels: int = Field(description="The rows that this request has in the history.")
    first_assigned_id: str | None = Field(
        description="If the rows had no ids, that of the first. The others count on from it."
    )
    warnings: list[Notice]
    files: list[FileReport] = Field(description="How each uploaded file was understood.")

    @classmethod
    def of(cls, read: ReadAddition, known_nodes: int) -> Self:
        return cls(
            nodes=known_nodes + len(read.node_ids),
            added=len(read.node_ids),
            replaced=read.replaced,
            edges=sum(map(len, read.addition.relations.values())),
            tables=read.table_rows,
            labels=len(read.labels),
            first_assigned_id=read.first_assigned_id,
            warnings=read.warnings,
            files=read.report,
        )
