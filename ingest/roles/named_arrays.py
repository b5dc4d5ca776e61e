"""Which of the named arrays in an .npz or MATLAB file are the views, the edges and the labels."""

import re

import numpy as np
import pyarrow as pa

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.kinds import Array, MatrixBundle, NamedArrays
from graphlabel.ingest.content.matrices import edge_table_from, label_cells_from
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings, note
from graphlabel.ingest.messages import examples, quote
from graphlabel.ingest.roles.tag_columns import separator_asked_for

_EDGES = r"adj|adjmatrix|adjacency|a|w|network|edges|edgeindex"
_VIEWS = r"(x|attr|attrmatrix|attributes|features?|nodefeatures|feats?|fea|data)\d*"
_LABELS = r"y|labels?|nodelabels?|gt|gnd|truth|truelabels?|group"
_SPLITS = dict(zip(("train", "val", "test"), column_names.SPLIT_WORDS, strict=True))
_ROWS = "(is|in|idxs?|masks?|ind(ex|exes|ices)?|ids?|nodes|nids?|splits?|set)?"


def assign_array_roles(
    arrays: NamedArrays, context: FileContext
) -> tuple[Array | MatrixBundle, Findings]:
    matrices = arrays.by_name

    def named(pattern: str) -> list[str]:
        found = [name for name in matrices if re.fullmatch(pattern, column_names.plain(name))]
        return sorted(found, key=lambda name: (len(name), name))

    def array(name: str) -> Array:
        return Array(f"{context.file} ({quote(name)})" if name else context.file, matrices[name])

    # An array that could not be loaded does not leave its role to the one that could.
    roles_skipped = (
        re.fullmatch(f"{_EDGES}|{_VIEWS}", column_names.plain(n)) for n in arrays.skipped
    )
    is_lone = len(matrices) == 1 and not any(roles_skipped)
    if is_lone and (context.part != "graph" or not named(_VIEWS)):
        return array(next(iter(matrices))), NO_FINDINGS
    edges, views = named(_EDGES)[:1], named(_VIEWS)
    label_name = context.options.label_column
    labels = [name for name in matrices if name == label_name] or named(_LABELS)[:1]
    findings = NO_FINDINGS
    if label_name in labels:
        findings = Findings(matched_options=frozenset({("label_column", label_name)}))
    if not edges and not views:
        pickled = f", and the pickled {examples(arrays.skipped)}, which are never loaded"
        raise InvalidInputError(
            "unknown_arrays",
            f"{context.file} holds the arrays {examples(matrices, 12) or '(none)'}"
            f"{pickled if arrays.skipped else ''}. Name the "
            "features X or attr, the adjacency matrix A or adj, and the labels y or labels.",
        )
    table, splits, plural = None, [], []
    if labels:
        are_tags = separator_asked_for(context.options) is not None
        cells = {"label": label_cells_from(array(labels[0]), are_tags=are_tags)}
        for split, word in _SPLITS.items():
            found = named(rf"{_ROWS}({word}){_ROWS}\d*")
            for name in found[:1]:
                first, has_more = _first_split(array(name), name, len(cells["label"]))
                cells[f"{split}_mask"] = _mask(first, len(cells["label"]))
                splits.append(name)
                plural += [name] * (has_more or len(found) > 1)
        for name in [] if splits else named("splits?")[:1]:
            if matrices[name].dtype.kind in "SU" and matrices[name].size == len(cells["label"]):
                cells["split"] = label_cells_from(array(name))
                splits.append(name)
        if plural:
            detail = f"it holds several splits ({examples(plural)}), and only the first counted."
            findings += context.warning("split_chosen", f"{detail} For another, save it alone.")
        table = Table(array(labels[0]).file, cells)
    roles = {"edges": edges, "features": views, "labels": labels, "splits": splits}
    unused = [name for name in matrices if name not in edges + views + labels + splits]
    for role, used in (roles | {"nothing": unused}).items():
        if used:
            findings += note(f"Read {role} from {examples(used, 12)}.")
    context.limits.check("files", len(views), context.file)
    nodes = len(table) if table else None
    upright = []
    for view in map(array, views):
        if _has_a_column_for_each_node(view, nodes):
            findings += note(f"{view.file} has a column for each node, and was transposed.")
            view = Array(view.file, view.values.T)
        upright.append(view)
    edge_content = _as_edges(array(edges[0]), edges[0]) if edges else None
    return MatrixBundle(upright, edge_content, table), findings


def _as_edges(edges: Array, name: str) -> Array | Table:
    return edge_table_from(edges) if column_names.plain(name) == "edgeindex" else edges


def _has_a_column_for_each_node(view: Array, nodes: int | None) -> bool:
    """As MATLAB code often keeps them."""
    shape = view.values.shape
    return len(shape) == 2 and shape[0] != nodes and shape[1] == nodes


def _first_split(splits: Array, name: str, nodes: int) -> tuple[Array, bool]:
    """Benchmarks stack their splits. PyG gives each a column, and files of `masks` a row."""
    values = splits.values
    if not isinstance(values, np.ndarray) or values.ndim != 2 or min(values.shape) < 2:
        return splits, False
    is_plural = column_names.plain(name).endswith("s")
    has_columns = len(values) == nodes and (values.shape[1] != nodes or not is_plural)
    return Array(splits.file, values[:, 0] if has_columns else values[0]), True


def _mask(split: Array, nodes: int) -> pa.Array:
    """From a mask, or from a list of rows."""
    values = split.values
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        values = values.ravel()
        if len(values) == nodes and np.isin(values, (0, 1)).all():
            return pa.array(values.astype(bool))
        is_from_zero = ".mat" not in split.file.lower()
        if is_from_zero and np.isin(values, np.arange(nodes)).all():
            return pa.array(np.isin(np.arange(nodes), values))
    raise InvalidInputError(
        "invalid_split", f"{split.file} is not one split. Give a mask with an entry for each node."
    )
