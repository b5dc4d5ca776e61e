"""Whether a table that was sent as edges is really an adjacency matrix."""

import numpy as np
import pyarrow as pa

from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import as_text
from graphlabel.ingest.content.kinds import Array
from graphlabel.ingest.content.numerals import plain_numbers
from graphlabel.ingest.content.tables import Column, Table
from graphlabel.ingest.context import FileContext


def adjacency_in(table: Table, context: FileContext) -> tuple[Array, Column | None] | None:
    """The matrix, with its column of ids if it has one. None for a list of edges."""
    titles, nodes = table.names, len(table)
    if context.options.source_column is not None or nodes < 2 or len(titles) - nodes not in (0, 1):
        return None
    ids = table[titles.pop(0)] if len(titles) > nodes else None
    if ids is not None:
        row_ids = as_text(ids.cells).to_pylist()
        if not table.header or (titles != row_ids and titles != [f"V{i}" for i in row_ids]):
            return None
    elif column_names.count_usual(titles):
        return None
    columns = [plain_numbers(table[name]) for name in titles]
    numbers = [column for column in columns if column is not None]
    if len(numbers) < len(columns):
        return None
    matrix = np.column_stack(numbers)
    matrix[np.isnan(matrix)] = 0
    # A few rows of numbers could as well be edges.
    has_loops = matrix.diagonal().any()
    if ids is None:
        is_symmetric = np.array_equal(matrix, matrix.T)
        fewest = 6 if has_loops else 3 if is_symmetric else 4
    else:
        fewest = 4 if has_loops and titles[0].lstrip("V").isdigit() else 2
    if nodes < fewest:
        return None
    if ids is None and table.header:
        ids = Table(table.file, {"header": pa.array(titles)}, row_noun="column")["header"]
    return Array(table.file, matrix), ids
