"""Whether a table that was sent as edges is really an adjacency matrix, or lists of neighbours."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import as_text, is_among, matches
from graphlabel.ingest.content.kinds import Array
from graphlabel.ingest.content.numerals import is_number, parse_numbers
from graphlabel.ingest.content.tables import Cells, Column, Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.schemas.options import COLUMN_OPTIONS

_SAMPLE_ROWS = 1000


def adjacency_in(table: Table, context: FileContext) -> tuple[Array, Column | None] | None:
    """The matrix, with its column of ids if it has one. None for a list of edges."""
    titles, nodes = table.names, len(table)
    if context.options.source_column is not None or nodes < 2 or len(titles) - nodes not in (0, 1):
        return None
    ids = table[titles.pop(0)] if len(titles) > nodes else None
    if ids is not None:
        # Titles have lost any padding, so the ids beside the rows do too.
        ids = Column(table, ids.name, pc.utf8_trim_whitespace(as_text(ids.cells)))
        row_ids = ids.cells.to_pylist()
        if table.header and set(titles) == set(row_ids):
            titles = row_ids
        elif not table.header or titles != [f"V{i}" for i in row_ids]:
            return None
    elif column_names.count_usual(titles):
        return None
    if any(table[name].is_list for name in titles):
        return None
    columns = [parse_numbers(table[name]) for name in titles]
    if any(column.unreadable.any() for column in columns):
        return None
    matrix = np.column_stack([column.values for column in columns])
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


def neighbor_lists_in(table: Table, context: FileContext) -> Table | None:
    """The edges, if each node has one row and all its other cells name other nodes."""
    is_told = any(context.options.references(option) for option in COLUMN_OPTIONS)
    if not is_told and len(table.cells) == 2:
        return _lists_in_cells(table)
    if is_told or table.header or len(table.cells) < 3 or len(table) < 3:
        return None
    nodes, *neighbors = map(as_text, table.cells.values())
    # A third number is a weight.
    if len(neighbors) == 2 and is_number(neighbors[1][:_SAMPLE_ROWS]).all():
        return None
    if len(pc.unique(nodes)) < len(nodes):
        return None
    is_filled = [matches(cells, ".") for cells in neighbors]
    for cells, filled in zip(neighbors, is_filled, strict=True):
        others = pc.unique(cells.filter(filled))
        # A column of ones or of ratings names the same few nodes again and again.
        if len(others) ** 2 < filled.sum() or 2 * is_among(others, nodes).sum() <= len(others):
            return None
    rows = np.concatenate([np.flatnonzero(filled) for filled in is_filled])
    ends = pa.concat_tables(pa.table({"end": cells}) for cells in neighbors)["end"]
    ends = ends.filter(np.concatenate(is_filled))
    return replace(
        table.of_items(rows), cells={"source": nodes.take(rows), "target": ends}, header=True
    )


def _lists_in_cells(table: Table) -> Table | None:
    """The same where one cell names them all, as `bo;cy` and `['bo', 'cy']` do."""
    nodes, lists = (table[name] for name in table.names)
    if nodes.is_list or not lists.is_text:
        return None
    top = lists.cells[:_SAMPLE_ROWS]
    joined = top.filter(matches(top, r"[^\s,;|][\s,;|]+[^\s,;|]"))
    if not len(joined):
        return None
    ids = as_text(nodes.cells)
    if is_among(joined, pc.unique(ids)).any():
        return None
    # Names may hold spaces, so a space separates only where nothing else does.
    gap = r"['\"]?\s*[,;|]\s*['\"]?" if matches(joined, "[,;|]").any() else r"['\"]?\s+['\"]?"

    def split(cells: Cells) -> Cells:
        return pc.split_pattern_regex(pc.utf8_trim(cells, "[]{}()'\" "), gap)

    named = pc.unique(pc.list_flatten(split(joined)))
    if 2 * is_among(named, pc.unique(ids)).sum() <= len(named):
        return None
    items = split(lists.cells)
    ends = pc.list_flatten(items)
    lengths = np.asarray(pc.list_value_length(items).fill_null(0))
    is_filled = matches(ends, ".")
    rows = np.repeat(np.arange(len(table)), lengths)[is_filled]
    cells = {"source": ids.take(rows), "target": ends.filter(is_filled)}
    return replace(table.of_items(rows), cells=cells, header=True)
