"""What the files of an upload hold, gathered before the nodes are numbered."""

from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from graphlabel.core.arrays import Matrix
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.assembly.attributes import Attribute, readable_columns
from graphlabel.ingest.columns.encoders import ViewEncoding
from graphlabel.ingest.columns.encoding import encode_table
from graphlabel.ingest.content.cells import Coded, read_ids, unique_ids
from graphlabel.ingest.content.matrices import (
    edge_table,
    is_adjacency,
    label_cells,
    matrix_edges,
    matrix_features,
)
from graphlabel.ingest.content.tables import Array, Bundle, Column, Content, Graph, Table
from graphlabel.ingest.interpretation.edges import EdgeRows, adjacency_in, read_edge_table
from graphlabel.ingest.interpretation.labels import LabelRows, combine, read_label_rows
from graphlabel.ingest.messages import examples, quote
from graphlabel.ingest.reading import Reading, column_report
from graphlabel.ingest.roles.graph_ids import choose_id_column, edges_between, split_neo4j_export
from graphlabel.ingest.roles.node_columns import Roles, assign_roles, role_holder


@dataclass(frozen=True, eq=False)
class ViewRows:
    reading: Reading
    ids: pa.Array
    values: Matrix
    encoding: ViewEncoding | None = None
    id_column: Column | None = None


@dataclass(eq=False)
class Pieces:
    order: pa.Array | None = None
    """The ids of every matrix's rows: a table of nodes, or else 0 to n-1."""
    order_file: str = ""
    is_closed: bool = False
    """Whether a matrix numbered the nodes, so that no other id can exist."""
    listed: list[pa.Array] = field(default_factory=list)
    """The ids of each table of nodes."""
    views: dict[str, ViewRows] = field(default_factory=dict)
    relations: dict[str, EdgeRows] = field(default_factory=dict)
    labels: list[LabelRows] = field(default_factory=list)
    attributes: list[Attribute] = field(default_factory=list)

    def add(self, content: Content, reading: Reading) -> None:
        if isinstance(content, Table | Array):
            reading.rows = len(content) if isinstance(content, Table) else content.rows
        if isinstance(content, Table):
            content = split_neo4j_export(content) or content
        match content, reading.part:
            case Graph(), "graph" | "edges":
                self._add_graph(content, reading)
            case Bundle(), "graph":
                self._add_bundle(content, reading)
            case Table() | Array(), "graph" | "edges":
                self.add_edges(reading.stem, content, reading)
            case Table(), "nodes":
                self.add_nodes("features", content, reading)
            case Table(), _:
                self.add_nodes(reading.stem, content, reading)
            case Array(), "features":
                self.add_matrix(reading.stem, content, reading)
            case Array(), "labels":
                self.add_nodes("", Table(reading.file, {"label": label_cells(content)}), reading)
            case Array(), _:
                raise _wrong_part(reading, "a matrix", "features")
            case _:
                raise _wrong_part(reading, "a whole graph", "graph")

    def row_ids(self, rows: int, file: str, reading: Reading) -> pa.Array:
        """The ids of a matrix's rows."""
        reading.limits.check("nodes", rows, file)
        if self.order is None:
            self.order = pa.array(np.arange(rows)).cast(pa.string())
            self.order_file, self.is_closed = file, True
        if rows != len(self.order):
            raise InvalidInputError(
                "row_count_mismatch",
                f"{file} has {rows:,} rows, and {self.order_file} has {len(self.order):,}. "
                "Rows without ids are matched by position, so give both one for each node.",
            )
        return self.order

    def add_matrix(self, name: str, array: Array, reading: Reading) -> None:
        values = matrix_features(array, reading)
        ids = self.row_ids(values.shape[0], array.file, reading)
        self.add_view(name, ViewRows(reading, ids, values))

    def add_view(self, name: str, view: ViewRows) -> None:
        _check_name("view", name, self.views, view.reading)
        self.views[name] = view

    def add_edges(self, name: str, content: Table | Array, reading: Reading) -> None:
        _check_name("relation", name, self.relations, reading)
        id_column = None
        if isinstance(content, Table) and (found := adjacency_in(content, reading)):
            content, id_column = found
        if isinstance(content, Array) and is_adjacency(content):
            ids = (
                unique_ids(id_column, reading.limits)
                if id_column
                else self.row_ids(content.values.shape[0], content.file, reading)
            )
            sources, targets, weights = matrix_edges(content)
            reading.limits.check("edges", len(weights), content.file)
            edges = EdgeRows(reading, Coded(ids, sources), Coded(ids, targets), weights)
        else:
            table = content if isinstance(content, Table) else edge_table(content)
            edges = read_edge_table(table, reading)
        self.relations[name] = edges

    def add_nodes(
        self, name: str, table: Table, reading: Reading, roles: Roles | None = None
    ) -> None:
        """A table with a row for each node: its labels, its features, or both."""
        if not table.cells:
            return
        roles = assign_roles(table, reading) if roles is None else roles
        id_name = role_holder(roles, "id")
        id_column = table[id_name] if id_name else self._numbered(table, reading)
        ids = read_ids(id_column, reading.limits)
        if role_holder(roles, "label") or role_holder(roles, "split"):
            self.labels.append(read_label_rows(id_column, ids, roles, reading))
        if reading.part == "labels":
            reading.describe(table, roles, "Features belong in nodes or features.")
            return
        if len(ids.distinct) < len(table):
            # Two different labels are the likelier cause to name.
            combine(ids.distinct, [rows for rows in self.labels if rows.ids is ids])
            unique_ids(id_column, reading.limits)
        if reading.part != "features" and len(table):
            self.listed.append(ids.distinct)
            if self.order is None:
                self.order, self.order_file = ids.distinct, table.file
        encoded = encode_table(table, roles, reading)
        reading.describe(table, roles, "The table has no rows.")
        if encoded:
            view = ViewRows(reading, ids.distinct, encoded.values, encoded.encoding, id_column)
            self.add_view(name, view)
        elif reading.part == "features":
            raise InvalidInputError(
                "no_features",
                f"{table.file} has no values that can be features in its columns "
                f"{examples(table.cells)}. Add some, or name them in the option feature_columns.",
            )
        self.attributes += readable_columns(table, ids.distinct, roles, reading)

    def _numbered(self, table: Table, reading: Reading) -> Column:
        numbers = table.row_numbers
        has_gaps = numbers is not None and (np.diff(numbers) > 1).any()
        if has_gaps and len(table.cells) == 1:
            raise InvalidInputError(
                "missing_id",
                f"{table.file} has empty rows and no ids, so it is not clear which node a row "
                "belongs to. Add a column named id.",
            )
        if has_gaps:
            reading.warn(
                "rows_skipped",
                "it has no ids, and its empty rows and comments were not counted as nodes. "
                "If an empty row stands for a node, add a column named id.",
            )
        reading.note("It has no id column, so its rows are matched to the nodes by position.")
        return Column(table, "id", self.row_ids(len(table), table.file, reading))

    def _add_graph(self, graph: Graph, reading: Reading) -> None:
        reading.rows = len(graph.nodes)
        id_name = choose_id_column(graph, reading)
        edges = edges_between(graph, id_name, reading)
        if reading.part == "graph":
            roles = assign_roles(graph.nodes, reading, id_name)
            roles.setdefault("id", column_report("id", "ignored", "It only numbers the nodes."))
            self.add_nodes(reading.stem, graph.nodes, reading, roles)
        else:
            self.listed.append(unique_ids(graph.nodes[id_name], reading.limits))
            reading.note("Only its edges were read. Send it as graph to use its attributes.")
        if len(edges):
            self.add_edges(reading.stem, edges, reading)

    def _add_bundle(self, bundle: Bundle, reading: Reading) -> None:
        for number, view in enumerate(bundle.views, 1):
            name = f"{reading.stem}_{number}" if len(bundle.views) > 1 else reading.stem
            self.add_matrix(name, view, reading)
        if bundle.labels:
            ids = self.row_ids(len(bundle.labels), bundle.labels.file, reading)
            table = replace(bundle.labels, cells={"id": ids, **bundle.labels.cells})
            roles = {name: column_report(name, "split") for name in bundle.labels.cells}
            roles["label"] = column_report("label", "label")
            self.labels.append(read_label_rows(table["id"], Coded.of(ids), roles, reading))
        if bundle.edges is not None:
            self.add_edges(reading.stem, bundle.edges, reading)


def _wrong_part(reading: Reading, content: str, part: str) -> InvalidInputError:
    detail = f"{reading.file} holds {content}. Send it as {part}, not as {reading.part}."
    return InvalidInputError("wrong_part", detail)


def _check_name(
    kind: str, name: str, taken: dict[str, ViewRows] | dict[str, EdgeRows], reading: Reading
) -> None:
    reading.limits.check("files", len(taken) + 1, f"The number of {kind}s")
    reading.limits.check("id_bytes", len(name.encode()), f"The name of a {kind}")
    if not name or "\0" in name:
        raise InvalidInputError("invalid_name", f"{quote(name)} cannot name a {kind}. Rename it.")
    if name in taken:
        raise InvalidInputError(
            "repeated_name",
            f"{taken[name].reading.file} and {reading.file} would both be the {kind} "
            f"{quote(name)}. Rename one of the files.",
        )
