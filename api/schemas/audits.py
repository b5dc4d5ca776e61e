"""What asks for an audit, and the rows of its sample."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from graphlabel.core.results.audits import MAX_SIZE
from graphlabel.store.files.tag_lists import NullableTags, left_out


class AuditRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    min_confidence: float | None = Field(None, ge=0, le=1, description="With `size`.")
    size: int | None = Field(
        None, ge=1, le=MAX_SIZE, description="The most nodes that people are to check."
    )
    target_precision: float | None = Field(
        None, gt=0, lt=1, description="The service then picks the threshold and the size."
    )
    project: str | None = Field(
        None, max_length=200, description="Needed only if the job is a round of several projects."
    )

    @model_validator(mode="after")
    def _one_way_of_asking(self) -> Self:
        by_hand = self.min_confidence is not None
        if by_hand == (self.target_precision is not None) or (by_hand and self.size is None):
            raise ValueError("give `min_confidence` and `size`, or else `target_precision`")
        return self


class SampleRow(BaseModel):
    node_id: str
    label: str | None = Field(description="The answer. Null until there is one.")
    reviewer: str | None
    model_label: str | None = Field(description="Null until the node is answered.")
    labels: NullableTags = left_out()
    model_labels: NullableTags = left_out()
    attributes: dict[str, Any] = Field(description="Its raw values by column, as uploaded.")
