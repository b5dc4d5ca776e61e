"""The ids that the other files of an upload name. They settle what one file leaves open."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.arrays import Bools
from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import as_text, is_among
from graphlabel.ingest.content.kinds import Array, Content, Graph, MatrixBundle
from graphlabel.ingest.content.tables import Cells, Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings
from graphlabel.ingest.roles.chosen_columns import columns_named_by, search_for_options
from graphlabel.ingest.roles.edge_ends import holds_triples


class OtherIds:
    """Gathered at the first question, which is costly and which most files never ask."""

    def __init__(self, columns: Callable[[], Iterable[Cells]] = tuple) -> None:
        self._columns = columns

    @cached_property
    def distinct(self) -> pa.Array:
        columns = [pc.unique(as_text(cells)) for cells in self._columns()]
        return pc.unique(pa.chunked_array(columns, pa.string()))

    @property
    def were_gathered(self) -> bool:
        return "distinct" in vars(self)

    def has(self, cells: Cells) -> Bools:
        return is_among(as_text(cells), self.distinct)


def likely_ids(content: Content, context: FileContext, has_nodes_file: bool) -> Iterator[Cells]:
    """The cells that most likely hold ids, in a file whose roles are not yet known."""
    if isinstance(content, Graph):
        yield content.nodes.cells["id"]
        if content.name_column and content.name_column in content.nodes.cells:
            yield content.nodes.cells[content.name_column]
    elif isinstance(content, Table) and _may_have_ids(content, context):
        yield from _likely_id_columns(content, context)
    elif not has_nodes_file:
        yield pa.array(np.arange(min(_count_rows(content), context.limits.max_nodes)))


def search_for_id_options(content: Content, context: FileContext) -> Findings:
    """The options that `likely_ids` looks for in this file."""
    if isinstance(content, Table) and _may_have_ids(content, context):
        return search_for_options(_id_options(context), content, context)
    return NO_FINDINGS


def _may_have_ids(table: Table, context: FileContext) -> bool:
    return context.part != "labels" or len(table.cells) > 1


def _id_options(context: FileContext) -> tuple[str, ...]:
    is_edges = context.part in ("edges", "graph")
    return ("source_column", "target_column") if is_edges else ("id_column",)


def _likely_id_columns(table: Table, context: FileContext) -> Iterator[Cells]:
    options = _id_options(context)
    is_edges = "source_column" in options
    usual = column_names.SOURCE + column_names.TARGET if is_edges else column_names.ID
    found = [name for option in options for name in columns_named_by(option, table, context)]
    found += column_names.find(table.cells, usual)
    if is_edges and not table.header and holds_triples(table, table.names):
        found += table.names[0:3:2]
    found += [name for name in table.cells if not (is_edges and column_names.is_row_index(name))]
    for name in list(dict.fromkeys(found))[: len(options)]:
        if not table[name].is_list:
            yield table.cells[name][table.header is None :]


def _count_rows(content: Content) -> int:
    if isinstance(content, Table):
        # Until it is settled, the first row may be a header.
        return len(content) - (content.header is None)
    arrays = [*content.views, content.edges] if isinstance(content, MatrixBundle) else [content]
    return max((array.rows for array in arrays if isinstance(array, Array)), default=0)
