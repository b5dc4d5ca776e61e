"""Other libraries' objects as plain values, arrays and tables.

They are known by what they can do, so that none of those libraries has to be imported.
"""

import json
import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from graphlabel.core.data.from_python.doubts import check_not_rounded, with_their_type
from graphlabel.core.data.from_python.pyg import as_array
from graphlabel.core.errors import InvalidInputError


def is_a(value: object, module: str, name: str) -> bool:
    """Nothing is an instance of a class that has never been imported."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def is_mapping(value: object) -> bool:
    # One of scipy's formats is a dict too.
    return isinstance(value, Mapping) and not sparse.issparse(value)


def is_list_of(value: object, kind: Any) -> bool:
    if not isinstance(value, list | tuple) or not value:
        return False
    return all(isinstance(item, kind) for item in value)


def is_frame(value: object) -> bool:
    is_arrow = hasattr(value, "__arrow_c_stream__") and hasattr(value, "columns")
    return is_arrow or is_a(value, "pandas", "DataFrame")


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def is_whole(value: Any) -> bool:
    """Whether it is a file, a table or a matrix, and not one's row."""
    return is_path(value) or hasattr(value, "read") or len(getattr(value, "shape", ())) == 2


def without_torch(value: Any) -> Any:
    """A tensor as a numpy or scipy array, and anything else as it is."""
    return as_array(value) if is_a(value, "torch", "Tensor") else value


def matrix(value: Any, what: str) -> Any:
    """Numbers in a numpy or scipy array."""
    value = without_torch(value)
    if sparse.issparse(value):
        return sparse.csr_array(value)
    try:
        values = np.asarray(value)
        if values.ndim and values.dtype.kind in "biufO":
            return values.astype(float) if values.dtype.hasobject else values
    except (TypeError, ValueError):
        pass
    raise InvalidInputError(
        "invalid_matrix", f"{what} must be a path, a data frame, or rows of equally many numbers."
    )


def plain(value: Any) -> Any:
    """As JSON could hold it. Every library's mark for an empty cell becomes None."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    match value:
        case float():
            return None if value != value else value
        case None | str() | int():
            return value
        case Mapping():
            return {str(key): plain(item) for key, item in value.items()}
        case list() | tuple():
            return [plain(item) for item in value]
        case set() | frozenset():
            return sorted(map(plain, value), key=str)
    return None if type(value).__name__ in ("NAType", "NaTType") else str(value)


def name_text(value: Any) -> str | None:
    """An id or a label, as the service spells it: 7.0 is "7", and the node (0, 1) is "(0, 1)"."""
    check_not_rounded(without_torch(value)[()] if is_a(value, "torch", "Tensor") else value)
    return _spelled(value)


def _spelled(value: Any) -> str | None:
    name = str(value) if isinstance(value, tuple) else plain(value)
    if isinstance(name, list | dict):
        raise InvalidInputError(
            "several_values", f"An id or a label must be one value, and {name!r:.80} is several."
        )
    if isinstance(name, float) and name.is_integer():
        return str(int(name))
    return name if name is None or isinstance(name, str) else json.dumps(name)


def plain_spec(spec: Mapping[str, Any]) -> Any:
    """Its classes are spelled as labels are, so that `{True: 5}` finds the class "true"."""
    by_class = {
        field: {name_text(name): value for name, value in spec[field].items()}
        for field in ("class_descriptions", "class_costs")
        if hasattr(spec.get(field), "items")
    }
    return plain({**spec, **by_class})


def name_column(values: Iterable[Any]) -> pa.Array:
    names = with_their_type(without_torch(values))
    return pa.array([name_text(name) for name in names], pa.string())


def text_column(values: Iterable[Any]) -> pa.Array:
    """For quantities, which unlike names lose nothing by being large."""
    return pa.array([_spelled(value) for value in values], pa.string())


def cell_column(values: Iterable[Any]) -> pa.Array:
    """Numbers and booleans keep their type. Anything else, and a mixture, becomes text."""
    cells = list(map(plain, values))
    if set(map(type, cells)) - {type(None)} in ({bool}, {int}, {float}, {int, float}):
        with suppress(pa.ArrowException, OverflowError):
            return pa.array(cells)
    texts = [each if each is None or isinstance(each, str) else json.dumps(each) for each in cells]
    return pa.array(texts, pa.string())


def frame_table(frame: Any) -> pa.Table:
    """With pandas' index in front, unless it only counts the rows."""
    if not is_a(frame, "pandas", "DataFrame"):
        return pa.table(frame)
    columns = [(str(title), _cells(column)) for title, column in frame.items()]
    if not counts_rows(frame.index):
        titles = {title for title, _ in columns}
        levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
        index = [("index" if each.name is None else str(each.name), each) for each in levels]
        columns[:0] = [(title, _cells(level)) for title, level in index if title not in titles]
    return pa.table([cells for _, cells in columns], names=[title for title, _ in columns])


def counts_rows(index: Any) -> bool:
    return index.name is None and np.array_equal(index.to_numpy(), np.arange(len(index)))


def _cells(column: Any) -> pa.Array:
    if getattr(column, "sparse", None) is not None:
        column = column.sparse.to_dense()
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # The values are of several types.
        return text_column(column)
