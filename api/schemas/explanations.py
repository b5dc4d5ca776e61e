"""Why a job gave a node its label."""

from typing import Any

from pydantic import BaseModel, Field

from graphlabel.api.schemas.rows import NodeLabels


class Example(BaseModel):
    node_id: str
    label: str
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


class Explanation(BaseModel):
    """Each list has the heaviest first."""

    node_id: str
    label: str = Field(description="The job's answer, which is what the lists support.")
    confidence: float
    examples: list[Example] = Field(description="The closest nodes that were given this label.")
    features: list[WeighedFeature] = Field(description="The node's own words or columns.")
    neighbors: list[WeighedNeighbor] = Field(description="Empty if the node has no edges.")
