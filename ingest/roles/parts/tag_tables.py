"""Tags in a column that is not named as labels usually are, such as `topics`."""

import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.tables import Column, Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.roles.parts.clues import Sample, part_in_name
from graphlabel.ingest.roles.tag_columns import lists_several, separator_asked_for


def holds_only_tags(table: Table, file: FileContext, other_ids: pa.Array) -> bool:
    """Ids beside their tags. Unlike an edge's far end, a tag is no node."""
    splits = column_names.find(table.cells, column_names.SPLIT)
    names = [n for n in table.names if n not in splits and not column_names.is_row_index(n)]
    if len(names) != 2 or not len(table):
        return False
    column, hint = table[names[1]], part_in_name(file.file)
    if column.is_list:
        is_asked = hint is None and separator_asked_for(file.options) is not None
        is_named = hint == "labels" and file.options.multi_label is not False
        return is_asked or (is_named and bool(lists_several(column).any()))
    ids, tags = Sample.of(table[names[0]]), Sample.of(column)
    if not ids.holds_names or hint not in (None, "labels"):
        return False
    if _joins_tags(column, file.options.label_separator):
        return True
    are_nodes = max(tags.share_among(ids.distinct), tags.share_among(other_ids)) > 0.3
    has_row_for_each = file.options.multi_label and len(ids.distinct) < ids.rows
    return bool(has_row_for_each and tags.holds_names and not are_nodes)


def _joins_tags(column: Column, separator: str | None) -> bool:
    """Whether cells hold the separator, and not as sentences, dates or decimals do."""
    if not separator or not column.is_text:
        return False
    cells = Sample.of(column)
    if not pc.any(pc.match_substring(cells.distinct, separator)).as_py():
        return False
    return cells.holds_names or (separator == "|" and not cells.is_named_as_text)
