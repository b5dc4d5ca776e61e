"""Labels and tags in the forms that Python has them, as the `labels` part of an upload."""

from collections.abc import ItemsView, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.client.answers.records import Record
from graphlabel.client.answers.rows import Rows
from graphlabel.client.inputs import values
from graphlabel.client.inputs.tag_columns import with_tags_listed
from graphlabel.core.data.from_python.doubts import with_their_type
from graphlabel.core.errors import InvalidInputError

Label = str | list[str] | None


def labels_part(labels: Any, splits: Any, options: Mapping[str, Any]) -> Any:
    """Labels by id or by position, as one table with their splits."""
    labels = values.without_torch(labels)
    wants_tags = bool(options.get("multi_label") or options.get("label_separator"))
    if isinstance(labels, Iterator | ItemsView) and not values.is_whole(labels):
        labels = list(labels)
    if isinstance(labels, Rows):
        labels = labels.to_arrow()
    elif values.is_frame(labels):
        labels = with_tags_listed(labels, options)
    if values.is_list_of(labels, Record):
        labels = [row.model_dump(exclude={"probabilities", "attributes"}) for row in labels]
    if values.is_list_of(labels, tuple | list) and not _are_lists_of_tags(labels, wants_tags):
        if any(len(pair) != 2 for pair in labels):
            raise InvalidInputError(
                "invalid_labels",
                "Rows of `labels` must be (id, label). For tags, map each id to a list.",
            )
        nodes, names = zip(*labels, strict=True)
        labels = _table({"id": values.name_column(nodes), "label": _labels_of(names, wants_tags)})
    if values.is_whole(labels) or values.is_list_of(labels, Mapping) or not np.iterable(labels):
        if splits is not None:
            raise InvalidInputError(
                "invalid_input",
                "`splits` goes with `labels` that are a mapping or a list. In a table of labels, "
                "add a column named split.",
            )
        return labels
    ids, given = _by_node(labels)
    cells = _labels_of(given, wants_tags)
    table = {"label": cells} if ids is None else {"id": ids, "label": cells}
    if splits is not None:
        table["split"] = _splits_of(ids, len(cells), splits)
    return _table(table)


def holds_lists(part: Any) -> bool:
    """Whether what `labels_part` made has tags."""
    if isinstance(part, pa.Table):
        return "label" in part.column_names and pa.types.is_list(part["label"].type)
    is_records = values.is_list_of(part, Mapping)
    return is_records and any(isinstance(row.get("label"), list) for row in part)


def label_value(label: Any, *, wants_tags: bool = False) -> Label:
    """A tuple is one class, as it is one node to networkx, unless tags are wanted."""
    is_list = getattr(label, "ndim", 0) == 1 or isinstance(label, list | set | frozenset)
    if is_list or (wants_tags and isinstance(label, tuple)):
        return sorted({name for tag in label if (name := values.name_text(tag)) is not None})
    return values.name_text(label)


def _are_lists_of_tags(rows: Any, wants_tags: bool) -> bool:
    """Rows of one length are more likely a table's: pairs, or one-hot rows."""
    lengths = set(map(len, rows))
    if lengths == {2}:
        return False
    return wants_tags or (values.is_list_of(rows, list) and (len(lengths) > 1 or max(lengths) < 2))


def _labels_of(given: Iterable[Any], wants_tags: bool) -> list[Label]:
    cells = with_their_type(values.without_torch(given))
    return [label_value(cell, wants_tags=wants_tags) for cell in cells]


def _table(columns: dict[str, Any]) -> Any:
    """A mixture of texts and lists goes as JSON, so that the service splits the texts."""
    kinds = set(map(type, columns["label"]))
    if kinds >= {str, list}:
        cells = [each if isinstance(each, list) else each.to_pylist() for each in columns.values()]
        return [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]
    kind = pa.list_(pa.string()) if list in kinds else pa.string()
    return pa.table(columns | {"label": pa.array(columns["label"], kind)})


def _splits_of(ids: pa.Array | None, count: int, splits: Any) -> pa.Array:
    split_ids, given = _by_node(splits)
    cells = values.name_column(given)
    if ids is not None and split_ids is not None:
        if pc.index_in(split_ids, ids).null_count:
            raise InvalidInputError("unknown_id", "`splits` has an id that `labels` lacks.")
        return cells.take(pc.index_in(ids, split_ids))
    if ids is not None or split_ids is not None or len(cells) != count:
        raise InvalidInputError(
            "row_count_mismatch",
            "`labels` and `splits` must both be mappings, or lists of the same length.",
        )
    return cells


def _by_node(column: Any) -> tuple[pa.Array | None, Iterable[Any]]:
    """The ids, unless the values go by position, and the values."""
    if isinstance(column, Mapping):
        return values.name_column(column.keys()), column.values()
    if values.is_a(column, "pandas", "Series") and not values.counts_rows(column.index):
        return values.name_column(column.index), column
    return None, column
