"""The query parameters of the routes that give a label a node."""

from typing import Annotated, Any

from fastapi import Depends, Query

from graphlabel.api.schemas.rows import SourceName
from graphlabel.store import LabelFilter, LabelQuery

_ANY_OF = Query(description="Repeat it to keep the rows that have any of several values.")
_LABEL = Query(
    description="Repeat it to keep the rows that have any of several. With tags, `a` keeps the "
    "rows that have that tag, `a|b` those that have both, and `[]` those that have none."
)


def _described(description: str, **limits: Any) -> Any:
    return Query(description=description, **limits)


async def _label_query(
    node_id: Annotated[list[str] | None, _ANY_OF] = None,
    label: Annotated[list[str] | None, _LABEL] = None,
    source: Annotated[list[SourceName] | None, _ANY_OF] = None,
    min_confidence: Annotated[
        float | None, _described("Keep labels at least this probable.", ge=0, le=1)
    ] = None,
    max_confidence: Annotated[
        float | None, _described("Keep labels at most this probable.", ge=0, le=1)
    ] = None,
    q: Annotated[
        str | None, _described("Text to find in the id or the label, in any case.", max_length=1000)
    ] = None,
    unlabeled: Annotated[bool, _described("Keep only the nodes that have no real label.")] = False,
    keep_given: Annotated[
        bool, _described("Show a node's real label, of any split, in place of the model's answer.")
    ] = False,
    sort: Annotated[
        str | None, _described("`confidence`, `-confidence` or `-probabilities.CLASS`.")
    ] = None,
    min_probability: Annotated[
        float | None, _described("The least probability of the class in `sort`.", ge=0, le=1)
    ] = None,
    probabilities: Annotated[bool, _described("Add the probability of every class.")] = False,
    attributes: Annotated[bool, _described("Add the node's own columns.")] = False,
) -> LabelQuery:
    only = LabelFilter(
        node_id or (), label or (), source or (), min_confidence, q, max_confidence, unlabeled
    )
    return LabelQuery(only, keep_given, probabilities, attributes, sort, min_probability)


CurrentLabelQuery = Annotated[LabelQuery, Depends(_label_query)]
