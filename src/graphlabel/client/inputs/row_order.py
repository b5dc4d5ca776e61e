"""Arrays go by position and pandas objects by index. Together, they may be read two ways."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from graphlabel.client.inputs import values
from graphlabel.core.data.from_python.doubts import index_of, unclear_row_order


def check_row_order(views: Sequence[Any], labels: Any) -> None:
    """For data whose rows nothing else names."""
    matrix_sizes = set(map(_rows_by_position, views))
    if (index := _moved_row_numbers(labels)) is not None and len(index) in matrix_sizes:
        raise unclear_row_order("`labels`", "the matrix's rows")
    for index in map(_moved_row_numbers, views):
        # The service itself refuses numbers that are not the array's rows.
        is_shuffled = index is not None and np.array_equal(np.sort(index), np.arange(len(index)))
        if is_shuffled and len(index) in {*matrix_sizes, _rows_by_position(labels)}:
            raise unclear_row_order("`features`", "the array beside it")


def _moved_row_numbers(value: Any) -> Any:
    """An index of numbers that stands for ids, unless it only counts the rows."""
    index = index_of(value)
    if index is None or index.dtype.kind not in "iuf":
        return None
    titles = (str(title).lower() for title in getattr(value, "columns", ()))
    has_ids = any(title == "id" or title.endswith("_id") for title in titles)
    return None if has_ids or np.array_equal(index, np.arange(len(index))) else index


def _rows_by_position(value: Any) -> int | None:
    if isinstance(value, list | tuple):
        has_ids = values.is_list_of(value, dict) or values.is_list_of(value, tuple)
        return None if has_ids else len(value)
    is_array = getattr(value, "shape", ()) and index_of(value) is None
    return value.shape[0] if is_array and not values.is_frame(value) else None
