"""What a stored graph is made of, which is what added rows must fit."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
from pydantic import BaseModel

from graphlabel.core.arrays import Ints
from graphlabel.core.data.dataset import DatasetShape
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.columns.encoders import Encoder, Encoding, RelationEncoding
from graphlabel.ingest.content.cells import is_among, matches, positions
from graphlabel.ingest.messages import examples, quote
from graphlabel.ingest.schemas.report import FileReport


class RelationOutline(BaseModel):
    encoding: RelationEncoding = RelationEncoding()
    directed: bool = False


@dataclass(frozen=True, eq=False)
class Outline:
    ids: pa.ChunkedArray
    """Of the known nodes."""
    dimensions: Mapping[str, int]
    """By view."""
    encoding: Encoding
    relations: Mapping[str, RelationOutline]
    attributes: Sequence[str]
    files: Sequence[FileReport]
    """How the first upload was understood. A few rows say too little for guessing again."""
    label_separator: str | None = None

    @classmethod
    def of(
        cls,
        ids: pa.ChunkedArray,
        shape: DatasetShape,
        encoding: Mapping[str, Any],
        report: Mapping[str, Any],
        attributes: Sequence[str],
        new_relations: Mapping[str, Any],
    ) -> Self:
        """From what is stored of a dataset, and the `new_relations` of the latest addition."""
        stored = Encoding.model_validate(encoding)
        directed = {rows.relation for rows in shape.edge_rows if rows.directed}
        relations = {
            each.name: RelationOutline(
                encoding=stored.relations.get(each.name, RelationEncoding()),
                directed=each.name in directed,
            )
            for each in shape.relation_shapes
        }
        return cls(
            ids.cast(pa.string()),
            {view.name: view.dimensions for view in shape.views},
            stored,
            relations | relation_outlines(new_relations),
            attributes,
            [FileReport.model_validate(file) for file in report.get("files", ())],
            report.get("label_separator"),
        )

    def encoders(self, view: str) -> list[Encoder]:
        """There are none for a view that came as a matrix."""
        return self.encoding.views[view].encoders if view in self.encoding.views else []

    @cached_property
    def views_of_column(self) -> dict[str, list[str]]:
        views: dict[str, list[str]] = {}
        for view in self.dimensions:
            for encoder in self.encoders(view):
                views.setdefault(encoder.column, []).append(view)
        return views

    @cached_property
    def node_columns(self) -> dict[str, None]:
        """Every column that a table of nodes had, whatever its role."""
        unused = [name for view in self.encoding.views.values() for name in view.unused]
        if related := self.encoding.related:
            unused += related.tables[related.target].unused
        named = self.columns_with_role(("id", "label", "split", "ignored"), of_edges=False)
        return dict.fromkeys([*self.views_of_column, *self.attributes, *unused, *named])

    @cached_property
    def node_files(self) -> list[FileReport]:
        """Without the related tables whose rows are not the nodes."""
        target = self.encoding.related and self.encoding.related.target
        return [file for file in self.files if file.part != "tables" or file.table == target]

    def columns_with_role(self, roles: Collection[str], *, of_edges: bool) -> list[str]:
        of_nodes = ("graph", "nodes", "features", "labels", "tables")
        parts = ("graph", "edges") if of_edges else of_nodes
        files = (file for file in self.node_files if file.part in parts)
        return [column.name for file in files for column in file.columns if column.role in roles]

    def positions(self, ids: pa.Array) -> Ints:
        """Of each id among the known nodes, or -1."""
        # Looking the few ids up among the many nodes would hash every node.
        mentioned = np.flatnonzero(is_among(self.ids, ids))
        found: Ints = np.append(mentioned, -1)[positions(ids, self.ids.take(mentioned))]
        return found

    def free_numbers(self, count: int) -> pa.Array:
        """Ids for rows that have none. They count on from the known nodes, past any in use."""
        numbers = pa.array(len(self.ids) + np.arange(count)).cast(pa.string())
        if (self.positions(numbers) < 0).all():
            return numbers
        taken = self.ids.filter(pa.array(matches(self.ids, r"^\d{1,19}$"))).cast(pa.uint64())
        first = int(np.asarray(taken).max()) + 1
        return pa.array([str(number) for number in range(first, first + count)])


def relation_outlines(stored: Mapping[str, Any]) -> dict[str, RelationOutline]:
    return {name: RelationOutline.model_validate(each) for name, each in stored.items()}


def one_of(kind: str, name: str, known: Collection[str], file: str, *, is_stated: bool) -> str:
    """The view or relation that is meant. A file's name need only tell several apart."""
    if name in known:
        return name
    if not is_stated:
        fitting = [each for each in known if name.startswith(each) or len(known) == 1]
        if fitting:
            return max(fitting, key=len)
    mend = f"Name it as one of {examples(known, 20)}." if known else "Leave it out."
    raise InvalidInputError(
        f"unknown_{kind}", f"{file}: the project has no {kind} {quote(name)} that it fits. {mend}"
    )
