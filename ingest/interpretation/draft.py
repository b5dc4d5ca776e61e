"""What the files of an upload hold, by id, before the nodes are numbered."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.arrays import Bools, Floats, Ints
from graphlabel.core.data.columns import EdgeColumn
from graphlabel.core.data.dataset import View
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.columns.encoders import RelationEncoding, ViewEncoding
from graphlabel.ingest.content.cells import CodedCells, as_text
from graphlabel.ingest.content.tables import Cells, Column, to_mask
from graphlabel.ingest.content.tag_cells import TagCells
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.messages import quote
from graphlabel.ingest.schemas.limits import Limits


@dataclass(frozen=True, eq=False)
class RowOrder:
    """The ids of the rows of every matrix, and of every table that has no ids."""

    ids: pa.Array
    file: str
    is_closed: bool = False
    """Whether a matrix numbered the nodes from 0, so that no other id can exist."""


@dataclass(frozen=True, eq=False)
class ViewRows:
    context: FileContext
    ids: pa.Array
    view: View
    """With a row for each of `ids`."""
    encoding: ViewEncoding | None = None
    id_column: Column | None = None


@dataclass(frozen=True, eq=False)
class EdgeList:
    context: FileContext
    sources: CodedCells
    targets: CodedCells
    weights: Floats | None
    ends: tuple[Column, ...] = ()
    """Where the ends came from, unless that was a matrix."""
    directed: bool | None = None
    """None leaves it to the pairs of nodes to show."""
    columns: tuple[EdgeColumn, ...] = ()
    encoding: RelationEncoding | None = None


@dataclass(frozen=True, eq=False)
class LabelRows:
    context: FileContext
    id_column: Column
    ids: CodedCells
    labels: CodedCells | TagCells | None
    """Among classes, the empty text is no label. None if the rows give splits alone."""
    splits: Ints
    machine_made: Bools

    @property
    def is_labeled(self) -> Bools:
        if self.labels is None:
            return np.zeros(len(self.splits), bool)
        return rows_with_label(self.labels)


def rows_with_label(labels: CodedCells | TagCells) -> Bools:
    if isinstance(labels, TagCells):
        return labels.lengths >= 0
    return to_mask(pc.not_equal(labels.distinct, ""))[labels.codes]


@dataclass(frozen=True, eq=False)
class NodeAttribute:
    """A raw column that helps a person to recognise a node."""

    name: str
    ids: pa.Array
    cells: Cells
    encoding: str | None
    """How it became a feature, if it did."""

    def texts_of(self, ids: pa.Array) -> Cells:
        return as_text(self.cells).take(pc.index_in(ids, value_set=self.ids))


@dataclass(frozen=True, eq=False)
class DatasetDraft:
    """Interpreting a file gives a new draft, which holds the earlier files and that one."""

    row_order: RowOrder | None = None
    listed_ids: tuple[pa.Array, ...] = ()
    """The ids of each table of nodes."""
    views: Mapping[str, ViewRows] = field(default_factory=dict)
    relations: Mapping[str, EdgeList] = field(default_factory=dict)
    labels: tuple[LabelRows, ...] = ()
    attributes: tuple[NodeAttribute, ...] = ()

    def with_view(self, name: str, view: ViewRows) -> Self:
        check_new_name("view", name, self.views, view.context)
        return replace(self, views={**self.views, name: view})

    def with_unnamed_rows(self, rows: int, file: str, limits: Limits) -> tuple[Self, pa.Array]:
        """The ids of rows that have none of their own: the earlier files', or else 0 to n-1."""
        limits.check("nodes", rows, file)
        order = self.row_order
        if order is None:
            order = RowOrder(pa.array(np.arange(rows)).cast(pa.string()), file, is_closed=True)
        if rows != len(order.ids):
            raise InvalidInputError(
                "row_count_mismatch",
                f"{file} has {rows:,} rows, and {order.file} has {len(order.ids):,}. "
                "Rows without ids are matched by position, so give both one for each node.",
            )
        return replace(self, row_order=order), order.ids


def check_new_name(
    kind: str, name: str, taken: Mapping[str, ViewRows | EdgeList], context: FileContext
) -> None:
    context.limits.check("files", len(taken) + 1, f"The number of {kind}s")
    context.limits.check("id_bytes", len(name.encode()), f"The name of a {kind}")
    if not name or "\0" in name:
        raise InvalidInputError("invalid_name", f"{quote(name)} cannot name a {kind}. Rename it.")
    if name in taken:
        raise InvalidInputError(
            "repeated_name",
            f"{taken[name].context.file} and {context.file} would both be the {kind} "
            f"{quote(name)}. Rename one of the files.",
        )
