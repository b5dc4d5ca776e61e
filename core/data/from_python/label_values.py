"""Python values as classes or tags."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from graphlabel.core.data.from_python.pyg import as_array
from graphlabel.core.data.tags import free_separator, join_tags, marked_columns
from graphlabel.core.errors import InvalidInputError

_MARKS = ("0", "1", "false", "true", None)


def lists_if_matrix(labels: Any, *, are_tags: bool) -> Any:
    """A matrix of 0 and 1 as each row's tags: a frame's column names, or the columns' numbers."""
    matrix = _as_matrix(labels)
    if matrix is None:
        return labels
    marked = marked_columns(matrix)
    if marked is None:
        raise InvalidInputError(
            "invalid_labels",
            "`labels` must hold one class a node, or mark tags with 0 and 1. In such a matrix, "
            "only a whole row may be NaN.",
        )
    if not are_tags and all(len(row or ()) < 2 for row in marked):
        raise InvalidInputError(
            "invalid_labels",
            "`labels` must hold one class a node. From one-hot rows, take `argmax(1)`. If the "
            'columns are tags, pass `label_separator="|"`.',
        )
    names = list(getattr(labels, "columns", range(matrix.shape[1])))
    return [None if row is None else [names[column] for column in row] for row in marked]


def label_names(
    values: Sequence[Any], separator: str | None
) -> tuple[list[str | None], str | None]:
    """Each node's class or joined tags, and the separator if they are tags."""
    if separator is None and not any(map(_is_list, values)):
        return list(map(_name, values)), None
    if separator == "":
        raise InvalidInputError("invalid_option", "`label_separator` may not be empty.")
    lists = [_tags(value, separator) for value in values]
    joiner = separator or free_separator(tag for tags in lists for tag in tags or ())
    return [None if tags is None else join_tags(tags, joiner) for tags in lists], joiner


def _as_matrix(labels: Any) -> Any:
    """None unless the labels are rows and columns. Lists of tags may have one length too."""
    labels = as_array(labels)
    if sparse.issparse(labels):
        return labels
    if getattr(labels, "ndim", 1) < 2:
        return None if isinstance(labels, Mapping) else _lists_of_marks(list(labels))
    try:
        is_frame = hasattr(labels, "iloc")
        matrix = np.asarray(labels.to_numpy(dtype=float, na_value=np.nan) if is_frame else labels)
    except (TypeError, ValueError):
        matrix = np.empty(0, object)
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        detail = "`labels` must hold one class a node, a list of tags a node, or only 0 and 1."
        raise InvalidInputError("invalid_labels", detail)
    return matrix


def _lists_of_marks(rows: list[Any]) -> Any:
    """`[[1, 0, 1], None, [0, 1, 0]]` is a matrix, and not lists of the tags 0 and 1."""
    lists = [row for row in rows if _is_list(row)]
    if not lists or len({len(row) for row in lists}) > 1 or len(lists[0]) < 2:
        return None
    is_marks = all(
        not isinstance(row, set | frozenset)
        and all(not isinstance(item, str) and _name(item) in _MARKS for item in row)
        for row in lists
    )
    if not is_marks or any(_name(row) for row in rows if not _is_list(row)):
        return None
    blank = [np.nan] * len(lists[0])
    return np.array([as_array(row) if _is_list(row) else blank for row in rows], float)


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | set | frozenset) or bool(getattr(value, "shape", None))


def _tags(value: Any, separator: str | None) -> list[str] | None:
    if _is_list(value):
        return [_name(item) or "" for item in value]
    name = _name(value)
    return None if name is None else name.split(separator) if separator else [name]


def _name(value: Any) -> str | None:
    if _is_list(value):
        raise InvalidInputError("invalid_labels", "A list of tags in `labels` holds a list.")
    if hasattr(value, "item") and not isinstance(value, np.generic):  # An entry of a tensor.
        value = value.item()
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, float | np.floating):
        number = float(value)
        return None if np.isnan(number) else str(int(value) if number.is_integer() else value)
    return None if value is None or value == "" else str(value)
