"""Whether a table's rows are edges, or describe a node each."""

import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import as_text, is_among
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.roles.adjacency import adjacency_in, neighbor_lists_in
from graphlabel.ingest.roles.chosen_columns import columns_named_by
from graphlabel.ingest.roles.edge_ends import holds_triples, name_different_things
from graphlabel.ingest.roles.parts.clues import SAMPLE_ROWS, Sample, part_in_name
from graphlabel.ingest.roles.tag_columns import separator_asked_for

# A table with more columns than ends, a weight and a time needs names or other files as proof.
_NARROW = 4


def holds_edges(table: Table, context: FileContext, other_ids: pa.Array) -> bool:
    """`other_ids` are the nodes that the upload's other files list."""
    if any(_is_named_by(f"{end}_column", table, context) for end in ("source", "target")):
        return True
    if len(table.cells) < 2:
        return False
    if table.has_feature_lists:
        return _lists_own_ids(table)
    if adjacency_in(table, context) or neighbor_lists_in(table, context):
        return part_in_name(context.file) != "features"
    if ends := _named_ends(table):
        return _named_ends_are_ids(table, ends, other_ids)
    has_labels = _is_named_by("label_column", table, context)
    if separator_asked_for(context.options):
        has_labels |= bool(column_names.find(table.cells, column_names.TAGS))
    return not has_labels and _starts_with_ends(table, context, other_ids)


def _is_named_by(option: str, table: Table, context: FileContext) -> bool:
    """By name only, as a position fits every table."""
    is_name = isinstance(getattr(context.options, option), str)
    return is_name and bool(columns_named_by(option, table, context))


def _lists_own_ids(table: Table) -> bool:
    """A JSON object of lists gives each node's neighbours, or the features that it has."""
    lists = table[table.names[-1]]
    if len(table.cells) != 2 or not lists.is_list or part_in_name(table.file) == "features":
        return False
    items = as_text(pc.list_flatten(lists.cells[:SAMPLE_ROWS]))
    is_listed = is_among(items, as_text(table.cells["id"]))
    return bool(is_listed.all()) or part_in_name(table.file) == "edges"


def _named_ends(table: Table) -> list[str]:
    source, target = (
        column_names.find(table.cells, usual)[:1]
        for usual in (column_names.SOURCE, column_names.TARGET)
    )
    return source + target if source and target else column_names.find_triple_ends(table.cells)


def _named_ends_are_ids(table: Table, ends: list[str], other_ids: pa.Array) -> bool:
    """Mail has a `from` and a `to`, a stay a `start` and an `end`, and news a `source`."""
    first, second = (Sample.of(table[name]) for name in ends)
    if column_names.is_reserved(ends[0]) or _name_other_files_nodes(first, second, other_ids):
        return True
    others = [name for name in table.names[:50] if name not in ends]
    if not others or not len(table):
        return True
    has_text = any(Sample.of(table[name]).is_prose for name in others)
    if has_text or not (first.holds_names and second.holds_names):
        return part_in_name(table.file) == "edges"
    return _overlap(first, second) > 0 or set(ends) <= set(table.names[:3])


def _starts_with_ends(table: Table, context: FileContext, other_ids: pa.Array) -> bool:
    names = [name for name in table.names if not column_names.is_row_index(name)]
    if len(names) < 2 or column_names.find(names, column_names.ID + column_names.LABEL):
        return False
    ends = names[0:3:2] if len(names) == 3 and holds_triples(table, names) else names[:2]
    first, second = (Sample.of(table[name]) for name in ends)
    if not (first.holds_names and second.holds_names) or len(second.cells) < second.rows:
        return False
    hint, overlap = part_in_name(context.file), _overlap(first, second)
    is_shared_by_name = overlap > 0.3 and not second.is_numeric
    are_named_alike = bool(table.header) and (
        all(map(column_names.looks_like_id, ends)) or not name_different_things(*ends)
    )
    if first.is_nearly_unique:
        # A row for each node. Its second column is an end only if it names nodes too.
        if is_shared_by_name or (hint == "edges" and len(names) <= _NARROW):
            return True
        is_numbered_alike = overlap > 0.3 and not second.holds_classes and hint is None
        return len(names) == 2 and (are_named_alike or (is_numbered_alike and not table.header))
    if hint == "labels" and second.holds_classes:
        return False
    if len(first.distinct) * len(second.distinct) <= min(first.rows / 2, 100):
        # The same few pairs again and again are categories.
        return False
    if are_named_alike or is_shared_by_name:
        return len(names) <= _NARROW or _name_other_files_nodes(first, second, other_ids)
    if len(names) > _NARROW:
        return hint == "edges"
    is_linked = max(first.share_among(other_ids), second.share_among(other_ids)) > 0.8
    return not table.header or len(names) == 2 or is_linked or hint == "edges"


def _overlap(first: Sample, second: Sample) -> float:
    return max(first.share_among(second.distinct), second.share_among(first.distinct))


def _name_other_files_nodes(first: Sample, second: Sample, other_ids: pa.Array) -> bool:
    ends = pa.concat_arrays([first.distinct, second.distinct])
    are_all_ends = len(other_ids) > 1 and is_among(other_ids, ends).mean() > 0.8
    return bool(are_all_ends or is_among(ends, other_ids).sum() > 0.8 * len(ends))
