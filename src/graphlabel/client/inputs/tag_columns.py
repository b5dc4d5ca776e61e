"""A frame with a column of 0 and 1 for each tag, as `get_dummies` or a spreadsheet makes it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.client.inputs import values
from graphlabel.core.errors import InvalidInputError

_IDS = ("id", "nodeid")


def with_tags_listed(frame: Any, options: Mapping[str, Any]) -> Any:
    """With a column `label` of lists in place of those columns. Another frame stays as it is."""
    # Imported here because the readers are slow to load, and most callers never need them.
    from graphlabel.ingest.content import column_names

    if options.get("label_column") is not None or options.get("multi_label") is False:
        return frame
    table, is_asked = values.frame_table(frame), bool(options.get("multi_label"))
    titles = table.column_names
    own = titles[table.num_columns - len(frame.columns) :]
    # A frame that was made from pairs has numbers for titles.
    is_untitled = titles in (["0", "1"], ["0", "1", "2"]) and not is_asked
    if is_untitled or len(set(titles)) < len(titles) or column_names.find(own, ("label", "labels")):
        return frame
    not_tags = {
        options.get("id_column"),
        *(options.get("ignore_columns") or ()),
        *column_names.find(own, (*_IDS, *column_names.SPLIT)),
        *column_names.find_masks(own),
    }
    tags = [title for title in own if title not in not_tags and _holds_marks(table[title])]
    unnamed = [title for title in own if title not in {*tags, *not_tags}]
    has_named_id = options.get("id_column") in own or bool(column_names.find(own, _IDS))
    # Beside the tags there is room for the ids, and anything more means another kind of table.
    if len(tags) < (1 if is_asked else 2) or len(unnamed) > (not has_named_id):
        return frame
    lists = _lists(table.select(tags))
    return table.drop_columns(tags).append_column("label", lists)


def _holds_marks(column: pa.ChunkedArray) -> bool:
    kind = column.type
    if not (pa.types.is_integer(kind) or pa.types.is_floating(kind)):
        return bool(pa.types.is_boolean(kind))
    return all(each in (0, 1) for each in values.plain(pc.unique(column)[:5]) if each is not None)


def _lists(marks: pa.Table) -> pa.Array:
    """A row with no cell filled is not labelled. Where nobody wrote a 0, an empty cell is one."""
    is_set = np.zeros(marks.shape, bool)
    filled = np.zeros(len(marks), int)
    for at, column in enumerate(marks.columns):
        cells = column.cast(pa.float32()).to_numpy()
        is_set[:, at] = cells == 1
        filled += ~np.isnan(cells)
    partly = np.flatnonzero((filled > 0) & (filled < marks.num_columns))
    if len(partly) and filled.sum() > is_set.sum():
        raise InvalidInputError(
            "invalid_labels",
            f"Row {partly[0]} of `labels`, counting from 0, says 0 or 1 for some tags and nothing "
            "for others. Fill in all of a node's tags, or none if it is not labelled.",
        )
    offsets = np.concatenate([[0], np.cumsum(is_set.sum(axis=1))]).astype(np.int32)
    tags = pa.array(marks.column_names, pa.string()).take(np.nonzero(is_set)[1])
    return pa.ListArray.from_arrays(offsets, tags, mask=pa.array(filled == 0))
