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

TableRows = Annotated[
    Entries[Items[dict[str, Any]]],
    Field(description="For related tables: each table's new rows, with their keys, by its name."),
]


class LabelRow(_Body):
    id: Name
    label: Name | Items[Name] | None = Field(
        None, description="A class, or a list of tags. Null or the empty text means unlabelled."
    )
    labels: Items[Name] | None = Field(None, description="The tags, as a job's rows list them.")
    split: Literal["train", "val", "test"] | None = None
    source: Literal["given", "pseudo", "predicted"] | None = Field(
        None, description="`pseudo` and `predicted` mark a label that a model made."
    )

    @property
    def states_label(self) -> bool:
        return bool(self.model_fields_set & {"label", "labels"})

    @model_validator(mode="after")
    def _has_one_list(self) -> Self:
        if isinstance(self.label, list) and self.labels not in (None, self.label):
            raise ValueError("`label` and `labels` are different lists; give one of them")
        return self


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
            results = column_names.find(row, column_names.RESULT + column_names.GIVEN_SPLIT)
            return {name: value for name, value in row.items() if name not in results}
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
    tables: TableRows = {}
    rescore: Items[Name] = Field(
        [],
        description="Ids of the dataset to answer for again, with the new edges beside their own.",
    )

    @model_validator(mode="after")
    def _asks_for_something(self) -> Self:
        if not self.nodes and not self.rescore and not any(self.tables.values()):
            raise ValueError("give at least one new node in `nodes`, or a known id in `rescore`")
        return self
