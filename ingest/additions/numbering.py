"""Give each id of a draft its position, and put the addition together."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from graphlabel.core.arrays import Ints
from graphlabel.core.data.additions import Addition
from graphlabel.core.data.labels import UNLABELED, Split
from graphlabel.core.errors import InvalidInputError, Notice
from graphlabel.ingest.additions.addition import ReadAddition
from graphlabel.ingest.additions.draft import AdditionDraft, EdgeRows
from graphlabel.ingest.additions.table_rows import keys_of_rows
from graphlabel.ingest.assembly.node_ids import union_of_ids
from graphlabel.ingest.content.cells import CodedCells, is_among, positions
from graphlabel.ingest.content.tables import Column, Table
from graphlabel.ingest.interpretation.combined_labels import combine_labels
from graphlabel.ingest.interpretation.file_record import FileRecord
from graphlabel.ingest.interpretation.labels import UNSTATED
from graphlabel.ingest.messages import count, examples
from graphlabel.ingest.related.lookups import ID
from graphlabel.ingest.schemas.limits import Limits

_UNKNOWN = "{} is neither in the project nor among the added rows. Correct the id, or add its row."


@dataclass(frozen=True, eq=False)
class _Numbering:
    ids: pa.Array
    """Every id that the draft names."""
    places: Ints
    """The position of each, or -1 for one that is neither known nor added."""

    def of(self, ids: pa.Array) -> Ints:
        return self.places[positions(ids, self.ids)]

    def checked(self, ids: CodedCells, column: Column) -> Ints:
        found = self.of(ids.distinct)[ids.codes]
        column.refuse(found < 0, "unknown_id", _UNKNOWN)
        return found


def assemble_addition(
    draft: AdditionDraft, files: Sequence[FileRecord], limits: Limits
) -> ReadAddition:
    known = len(draft.outline.ids)
    numbering = _number(draft)
    new_ids = numbering.ids.filter(numbering.places >= known)
    limits.check("nodes", known + len(new_ids), "The project")
    if not len(numbering.ids) and not draft.tables:
        raise InvalidInputError("empty_dataset", "There is nothing to add. Send rows or edges.")
    views: dict[str, list[pa.Table]] = {}
    relations: dict[str, list[pa.Table]] = {}
    cells = [_cells(np.empty(0, np.int64), "", pa.array([], pa.string()))]
    replaced: list[int] = []
    for rows in draft.nodes:
        nodes = numbering.of(rows.ids)
        for name, table in rows.views.items():
            views.setdefault(name, []).append(table.append_column("node", [nodes]))
        cells += [_cells(nodes, name, texts) for name, texts in rows.attributes.items()]
        is_described = rows.views or rows.attributes or rows.keys is not None
        replaced += nodes[nodes < known].tolist() if is_described else []
    for edges in draft.edges:
        relations.setdefault(edges.relation, []).append(_numbered_edges(edges, numbering))
    addition = Addition(
        {name: pa.concat_tables(tables) for name, tables in views.items()},
        {name: pa.concat_tables(tables) for name, tables in relations.items()},
        _related_rows(draft, numbering, new_ids),
    )
    warnings = [warning for file in files for warning in file.findings.warnings]
    labels = _labels(draft, numbering)
    limits.check("sent_labels", len(labels), "The upload")
    return ReadAddition(
        addition,
        new_ids,
        pa.concat_tables(cells),
        labels,
        str(assigned[0]) if len(assigned := _assigned_ids(draft)) else None,
        len(set(replaced)),
        {name: relation.model_dump() for name, relation in draft.new_relations.items()},
        _row_counts(draft),
        [file.report() for file in files],
        warnings + _warnings(draft, addition, new_ids),
    )


def _number(draft: AdditionDraft) -> _Numbering:
    ends = [end.distinct for e in draft.edges for end in (e.edges.sources, e.edges.targets)]
    listed = [rows.ids for rows in draft.nodes]
    # Where nodes are nothing but the ends of edges, a file of edges is the way to add some.
    if not listed and not draft.outline.dimensions and not draft.outline.encoding.related:
        listed = ends
    ids = union_of_ids([*listed, *ends, *(rows.ids.distinct for rows in draft.labels)])
    places = draft.outline.positions(ids)
    is_new = (places < 0) & is_among(ids, union_of_ids(listed))
    places[is_new] = len(draft.outline.ids) + np.arange(is_new.sum())
    return _Numbering(ids, places)


def _related_rows(
    draft: AdditionDraft, numbering: _Numbering, new_ids: pa.Array
) -> dict[str, pa.Table]:
    if (related := draft.outline.encoding.related) is None:
        return {}
    # Every new node has a row of keys, so that others can refer to it. A later row overrules it.
    keys = [keys_of_rows(Table("nodes", {}), new_ids, related.target, related)]
    keys += [rows.keys for rows in draft.nodes if rows.keys is not None]
    of_nodes = pa.concat_tables(keys)
    nodes = numbering.of(of_nodes[ID]).astype(np.int64)
    parts = {related.target: [of_nodes.append_column("node", [nodes])]}
    for name, rows in draft.tables:
        parts.setdefault(name, []).append(rows)
    tables = {name: pa.concat_tables(each) for name, each in parts.items()}
    return {name: rows for name, rows in tables.items() if len(rows)}


def _row_counts(draft: AdditionDraft) -> dict[str, int]:
    if (related := draft.outline.encoding.related) is None:
        return {}
    counts = Counter({related.target: len(union_of_ids([rows.ids for rows in draft.nodes]))})
    for name, rows in draft.tables:
        counts[name] += len(rows)
    return dict(+counts)


def _numbered_edges(rows: EdgeRows, numbering: _Numbering) -> pa.Table:
    edges, table = rows.edges, rows.values
    for index, (name, ids) in enumerate((("source", edges.sources), ("target", edges.targets))):
        in_matrix = Table(edges.context.file, {name: ids.cells()}, row_noun="entry")[name]
        column = edges.ends[index] if edges.ends else in_matrix
        table = table.append_column(name, [numbering.checked(ids, column)])
    weights = np.ones(len(table)) if edges.weights is None else edges.weights
    is_edge = (np.asarray(table["source"]) != np.asarray(table["target"])) & (weights > 0)
    is_summed = np.full(len(table), edges.context.options.repeated_edges == "sum")
    table = table.append_column("weight", [weights.astype(np.float32)])
    return table.append_column("summed", [is_summed]).filter(is_edge)


def _cells(nodes: Ints, column: str, texts: pa.Array) -> pa.Table:
    names = pa.repeat(pa.scalar(column, pa.string()), len(nodes))
    return pa.table({"position": nodes.astype(np.int64), "column": names, "text": texts})


def _labels(draft: AdditionDraft, numbering: _Numbering) -> pa.Table:
    """Those that people gave. A model's are left out, as the next round makes its own."""
    has_split = np.zeros(len(numbering.ids), bool)
    for rows in draft.labels:
        numbering.checked(rows.ids, rows.id_column)
        at = positions(rows.ids.distinct, numbering.ids)[rows.ids.codes]
        has_split[at[rows.splits != UNSTATED]] = True
    labels = combine_labels(numbering.ids, draft.labels, separator=draft.outline.label_separator)
    given = np.flatnonzero((labels.targets != UNLABELED) & ~labels.machine_made)
    splits = pa.array(labels.splits[given], mask=~has_split[given])
    return pa.table(
        {
            "node_id": numbering.ids.take(given),
            "position": numbering.places[given],
            "label": pa.array(labels.classes, pa.string()).take(labels.targets[given]),
            "split": pa.array([split.name.lower() for split in Split]).take(splits),
        }
    )


def _assigned_ids(draft: AdditionDraft) -> pa.Array:
    order = draft.row_order
    return order.ids if order and order.is_closed else pa.array([], pa.string())


def _warnings(draft: AdditionDraft, addition: Addition, new_ids: pa.Array) -> list[Notice]:
    known, details = len(draft.outline.ids), {}
    if draft.row_order and len(ids := _assigned_ids(draft)):
        details["ids_assigned"] = (
            f"{draft.row_order.file} has no ids, so its rows became the nodes {ids[0]} to "
            f"{ids[-1]}. Edges and labels name them so."
        )
    lacking = np.zeros(len(new_ids), bool)
    for view in draft.outline.dimensions:
        described = addition.views[view]["node"] if view in addition.views else ()
        lacking |= ~np.isin(known + np.arange(len(new_ids)), described)
    if lacking.any():
        details["missing_features"] = (
            f"Features are lacking for {count(int(lacking.sum()), 'new node')} "
            f"({examples(new_ids.filter(lacking))}). They get neutral values."
        )
    return [Notice(code=code, detail=detail) for code, detail in details.items()]
