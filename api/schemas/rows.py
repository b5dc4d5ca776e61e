"""Lists, and the rows that a job gives."""

import operator
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import BaseModel, Field

from graphlabel.store.files.tag_lists import NullableTags, left_out

Item = TypeVar("Item")
SourceName = Literal["given", "pseudo", "predicted"]
SplitName = Literal["train", "val", "test"]


def _is_none(value: object) -> bool:
    return value is None


Probabilities = Annotated[
    dict[str, float] | None,
    Field(description="By class or tag, with `probabilities=true`.", exclude_if=operator.not_),
]
Tags = Annotated[
    list[str] | None,
    Field(description="Only where nodes have tags: that label as a list.", exclude_if=_is_none),
]
Attributes = Annotated[
    dict[str, Any] | None,
    Field(description="Its own columns, with `attributes=true`.", exclude_if=_is_none),
]


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next_cursor: str | None = Field(description="Send it as `cursor`. Null on the last page.")


class RowsPage(Page[Item], Generic[Item]):
    total: int | None = Field(
        None,
        description="With `count=true`, the rows of all pages, which a download would hold.",
        exclude_if=_is_none,
    )


class _Labeled(BaseModel):
    node_id: str
    label: str = Field(description="A class, or a node's tags joined by the dataset's separator.")
    labels: Tags = None


class _Answered(_Labeled):
    confidence: float = Field(
        description="The probability of that label. With tags, that the whole list is right."
    )
    source: SourceName = Field(
        description="`given`: a train label, or with `keep_given` any real one. "
        "`pseudo`: a node of the expanded set. `predicted`: any other."
    )
    probabilities: Probabilities = None


class LabelRow(_Answered):
    given_label: str | None = Field(
        description="The real label that was uploaded, in any split. Never a pseudo-label."
    )
    given_split: SplitName | None
    given_labels: NullableTags = left_out()
    attributes: Attributes = None


class ExpandedRow(_Labeled):
    source: Literal["given", "pseudo"]
    rank: int | None = Field(description="1 is the surest pseudo-label. Null in a given row.")
    score: float | None = Field(description="What the rank was made from. Not for other jobs.")
    probabilities: Probabilities = None
    attributes: Attributes = None


class SuspectRow(_Labeled):
    suggested_label: str
    suggested_labels: Tags = None
    score: float = Field(description="Higher is more doubtful.")


class SuggestionRow(BaseModel):
    node_id: str
    score: float = Field(description="Higher is more worth labelling.")


class EmbeddingRow(_Labeled):
    x: float
    y: float


class Pending(BaseModel):
    status: Literal["pending"] = "pending"
    detail: str = "A worker is computing these rows. Ask again after Retry-After seconds."


class NodeLabels(_Answered):
    given_label: str | None = Field(description="The label that the dataset holds, in any split.")
    given_labels: NullableTags = left_out()
    split: SplitName | None


class Neighbor(NodeLabels):
    weight: float = Field(description="The edge's weight, summed over the relations.")


class SimilarNode(_Labeled):
    distance: float = Field(description="Between the two nodes' normalised features.")


class NodeDetail(NodeLabels):
    attributes: dict[str, Any] = Field(description="Its raw values by column, as uploaded.")
    degree: int = Field(description="All its neighbours, listed or not.")
    neighbors: list[Neighbor] = Field(description="Those with a given label first, then by weight.")
    similar: list[SimilarNode] = Field(
        description="In a dataset without edges, up to ten nodes with a train label whose "
        "features are the nearest to its own."
    )
