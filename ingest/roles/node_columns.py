"""Which column of a table of nodes, features or labels plays which role."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content import column_names as names
from graphlabel.ingest.content.cells import Coded, as_text, matches
from graphlabel.ingest.content.numerals import is_number
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.interpretation.labels import find_label_details, read_labels
from graphlabel.ingest.messages import examples, quote
from graphlabel.ingest.reading import Reading, column_report
from graphlabel.ingest.schemas.report import ColumnReport

Roles = dict[str, ColumnReport]
NEVER_FEATURES = "Labels and splits are never features."
_ID_CANDIDATES = 30


def assign_roles(table: Table, reading: Reading, id_name: str | None = None) -> Roles:
    """The columns that are not features. Without an id among them, rows count as a matrix's."""
    roles = {
        name: column_report(name, "ignored", "The option ignore_columns names it.")
        for name in reading.chosen("ignore_columns", table)
    }
    for name in table.cells:
        if name.upper().endswith(":IGNORE"):
            roles[name] = column_report(name, "ignored", "Its name says so.")
    labels = [] if reading.part == "features" else reading.chosen("label_column", table)
    ids = [id_name] if id_name else reading.chosen("id_column", table)
    wanted = [] if reading.part == "labels" else reading.chosen("feature_columns", table)
    # A column named `label` can be a feature only once another is named as the label.
    reserved = names.SPLIT + names.SPLIT_MASKS + (() if labels else names.LABEL)
    taken = {*roles, *labels, *ids, *(name for name in wanted if names.plain(name) not in reserved)}
    free = [name for name in table.cells if name not in taken]
    ids = ids or _find_id(table, free, reading)
    if ids and ids == labels:
        raise InvalidInputError(
            "invalid_option", f"{table.file}: column {quote(ids[0])} cannot be both id and label."
        )
    roles |= {name: column_report(name, "id") for name in ids}
    roles |= find_label_details(table, [name for name in free if name not in roles])
    free = [name for name in free if name not in roles]
    usual = names.find(free, names.LABEL) if table.header else []
    if reading.part == "features":
        usual += [name for name in free if name in reading.label_names]
        for name, column in roles.items():
            if column.role in ("split", "label_source"):
                roles[name] = column_report(name, "ignored", NEVER_FEATURES)
    elif not labels:
        is_download = role_holder(roles, "label_source") is not None
        labels = (usual[:1] if is_download else []) or _find_label(table, free, usual, reading)
    note = "It may give the labels away. The option label_column would use it."
    roles |= {name: column_report(name, "ignored", note) for name in usual}
    return roles | {name: column_report(name, "label") for name in labels}


def role_holder(roles: Roles, role: str) -> str | None:
    return next((name for name, column in roles.items() if column.role == role), None)


def _find_id(table: Table, free: list[str], reading: Reading) -> list[str]:
    if usual := names.find(free, names.ID):
        # A table with both `id` and `node_id` means the one that the other files use.
        return [
            max(usual, key=lambda name: _overlap(table, name, reading)) if usual[1:] else usual[0]
        ]
    free = [name for name in free if names.plain(name) not in names.LABEL + names.SPLIT]
    is_lone = len(table.cells) == 1 and reading.part != "nodes"
    if not free or is_lone:
        return []
    if not table.header and reading.part != "features":
        return free[:1]
    candidates = [
        name
        for name in (free[:_ID_CANDIDATES] if table.header else free[:1])
        if _could_be_ids(table, name, reading)
    ]
    overlaps = {name: _overlap(table, name, reading) for name in candidates}
    # pandas' index matches numbered nodes by accident when a column beside it holds the ids.
    named = [name for name in candidates if not names.is_row_index(name)]
    for name in filter(names.looks_like_id, named):
        if overlaps[name] > 0.5:
            return [name]
    first, *rest = free
    is_index = names.is_row_index(first) and _is_counter(table, first)
    has_more = len(rest) > 1 or bool(names.find(table.cells, names.LABEL))
    if is_index and has_more and rest and rest[0] in named:
        is_beside_ids = overlaps[rest[0]] > 0.9 or (reading.part == "labels" and len(rest) > 1)
        first = rest[0] if is_beside_ids else first
    if overlaps.get(first, 0) <= 0.5 < max(overlaps.values(), default=0):
        return [max(overlaps, key=overlaps.__getitem__)]
    if reading.part == "labels" or overlaps.get(first, 0) > 0.5 or names.looks_like_id(first):
        return [first]
    return [first] if _holds_unnamed_ids(table, first, first in candidates, reading) else []


def _holds_unnamed_ids(table: Table, first: str, is_candidate: bool, reading: Reading) -> bool:
    """Whether a first column holds ids, when neither its name nor the other files say so."""
    others = reading.others
    is_nodes = reading.part == "nodes"
    if is_nodes and (len(table.cells) == 1 or names.is_row_index(first)):
        return True
    if not is_candidate:
        # Ids that repeat are a fault to name, and no reason to match rows by position.
        return is_nodes and not table[first].is_list and _is_mostly_named(table, first, reading)
    is_row = others.has(pa.array(np.arange(len(table))))
    if is_row[:1].any() and is_row.sum() == len(others.distinct):
        return False
    is_text = not is_number(as_text(table.cells[first])).all()
    if not is_text and not len(others.distinct):
        reading.warn(
            "id_guessed",
            f"no column is named id, so {quote(first)} was read as the ids. If it is a feature, "
            "add a column of ids. If not, name it in the option id_column.",
        )
    return is_text or is_nodes or not len(others.distinct)


def _is_mostly_named(table: Table, name: str, reading: Reading) -> bool:
    values = pc.unique(as_text(table.cells[name]))
    return len(values) > len(table) / 2 and _overlap(table, name, reading) > 0.5


def _could_be_ids(table: Table, name: str, reading: Reading) -> bool:
    if table[name].is_list:
        return False
    values = Coded.of(table.cells[name]).distinct
    if len(values) < len(table) and reading.part != "labels":
        return False
    return bool(not is_number(values).all() or matches(values, r"^\s*-?\d+\s*$").all())


def _overlap(table: Table, name: str, reading: Reading) -> float:
    """How far a column and the other files name the same nodes, from 0 to 1."""
    values = pc.unique(as_text(table.cells[name]))
    most = len(table) if reading.part == "labels" else min(len(table), len(reading.others.distinct))
    return int(reading.others.has(values).sum()) / max(most, 1)


def _is_counter(table: Table, name: str) -> bool:
    return bool(matches(as_text(table.cells[name]), r"^\d+$").all())


def _find_label(table: Table, free: list[str], usual: list[str], reading: Reading) -> list[str]:
    if reading.part == "labels" and not usual:
        unknown = [
            name for name in free if not (names.is_row_index(name) or _is_score(table, name))
        ]
        usual = names.find(unknown, ("target", "y", "category")) or unknown
        if len(usual) != 1:
            raise InvalidInputError(
                "unknown_columns",
                f"{table.file} has the columns {examples(table.cells, 12)}, and it is not clear "
                "which holds the labels. Name it label, or set the option label_column.",
            )
    # A graph database's own labels say what kind of thing a node is.
    for name in sorted(usual, key=names.is_reserved):
        if reading.has_labels_file and (names.is_reserved(name) or reading.part == "graph"):
            continue
        if table[name].is_list and reading.part != "labels" and _has_several(table, name):
            continue
        labels = read_labels(table[name], reading)
        distinct = int(np.count_nonzero(~matches(labels.distinct, "^$")))
        if _is_display_name(distinct, table, reading):
            reading.warn(
                "unique_label_column",
                f"column {quote(name)} is unique to each node, as a display name is, so it was "
                "not used for labels. Name the column of classes in the option label_column.",
            )
        elif distinct or reading.part == "labels" or name == usual[-1]:
            return [name]
    return []


def _is_score(table: Table, name: str) -> bool:
    """As in a download of suggestions, to which nobody has added labels yet."""
    is_named = names.plain(name) in names.RESULT
    return is_named and bool(matches(as_text(table.cells[name]), r"\.\d{3}|\de-").any())


def _has_several(table: Table, name: str) -> bool:
    return (pc.max(pc.list_value_length(table.cells[name])).as_py() or 0) > 1


def _is_display_name(distinct: int, table: Table, reading: Reading) -> bool:
    """Names may repeat now and then. A file with one label for each class is not names."""
    nodes = len(table)
    if reading.part == "labels":
        return (
            nodes > 5 and distinct > 0.9 * nodes and nodes > 0.9 * len(reading.others.distinct) > 0
        )
    return nodes > 1 and distinct > 0.9 * nodes
