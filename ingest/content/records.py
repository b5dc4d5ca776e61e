"""Python values, as JSON, XML and GML hold them, to tables."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from graphlabel.ingest.content.cells import value_as_text
from graphlabel.ingest.content.kinds import Graph
from graphlabel.ingest.content.tables import MAX_NAME, Table
from graphlabel.ingest.context import FileContext

Record = dict[str, Any]
_WRAPPERS = ("attributes", "properties", "data")


def to_cells(values: Sequence[Any]) -> pa.Array:
    """Values of one type keep it. A mixture becomes text."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {list}:
        items = [item for value in values for item in value or ()]
        cells = to_cells(list(map(value_as_text, items)) if list in map(type, items) else items)
        offsets = np.cumsum([0, *(len(value or ()) for value in values)], dtype=np.int32)
        absent = pa.array([value is None for value in values])
        return pa.ListArray.from_arrays(offsets, cells, mask=absent)
    if kinds in ({bool}, {int}, {float}, {int, float}):
        with suppress(pa.ArrowInvalid, OverflowError):
            return pa.array(values)
    texts = (value_as_text(value) for value in values)
    return pa.array([text and text.encode(errors="replace") for text in texts], pa.string())


def text_length(values: Iterable[object]) -> int:
    """A default or a shared string is short in a file, and long once every row has its copy."""
    return sum(len(value) for value in values if isinstance(value, str))


def flatten_record(record: Mapping[str, Any], prefix: str = "") -> Record:
    """Nested objects as `outer.inner` columns. Mere wrappers add nothing to the name."""
    flat = {prefix + key: value for key, value in record.items() if not isinstance(value, dict)}
    for key, value in record.items():
        if isinstance(value, dict):
            outer = prefix if key in _WRAPPERS else f"{prefix}{key}."
            inner = flatten_record(value, outer[: MAX_NAME + 1])
            for name, item in inner.items():
                flat[f"{key}.{name}" if name in flat else name] = item
    return flat


def to_table(
    records: Sequence[Record],
    context: FileContext,
    row_noun: str = "row",
    first: Sequence[str] = (),
) -> Table:
    """A column for each key that any record has, starting with those in `first`."""
    keys = dict.fromkeys(first) | {key: None for record in records for key in record}
    context.limits.check("columns", len(keys), context.file)
    context.limits.check("document_cells", len(keys) * len(records), context.file)
    letters = text_length(value for record in records for value in record.values())
    context.limits.check("document_bytes", letters, context.file)
    if 10 * sum(map(len, records)) < len(keys) * len(records):
        cells = _scattered_cells(records, keys)
    else:
        cells = {key: to_cells([record.get(key) for record in records]) for key in keys}
    listed = {key for record in records for key, value in record.items() if type(value) is list}
    return Table(
        context.file,
        cells,
        row_noun=row_noun,
        decimal=context.options.decimal or ".",
        partly_lists=frozenset(key for key in listed if pa.types.is_string(cells[key].type)),
    )


def _scattered_cells(records: Sequence[Record], keys: Iterable[str]) -> dict[str, pa.Array]:
    """For records that each have few of the keys. Python touches only the values that are there."""
    present: dict[str, dict[int, Any]] = {key: {} for key in keys}
    for row, record in enumerate(records):
        for key, value in record.items():
            present[key][row] = value
    cells = {}
    for key, values in present.items():
        origins = np.full(len(records), len(values))
        origins[list(values)] = np.arange(len(values))
        cells[key] = to_cells([*values.values(), None]).take(origins)
    return cells


def to_graph(
    nodes: Sequence[Record],
    edges: Sequence[Record],
    context: FileContext,
    name: str | None = None,
    *,
    directed: bool | None,
    bookkeeping: Iterable[str] = (),
) -> Graph:
    marked, ends = frozenset(bookkeeping), ["source", "target"]
    return Graph(
        replace(to_table(nodes, context, "node", ["id"]), bookkeeping=marked),
        replace(to_table(edges, context, "edge", ends), directed=directed, bookkeeping=marked),
        name,
    )


def with_attributes(fixed: Record, attributes: Record) -> Record:
    """An attribute that is itself called `id` or `source` must not hide the real one."""
    return fixed | {
        f"attribute.{name}" if name in fixed else name: value for name, value in attributes.items()
    }


def without_keys(edges: Sequence[Record]) -> list[Record]:
    """networkx gives each edge of a multigraph a `key`, which only tells repeats apart."""
    return [{name: value for name, value in edge.items() if name != "key"} for edge in edges]
