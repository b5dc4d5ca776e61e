"""A part for each file, given all the files of an upload."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import as_text, is_among
from graphlabel.ingest.content.kinds import Array, Content, Graph, MatrixBundle
from graphlabel.ingest.content.matrices import is_adjacency
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.roles.chosen_columns import columns_named_by
from graphlabel.ingest.roles.graph_ids import split_neo4j_export
from graphlabel.ingest.roles.label_columns import find_label_details
from graphlabel.ingest.roles.parts.clues import Sample, ids_in, key_column, part_in_name
from graphlabel.ingest.roles.parts.edge_tables import holds_edges
from graphlabel.ingest.roles.parts.tag_tables import holds_only_tags
from graphlabel.ingest.roles.tag_columns import separator_asked_for
from graphlabel.ingest.schemas.report import Part


def choose_parts(
    contents: Mapping[FileContext, Content], given: Mapping[FileContext, Part]
) -> dict[FileContext, Part]:
    """`given` holds the parts that the user chose. Tables come with their headers settled."""
    ids = {file: _listed_ids(content) for file, content in contents.items()}

    def ids_beside(file: FileContext) -> pa.Array:
        others = [listed for other, listed in ids.items() if other is not file]
        return pa.concat_arrays([pa.array([], pa.string()), *others])

    parts = dict(given)
    if len({*contents, *given}) > 1 and not _names_labels(contents, given):
        with_tags = [
            file
            for file, content in contents.items()
            if file not in given
            and isinstance(content, Table)
            and holds_only_tags(content, file, ids_beside(file))
        ]
        if len(with_tags) == 1:
            parts[with_tags[0]] = "labels"
    tables: dict[FileContext, Table] = {}
    for file, content in contents.items():
        if file in parts:
            continue
        if part := _part_by_itself(content, file, ids_beside(file)):
            is_second_graph = part == "graph" and "graph" in parts.values()
            parts[file] = "edges" if is_second_graph and isinstance(content, Graph) else part
        elif isinstance(content, Table):
            tables[file] = content
    for file in sorted(tables, key=lambda file: _claim_to_labels(tables[file], file), reverse=True):
        is_needed = len(contents) > 1 and "labels" not in parts.values()
        if is_needed and _holds_only_labels(tables[file], file):
            parts[file] = "labels"
    rest = [file for file in tables if file not in parts]
    for file in sorted(rest, key=lambda file: _claim_to_nodes(tables[file], file), reverse=True):
        nodes = [contents.get(other) for other, part in parts.items() if part == "nodes"]
        is_more_nodes = any(_continues(tables[file], each) for each in nodes)
        is_first = not nodes and "graph" not in parts.values()
        parts[file] = "nodes" if is_first or is_more_nodes else "features"
    return parts


def _names_labels(
    contents: Mapping[FileContext, Content], given: Mapping[FileContext, Part]
) -> bool:
    """Whether a part, or a column's name, says where the labels are."""
    tables = {f: each.nodes if isinstance(each, Graph) else each for f, each in contents.items()}
    return "labels" in given.values() or any(
        isinstance(table, Table) and _label_columns(table, file) for file, table in tables.items()
    )


def _listed_ids(content: Content) -> pa.Array:
    if isinstance(content, Graph):
        return pc.unique(as_text(content.nodes.cells["id"]))
    if isinstance(content, Table) and content.cells:
        return ids_in(content)
    return pa.array([], pa.string())


def _part_by_itself(content: Content, file: FileContext, other_ids: pa.Array) -> Part | None:
    """None for a table about nodes, whose part depends on the other tables."""
    match content:
        case MatrixBundle(views=[_], edges=None, labels=None):
            return "features"
        case Array():
            return _part_of_array(content, part_in_name(file.file))
        case Table() if not split_neo4j_export(content):
            if not content.cells:
                return "nodes"
            if holds_edges(content, file, other_ids):
                return "edges"
            is_matrix = not content.header and len(content.cells) > 1 and not key_column(content)
            is_lists = content.has_feature_lists and content[content.names[-1]].is_list
            return "features" if is_matrix or (is_lists and len(content.cells) == 2) else None
    return "graph"


def _part_of_array(array: Array, hint: Part | None) -> Part:
    values = array.values
    if is_adjacency(array):
        return "features" if hint == "features" else "edges"
    if not isinstance(values, np.ndarray) or values.ndim not in (1, 2):
        return "labels" if hint == "labels" else "features"
    if values.dtype.kind in "SU":
        return "labels" if values.size == max(values.shape) else "edges"
    is_whole = values.dtype.kind in "biu" or (
        values.dtype.kind == "f" and bool((np.nan_to_num(values[:2000, ...]) % 1 == 0).all())
    )
    if hint == "features" or not (is_whole or hint == "edges"):
        return "features"
    if values.size == max(values.shape) or hint == "labels":
        return "labels"
    return "edges" if min(values.shape) == 2 or hint == "edges" else "features"


def _holds_only_labels(table: Table, file: FileContext) -> bool:
    """Any further column would be lost in the part `labels`, so it rules that part out."""
    key = key_column(table) or (None if len(table.cells) == 1 else table.names[0])
    free = [name for name in table.names if name != key and not column_names.is_row_index(name)]
    if len(free) > 10 and not any(name.startswith("probabilities") for name in free):
        return False
    details, _ = find_label_details(table, free, replace(file, part="labels"))
    free = [name for name in free if name not in details and not name.startswith("probabilities.")]
    if len(free) != 1 or (key and Sample.of(table[key]).is_prose):
        return False
    if _label_columns(table, file) == free:
        return True
    labels, hint = Sample.of(table[free[0]]), part_in_name(file.file)
    if hint == "labels":
        return labels.holds_names
    return labels.holds_classes and hint is None


def _label_columns(table: Table, file: FileContext) -> list[str]:
    chosen = columns_named_by("label_column", table, file)
    tags = column_names.TAGS if separator_asked_for(file.options) else ()
    return chosen or column_names.find(table.cells, column_names.LABEL + tags)[:1]


def _claim_to_labels(table: Table, file: FileContext) -> tuple[bool, bool]:
    return bool(_label_columns(table, file)), part_in_name(file.file) == "labels"


def _claim_to_nodes(table: Table, file: FileContext) -> tuple[bool, bool, bool, int]:
    """Only one table can be the nodes, and only there would its labels be read."""
    hint = part_in_name(file.file)
    return bool(_label_columns(table, file)), hint == "nodes", hint != "features", len(table)


def _continues(table: Table, nodes: Content | None) -> bool:
    """The same columns for other nodes are more rows, and would be nonsense as a second view."""
    if not isinstance(nodes, Table) or not table.header or not nodes.cells:
        return False
    differing = set(table.cells) ^ set(nodes.cells)
    if len(column_names.find(differing, column_names.LABEL + column_names.SPLIT)) < len(differing):
        return False
    ids = ids_in(table)
    return bool(2 * is_among(ids, ids_in(nodes)).sum() <= len(ids))
