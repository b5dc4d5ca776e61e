"""A row a node, as a caller asks for it: which rows, in what order, and with what beside them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

import pyarrow as pa
from pyarrow import compute

from graphlabel.core.arrays import Ints
from graphlabel.core.data.tags import split_tags
from graphlabel.core.errors import InvalidInputError, list_names
from graphlabel.store.files.row_sources import Beside, Changed, RowSource, with_columns
from graphlabel.store.files.rows import (
    Condition,
    Order,
    Rows,
    any_contains,
    is_any_of,
    is_at_least,
    is_at_most,
    is_null,
)
from graphlabel.store.files.tag_lists import has_tags

_BY_PROBABILITY = "probabilities."
_SORTED_PROBABILITY = "sorted_probability"
# Programs read downloads by position, so columns that came later go after these.
_LEADING = ("node_id", "label", "confidence", "source", "rank", "score", "probabilities")
# What else a row says once a real label stands in it.
_WHEN_GIVEN = {"confidence": 1.0, "source": "given", "rank": None, "score": None}


@dataclass(frozen=True)
class Tagging:
    """What filters need to know of rows whose labels are joined tags."""

    separator: str
    tags: Callable[[], Collection[str]]
    """Every tag that a row could have."""

    def has_any_of(self, labels: Sequence[str]) -> Condition:
        """A joined list asks for all of its tags, and an empty one for the rows that have none."""
        wanted = [[] if each == "[]" else split_tags(each, self.separator) for each in labels]
        known = set(self.tags())
        if unknown := [tag for tags in wanted for tag in tags if tag not in known]:
            raise InvalidInputError(
                "unknown_class",
                f"`label` names the tag {unknown[0]!r:.100}, which no node has. The nearest tags: "
                f"{_nearest(unknown[0], known) or 'none yet'}. Join tags by {self.separator!r} to "
                "ask for all of them, or repeat `label` to ask for any.",
            )
        return lambda rows: has_tags(rows["label"], self.separator, wanted)


@dataclass(frozen=True)
class LabelFilter:
    """A row must pass every field that is set, by having any one of its values."""

    node_ids: Sequence[str] = ()
    labels: Sequence[str] = ()
    sources: Sequence[str] = ()
    min_confidence: float | None = None
    search: str | None = None
    """Text that the node's id or label contains, in any case."""
    max_confidence: float | None = None
    unlabeled: bool = False
    """Only the nodes that have no real label."""

    def conditions(self, tagging: Tagging | None = None) -> list[Condition]:
        wanted = {"node_id": self.node_ids, "source": self.sources}
        conditions = [is_any_of(column, values) for column, values in wanted.items() if values]
        if self.labels:
            conditions.append(
                tagging.has_any_of(self.labels) if tagging else is_any_of("label", self.labels)
            )
        if self.min_confidence is not None:
            conditions.append(is_at_least("confidence", self.min_confidence))
        if self.max_confidence is not None:
            conditions.append(is_at_most("confidence", self.max_confidence))
        if self.unlabeled:
            conditions.append(is_null("given_label"))
        if self.search:
            conditions.append(any_contains(["node_id", "label"], self.search))
        return conditions


@dataclass(frozen=True)
class LabelQuery:
    only: LabelFilter = field(default_factory=LabelFilter)
    keep_given: bool = False
    probabilities: bool = False
    attributes: bool = False
    sort: str | None = None
    """`confidence` or `probabilities.CLASS`. A `-` in front puts the highest first."""
    min_probability: float | None = None
    """Of the class that `sort` names."""


@dataclass(frozen=True)
class NodeRows:
    """Three sources that have the same nodes at the same positions."""

    labels: RowSource
    """`node_id`, `label`, `confidence`, `source`, `given_label`, and any other columns."""
    probabilities: Callable[[], RowSource]
    """A column for each class or tag. Like `attributes`, it is made only if a query needs it."""
    attributes: Callable[[], RowSource | None]
    hidden: Collection[str] = ()
    """Columns of `labels` that are not shown."""
    tagging: Tagging | None = None

    def select(self, query: LabelQuery, *conditions: Condition) -> Rows:
        """Filters and sorting see the rows as they are shown, after `keep_given`."""
        labels = Changed(self.labels, _keep_given) if query.keep_given else self.labels
        objects: dict[str, RowSource | None] = {}
        if query.probabilities:
            objects["probabilities"] = self.probabilities()
        if query.attributes:
            objects["attributes"] = self.attributes()
        order = self._order(query.sort) if query.sort else None
        tests, hidden = [*query.only.conditions(self.tagging), *conditions], [*self.hidden]
        if query.min_probability is not None:
            labels = Beside(labels, _sorted_probability(order))
            tests.append(is_at_least(_SORTED_PROBABILITY, query.min_probability))
            hidden.append(_SORTED_PROBABILITY)
        separator = self.tagging.separator if self.tagging else None
        return Rows(labels, tests, order, objects, hidden, _LEADING, separator)

    def _order(self, sort: str) -> Order:
        column, descending = sort.removeprefix("-"), sort.startswith("-")
        if column == "confidence":
            return Order(column, descending)
        probabilities = self.probabilities()
        check_sort(sort, probabilities.schema.names)
        return Order(column.removeprefix(_BY_PROBABILITY), descending, probabilities)


def check_sort(sort: str, classes: Sequence[str]) -> None:
    column = sort.removeprefix("-")
    if column == "confidence":
        return
    if not column.startswith(_BY_PROBABILITY):
        raise InvalidInputError(
            "invalid_request",
            f"`sort` takes confidence, -confidence or -probabilities.CLASS, not {sort!r:.100}.",
        )
    if (name := column.removeprefix(_BY_PROBABILITY)) not in classes:
        raise InvalidInputError(
            "unknown_class",
            f"`sort` names the class {name!r:.100}, which the model does not have. "
            f"The nearest that it has: {_nearest(name, classes)}.",
        )


def _nearest(name: str, names: Collection[str]) -> str:
    return list_names(get_close_matches(name[:100], names, cutoff=0))


def _sorted_probability(order: Order | None) -> RowSource:
    if order is None or order.source is None:
        raise InvalidInputError(
            "invalid_request",
            "`min_probability` is that of the class that `sort` names. "
            "Add `sort=-probabilities.CLASS`, or use `min_confidence`.",
        )
    return Changed(
        order.source.only(order.column),
        lambda rows, _: pa.record_batch({_SORTED_PROBABILITY: rows[order.column]}),
    )


def _keep_given(rows: pa.RecordBatch, _: Ints) -> pa.RecordBatch:
    is_given = rows["given_label"].is_valid()
    standing = {"label": rows["given_label"].cast(pa.string())} | _WHEN_GIVEN
    columns = {}
    for name in standing.keys() & rows.schema.names:
        own = rows[name]
        own = own.dictionary_decode() if pa.types.is_dictionary(own.type) else own
        columns[name] = compute.if_else(is_given, standing[name], own)
    return with_columns(rows, **columns)
