"""The bodies that carry a spec. Those that carry only data are `graphlabel.ingest`'s."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, SkipValidation

from graphlabel.core.specs.methods import Spec
from graphlabel.ingest import DatasetBody

# Left to `parse_spec`, so that a spec's faults read the same however it was sent.
UncheckedSpec = Annotated[
    SkipValidation[Spec | None], Field(description="The method, and any of its fields.")
]
StoredId = Annotated[str, Field(max_length=100, pattern=r"^[^\x00]*$")]


class JobRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    dataset_id: StoredId
    spec: UncheckedSpec = None


class LabelRequest(DatasetBody):
    spec: UncheckedSpec = None
