"""An upload's rows and edges, as Arrow tables that name nodes by their positions.

A view's table has `node`, and a relation's has `source`, `target` and `weight`. Both have the
numbers, booleans, dates and vectors of a row as one sparse list, because a table may have tens of
thousands of such columns. Each other column is named by the position of its encoder.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from graphlabel.core.arrays import Ints, Matrix, Sparse
from graphlabel.core.data.additions import Addition
from graphlabel.core.errors import Notice
from graphlabel.ingest.content.tables import Cells
from graphlabel.ingest.schemas.report import FileReport


@dataclass(frozen=True, eq=False)
class ReadAddition:
    addition: Addition
    node_ids: pa.Array
    """Of the new nodes, which follow the known ones."""
    attributes: pa.Table
    """A row for each cell: `position`, `column` and `text`."""
    labels: pa.Table
    """`node_id`, `position`, `label`, and `split` where a row states one."""
    first_assigned_id: str | None
    """Of the rows that came without ids, which count on from it."""
    replaced: int
    """Known nodes that got a new row."""
    new_relations: dict[str, Any]
    """Those that it began, in a graph that had none. Later `Outline`s need them."""
    table_rows: dict[str, int]
    """By related table, the target too: how many rows were sent for it."""
    report: list[FileReport]
    warnings: list[Notice]


def to_rows(numbers: Matrix, others: Mapping[int, Cells]) -> pa.Table:
    entries = sparse.csr_array(numbers)
    starts = pa.array(entries.indptr, pa.int64())
    lists = {
        "places": pa.LargeListArray.from_arrays(starts, pa.array(entries.indices, pa.int32())),
        "numbers": pa.LargeListArray.from_arrays(starts, pa.array(entries.data, pa.float64())),
    }
    return pa.table(lists | {str(index): cells for index, cells in others.items()})


def numbers_in(rows: pa.Table, width: int) -> Sparse:
    """With NaN where a value is missing."""
    places, numbers = (rows[name].combine_chunks() for name in ("places", "numbers"))
    starts = np.cumsum(np.r_[0, np.asarray(places.value_lengths())])
    entries = np.array(numbers.flatten()), np.array(places.flatten()), starts
    return sparse.csr_array(sparse.csr_matrix(entries, shape=(len(rows), width)))


def latest_rows(additions: Sequence[Addition], view: str) -> pa.Table | None:
    """Each node's last row, in the order of the nodes."""
    tables = [each.views[view] for each in additions if view in each.views]
    if not tables:
        return None
    rows = pa.concat_tables(tables)
    _, from_the_end = np.unique(positions_in(rows, "node")[::-1], return_index=True)
    return rows.take(len(rows) - 1 - from_the_end)


def all_edges(additions: Sequence[Addition], relation: str) -> pa.Table | None:
    tables = [each.relations[relation] for each in additions if relation in each.relations]
    return pa.concat_tables(tables) if tables else None


def positions_in(rows: pa.Table, column: str) -> Ints:
    return np.array(rows[column], np.int64)
