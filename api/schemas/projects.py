"""What the routes of projects take and give. The store's own models describe what it holds."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, field_validator

from graphlabel.api.schemas.predictions import Predictions
from graphlabel.api.schemas.requests import StoredId, UncheckedSpec
from graphlabel.api.schemas.rows import Attributes, Probabilities, SourceName, SplitName
from graphlabel.core.errors import Notice
from graphlabel.ingest import Reviewer
from graphlabel.ingest.content.cells import value_as_text
from graphlabel.ingest.readers.json_schemas import Name
from graphlabel.ingest.schemas.collections import Items
from graphlabel.store.files.tag_lists import NullableTags, left_out

MAX_QUEUE_ITEMS = 1000

RetrainAfter = Annotated[
    int | None,
    Field(ge=1, le=10**9, description="Start a round whenever this many new labels have come."),
]
OptionalReviewer = Annotated[Reviewer | None, Field(description="By default the key's name.")]
ClassName = Annotated[
    str, StringConstraints(max_length=1000, pattern=r"^[^\x00]*[^\s\x00][^\x00]*$")
]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class ProjectRequest(_Request):
    name: str = Field(description="Up to 100 letters, digits, dots, dashes and underscores.")
    dataset_id: StoredId | None = Field(None, description="Its labels are the starting labels.")
    job_id: StoredId | None = Field(
        None, description="A succeeded job to be round one. It also gives the dataset and the spec."
    )
    spec: UncheckedSpec = None
    retrain_after: RetrainAfter = None


class ProjectChanges(_Request):
    """A field that is left out stays as it is."""

    spec: UncheckedSpec = None
    retrain_after: RetrainAfter = None


class RenameRequest(_Request):
    old: ClassName
    new: ClassName = Field(description="If this is a class already, the two are merged.")
    reviewer: OptionalReviewer = None


class RoundRequest(_Request):
    spec: UncheckedSpec = None


class CurrentRequest(_Request):
    job_id: StoredId


class QueueRequest(_Request):
    reviewer: OptionalReviewer = None
    count: int = Field(10, ge=1, le=MAX_QUEUE_ITEMS)
    lease_seconds: float = Field(
        1800, gt=0, le=30 * 86_400, description="How long the nodes are kept from other reviewers."
    )


class ReleaseRequest(_Request):
    reviewer: OptionalReviewer = None
    node_ids: Items[Name] | None = Field(
        None, max_length=MAX_QUEUE_ITEMS, description="By default all that the reviewer holds."
    )
    skip: bool = Field(
        False, description="Offer them to this reviewer again only after all others."
    )

    @field_validator("node_ids")
    @classmethod
    def _as_text(cls, names: list[Name] | None) -> list[str | None] | None:
        return None if names is None else [value_as_text(name) for name in names]


class Released(BaseModel):
    released: int = Field(description="The leases that were ended.")


class StoredLabels(BaseModel):
    stored: int = Field(description="The rows that this request has in the history.")
    reviewer: str
    warnings: list[Notice]


class ProjectLabelRow(BaseModel):
    node_id: str
    label: str | None = Field(description="Null if neither a person nor a model has given one.")
    confidence: float | None = Field(description="The probability of that label. A person's is 1.")
    source: SourceName | None = Field(description="`given` is a reviewer's or a starting label.")
    probabilities: Probabilities = None
    given_label: str | None = Field(description="The real label that stands, in any split.")
    given_split: SplitName | None
    reviewer: str | None = Field(description="Who gave it. Null for a starting label.")
    labels: NullableTags = left_out()
    given_labels: NullableTags = left_out()
    attributes: Attributes = None


class ProjectPredictions(Predictions):
    job_id: str = Field(description="The job whose model answered.")


BODIES = (
    ProjectRequest,
    ProjectChanges,
    RenameRequest,
    RoundRequest,
    CurrentRequest,
    QueueRequest,
    ReleaseRequest,
)
