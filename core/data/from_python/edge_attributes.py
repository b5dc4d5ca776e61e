"""A Python caller's edge attributes, as typed columns."""

from collections.abc import Mapping, Sequence
from datetime import date
from numbers import Real
from typing import Any

import numpy as np

from graphlabel.core.data.columns import CategoryColumn, EdgeColumn, NumberColumn
from graphlabel.core.errors import InvalidInputError, list_names


def edge_columns(attributes: Mapping[str, Any] | None, edges: int) -> tuple[EdgeColumn, ...]:
    """Each column's kind follows from the type of its values."""
    given = {} if attributes is None else attributes
    return tuple(_typed(str(name), _cells(name, values, edges)) for name, values in given.items())


def edge_columns_like(
    known: Sequence[EdgeColumn], attributes: Mapping[str, Any] | None, edges: int
) -> tuple[EdgeColumn, ...]:
    """With the order, the kinds and the categories of the `known` columns."""
    given = {column.name: column for column in edge_columns(attributes, edges)}
    names = [column.name for column in known]
    if unknown := [name for name in given if name not in names]:
        has = f"Their columns are {list_names(names)}." if names else "They have no columns."
        detail = f"The dataset's edges have no column {list_names(unknown)}. {has}"
        raise InvalidInputError("unknown_attribute", detail)
    return tuple(_like(column, given.get(column.name), edges) for column in known)


def _like(known: EdgeColumn, new: EdgeColumn | None, edges: int) -> EdgeColumn:
    if new is None or (isinstance(new, NumberColumn) and np.isnan(new.values).all()):
        return known.take(np.full(edges, -1))
    if isinstance(known, CategoryColumn) and isinstance(new, CategoryColumn):
        position = {category: code for code, category in enumerate(known.categories)}
        codes = np.array([*(position.get(each, -1) for each in new.categories), -1], np.int32)
        return CategoryColumn(known.name, known.categories, codes[new.codes])
    if isinstance(known, NumberColumn) and isinstance(new, NumberColumn):
        return NumberColumn(known.name, known.kind, new.values)
    kind = known.kind if isinstance(known, NumberColumn) else "text"
    raise _refusal(known.name, f"must be of the dataset's kind, {kind}")


def _cells(name: str, values: Any, edges: int) -> np.ndarray[Any, Any]:
    # numpy would turn a list of texts and NaN into texts alone.
    cells = np.asarray(values, object if isinstance(values, list | tuple) else None)
    if cells.shape != (edges,):
        raise _refusal(name, f"must hold one value for each of the {edges:,} edges")
    return cells


def _typed(name: str, cells: np.ndarray[Any, Any]) -> EdgeColumn:
    if cells.dtype.kind == "M":
        days = (cells - np.datetime64(0, "D")) / np.timedelta64(1, "D")
        return NumberColumn(name, "date", days)
    if cells.dtype.kind not in "biuf":
        return _typed_objects(name, [None if _is_missing(cell) else cell for cell in cells])
    if np.isinf(cells).any():
        raise _refusal(name, "must be finite")
    kind: Any = "boolean" if cells.dtype.kind == "b" else "number"
    return NumberColumn(name, kind, cells.astype(np.float64))


def _typed_objects(name: str, cells: list[Any]) -> EdgeColumn:
    filled = [cell for cell in cells if cell is not None]
    if filled and all(isinstance(cell, bool | np.bool_) for cell in filled):
        return NumberColumn(name, "boolean", np.array(cells, np.float64))
    if all(isinstance(cell, Real) for cell in filled):
        return _typed(name, np.array(cells, np.float64))
    if all(isinstance(cell, date | np.datetime64) for cell in filled):
        return _typed(name, np.array(list(map(_in_utc, cells)), "datetime64[us]"))
    categories = tuple(sorted(set(map(str, filled))))
    position = {category: code for code, category in enumerate(categories)}
    codes = (-1 if cell is None else position[str(cell)] for cell in cells)
    return CategoryColumn(name, categories, np.fromiter(codes, np.int32, len(cells)))


def _in_utc(moment: Any) -> Any:
    if getattr(moment, "tzinfo", None) is None:
        return moment
    return moment.replace(tzinfo=None) - moment.utcoffset()


def _is_missing(cell: Any) -> bool:
    if isinstance(cell, str):
        return not cell
    is_nan = isinstance(cell, float | np.floating) and np.isnan(cell)
    return cell is None or is_nan or type(cell).__name__ in ("NAType", "NaTType")


def _refusal(name: str, rule: str) -> InvalidInputError:
    return InvalidInputError("invalid_attribute", f"The edge attribute {name!r} {rule}.")
