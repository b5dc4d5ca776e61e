"""Why a job gave a node its label."""

from typing import Any

from pydantic import BaseModel, Field

from graphlabel.api.schemas.rows import NodeLabels, Tags


class Example(BaseModel):
    node_id: str
    label: str
    labels: Tags = None
    weight: float = Field(description="How close it is to the node, from 0 to 1.")
    attributes: dict[str, Any] = Field(description="Its raw values by column, as uploaded.")


class WeighedFeature(BaseModel):
    name: str = Field(description="A word in lower case, a column, or `view[7]` for a matrix.")
    value: Any = Field(description="The word as it was written, or the node's value.")
    weight: float = Field(description="How much the label's probability falls without it.")
    column: str | None = Field(description="The column that holds it. Null for a matrix.")


class WeighedNeighbor(NodeLabels):
    weight: float = Field(
        description="How much the label's probability falls without the edges to this neighbour. "
        "It is negative if the neighbour speaks against the label."
    )


class SharedRow(BaseModel):
    table: str
    row_id: str | None = Field(description="Its key, if its table has one.")
    name: str | None = Field(description="Its name or title, if a column holds one.")
    through: list[str] = Field(description="The links that lead to it from the node.")
    with_label: int = Field(description="The other nodes that reach it and were given this label.")
    labeled: int = Field(description="Those that were given any label.")
    weight: float = Field(
        description="Its share, from 0 to 1, of what shared rows say for the label."
    )
    text: str = Field(description="As in: shares album 'Ten' with 3 labelled tracks.")


class Explanation(BaseModel):
    """Each list has the heaviest first."""

    node_id: str
    label: str = Field(
        description="What the lists support: the job's answer, or the one asked for."
    )
    labels: Tags = None
    confidence: float = Field(description="The probability of that label.")
    examples: list[Example] = Field(description="The closest nodes that were given this label.")
    features: list[WeighedFeature] = Field(description="The node's own words or columns.")
    neighbors: list[WeighedNeighbor] = Field(description="Empty if the node has no edges.")
    shared_rows: list[SharedRow] = Field(
        [], description="Related rows that it has in common with nodes that were given this label."
    )
