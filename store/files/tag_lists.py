"""Tags are stored as one text a node, as `join_tags` writes it, and shown as a list beside it."""

from collections.abc import Iterable, Sequence
from typing import Annotated

import numpy as np
import pyarrow as pa
from pyarrow import compute
from pydantic import Field
from pydantic_core import to_json

from graphlabel.core.arrays import Ints
from graphlabel.core.data.tags import split_tags

TAG_LIST = pa.list_(pa.string())
_LIST_NAMES = {
    name: f"{name}s" for name in ("label", "given_label", "suggested_label", "model_label")
}


class _LeftOut(list[str]):
    """Null cannot say that a field does not apply, where it says that a node is not labelled."""


NullableTags = Annotated[
    list[str] | None,
    TAG_LIST,
    Field(
        description="Only where nodes have tags: that label as a list. `[]` is no tags.",
        exclude_if=lambda tags: isinstance(tags, _LeftOut),
    ),
]
"""The list beside a label that may be null. Its default is `left_out()`."""


def left_out() -> list[str]:
    default: list[str] = Field(default_factory=_LeftOut)
    return default


def list_field(
    label: str | None, separator: str | None, name: str = "labels"
) -> dict[str, list[str] | None]:
    """What a row with this label gains. Without a separator that is nothing."""
    if separator is None:
        return {}
    return {name: None if label is None else split_tags(label, separator)}


def list_columns(columns: Iterable[str]) -> dict[str, str]:
    """For each of these columns that holds a label, the name of its list."""
    return {name: _LIST_NAMES[name] for name in columns if name in _LIST_NAMES}


def as_lists(labels: pa.Array, separator: str) -> pa.Array:
    text = labels.cast(pa.string())
    # Arrow splits the empty text into one empty part.
    has_no_tags = compute.equal(text, "")
    parts = compute.split_pattern(text, separator)
    return compute.if_else(has_no_tags, pa.scalar([], TAG_LIST), parts)


def as_json(lists: pa.Array | pa.ChunkedArray) -> pa.Array:
    """For a cell that holds only text. `[]` is no tags, and null stays null."""
    texts = [None if tags is None else to_json(tags) for tags in lists.to_pylist()]
    return pa.array(texts, pa.string())


def has_tags(labels: pa.Array, separator: str, wanted: Sequence[Sequence[str]]) -> pa.BooleanArray:
    """Whether each label has every tag of one of the `wanted` lists. An empty one wants no tags."""
    lists = as_lists(labels, separator)
    tags, rows = lists.flatten(), compute.list_parent_indices(lists).to_numpy()

    def how_many_of(some: Sequence[str]) -> Ints:
        is_wanted = compute.is_in(tags, pa.array(some, pa.string())).to_numpy(zero_copy_only=False)
        return np.bincount(rows[is_wanted], minlength=len(lists))

    # Lone tags take one pass together, however many they are.
    passes = how_many_of([some[0] for some in wanted if len(some) == 1]) > 0
    for some in {tuple(some) for some in wanted if len(some) > 1}:
        passes |= how_many_of(some) == len(some)
    if not all(wanted):
        passes |= compute.list_value_length(lists).fill_null(-1).to_numpy() == 0
    return pa.array(passes)
