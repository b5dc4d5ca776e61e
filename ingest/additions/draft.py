"""What the files of an addition hold, by id, before the new nodes are numbered."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import pyarrow as pa

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.additions.outline import Outline, RelationOutline
from graphlabel.ingest.content.tables import Cells
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.interpretation.draft import DatasetDraft, EdgeList, LabelRows, RowOrder


@dataclass(frozen=True, eq=False)
class NodeRows:
    context: FileContext
    ids: pa.Array
    views: Mapping[str, pa.Table] = field(default_factory=dict)
    """Parsed rows, one for each id."""
    attributes: Mapping[str, Cells] = field(default_factory=dict)
    keys: pa.Table | None = None
    """For each id, its row's keys, if the nodes have related tables and the rows had any."""


@dataclass(frozen=True, eq=False)
class EdgeRows:
    relation: str
    edges: EdgeList
    values: pa.Table
    """The parsed columns, with a row for each edge."""


@dataclass(frozen=True, eq=False)
class AdditionDraft:
    outline: Outline
    row_order: RowOrder | None = None
    """It `is_closed` if its ids were made up."""
    nodes: tuple[NodeRows, ...] = ()
    labels: tuple[LabelRows, ...] = ()
    edges: tuple[EdgeRows, ...] = ()
    new_relations: Mapping[str, RelationOutline] = field(default_factory=dict)
    tables: tuple[tuple[str, pa.Table], ...] = ()
    """Parsed rows of related tables other than the target, each with its table's name."""

    def with_nodes(self, rows: NodeRows) -> Self:
        for earlier in self.nodes:
            if earlier.context is not rows.context and (both := earlier.views.keys() & rows.views):
                raise InvalidInputError(
                    "repeated_name",
                    f"{earlier.context.file} and {rows.context.file} both hold the features "
                    f"{min(both)!r}. Join them into one file, or send one at a time.",
                )
        return replace(self, nodes=(*self.nodes, rows))

    def with_unnamed_rows(self, rows: int, context: FileContext) -> tuple[Self, pa.Array]:
        """The ids of rows that have none of their own: the earlier files', or else new ones."""
        context.limits.check("nodes", rows, context.file)
        order = self.row_order or RowOrder(self.outline.free_numbers(rows), context.file, True)
        _, ids = DatasetDraft(order).with_unnamed_rows(rows, context.file, context.limits)
        return replace(self, row_order=order), ids
