"""The JSON forms of a dataset, of changes to its labels, and of new nodes."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    StrictStr,
    model_validator,
)

from graphlabel.ingest.content import column_names
from graphlabel.ingest.schemas.collections import Entries, Items
from graphlabel.ingest.schemas.options import BodyOptions

Name = Annotated[
    StrictStr | StrictInt | StrictFloat | StrictBool,
    Field(description='Text. The number 7, or 7.0, stands for "7", and true for "true".'),
]
Vector = Items[float | None]
FeatureNames = Items[StrictStr]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class EdgeObject(_Body):
    source: Name
    target: Name
    weight: float | None = None
    attributes: dict[str, Any] | None = Field(
        None, description="Numbers, booleans, dates and categories, by column."
    )


Edge = Annotated[
    tuple[Name, Name] | tuple[Name, Name, float] | EdgeObject,
    Field(description="Source, target and an optional weight, as a list or an object."),
]
Edges = Annotated[
    Items[Edge] | Entries[Items[Edge]],
    Field(description="A list of edges, or an object with one such list for each relation."),
]


class LabelRow(_Body):
    id: Name
    label: Name | None = Field(None, description="Empty or null means unlabelled.")
    split: Literal["train", "val", "test"] | None = None
    source: Literal["given", "pseudo", "predicted"] | None = Field(
        None, description="`pseudo` and `predicted` mark a label that a model made."
    )


class _Described(_Body):
    attributes: dict[str, Any] | None = Field(
        None, description="Raw values by column, as a table of nodes would hold them."
    )


class Node(_Described, LabelRow):
    features: Vector | Entries[Vector] | None = Field(
        None, description="A list of numbers, or an object with one such list for each view."
    )


class NewNode(_Described):
    id: Name
    features: Vector | FeatureNames | Entries[Vector | FeatureNames] | None = Field(
        None, description="A list in the form that was uploaded, or one such list for each view."
    )


class DatasetBody(_Body):
    list_limits: ClassVar = {"nodes": "nodes", "edges": "edges"}

    name: str | None = Field(None, max_length=200, pattern=r"^[^\x00]*$")
    nodes: Items[Node] = []
    edges: Edges = []
    directed: bool | Entries[bool] | None = Field(
        None, description="Whether edges run from source to target only: for all, or by relation."
    )
    options: BodyOptions = BodyOptions()


class LabelChange(LabelRow):
    """A row of a job's `labels` or `expanded` is one too, and stays marked by its `source`."""

    id: Name = Field(validation_alias=AliasChoices("id", "node_id"))

    @model_validator(mode="before")
    @classmethod
    def _without_results(cls, row: Any) -> Any:
        if isinstance(row, dict) and "source" in row:
            return {name: value for name, value in row.items() if name not in column_names.RESULT}
        return row


class LabelsBody(_Body):
    """A page of a job's rows, with `items` in place of `labels`, is taken as it is."""

    labels: Items[LabelChange]

    @model_validator(mode="before")
    @classmethod
    def _from_page(cls, body: Any) -> Any:
        if isinstance(body, dict) and body.keys() - {"next_cursor"} == {"items"}:
            return {"labels": body["items"]}
        return body


class NewNodesBody(_Body):
    list_limits: ClassVar = {"nodes": "new_nodes", "edges": "edges", "rescore": "new_nodes"}

    nodes: Items[NewNode] = []
    edges: Edges = []
    rescore: Items[Name] = Field(
        [],
        description="Ids of the dataset to answer for again, with the new edges beside their own.",
    )

    @model_validator(mode="after")
    def _asks_for_something(self) -> Self:
        if not self.nodes and not self.rescore:
            raise ValueError("give at least one new node in `nodes`, or a known id in `rescore`")
        return self
