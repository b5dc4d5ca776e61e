"""The answer to `predict`."""

import operator
from typing import Literal

from pydantic import BaseModel, Field

from graphlabel.api.schemas.rows import Tags
from graphlabel.core.errors import Notice


class PredictedRow(BaseModel):
    node_id: str
    label: str
    labels: Tags = None
    confidence: float = Field(
        description="The probability of that label. With tags, that the whole list is right."
    )
    source: Literal["predicted"] = "predicted"
    novelty: float = Field(
        description="From 0 to 1: how unlike every labelled node this one is. About one in ten of "
        "the nodes that are like them exceeds 0.9."
    )
    probabilities: dict[str, float] | None = Field(
        None, description="By class or tag, with `probabilities=true`.", exclude_if=operator.not_
    )


class Predictions(BaseModel):
    items: list[PredictedRow] = Field(
        description="A row for each of `nodes`, then for each new row of the target table, then "
        "for each id in `rescore`, in the order sent."
    )
    warnings: list[Notice]
