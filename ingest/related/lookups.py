"""What is stored beside related tables, to join later rows to theirs and to name them for people.

A lookup is a table of `row` and `text`. It leaves out the rows that have no such text.
"""

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.arrays import Ints
from graphlabel.core.data.related import NO_ROW, RelatedTables
from graphlabel.ingest.columns.encoders import LinkEncoding, RelatedEncoding, holds_text
from graphlabel.ingest.content.cells import as_text
from graphlabel.ingest.content.column_names import plain
from graphlabel.ingest.content.tables import Cells, Table
from graphlabel.ingest.related.keys import key_text

ID = "id"
"""Among the columns of a row's keys, its own."""
_LONGEST_NAME = 80
_NAME_PARTS = (("firstname", "lastname"), ("givenname", "familyname"), ("forename", "surname"))

Lookups = Mapping[str, pa.Table]


def link_name(link: LinkEncoding) -> str:
    return f"{link.source}.{','.join(link.columns)}"


def from_key(link: LinkEncoding) -> str:
    """The column of keys that a link's source holds. As a lookup, of those that name no row."""
    return f"from {link_name(link)}"


def to_key(link: LinkEncoding, encoding: RelatedEncoding) -> str:
    """The column of keys that a link's target holds. It is a lookup unless they are the ids."""
    is_id = not link.to_columns or link.to_columns == encoding.tables[link.target].key
    return ID if is_id else f"to {link_name(link)}"


def ids_of(table: str, encoding: RelatedEncoding) -> str | None:
    """The lookup of a table's own keys. Where a link leads to it, the dataset has them instead."""
    is_named = table == encoding.target or any(link.target == table for link in encoding.links)
    return None if is_named else f"ids of {table}"


def names_of(table: str) -> str:
    """The column, and the lookup, of what people call a table's rows."""
    return f"names of {table}"


def row_lookups(
    tables: Mapping[str, Table], related: RelatedTables, encoding: RelatedEncoding
) -> dict[str, pa.Table]:
    """`tables` are as they were sent, with their rows in the order of the dataset's."""
    lookups, named_rows = {}, {link.name: link.rows for link in related.links}
    for link in encoding.links:
        source, has_no_row = tables[link.source], named_rows[link_name(link)] == NO_ROW
        keys = key_text(source.only_rows(has_no_row), link.columns)
        lookups[from_key(link)] = _filled(lookup(np.flatnonzero(has_no_row), keys))
        if (name := to_key(link, encoding)) != ID:
            keys = key_text(tables[link.target], link.to_columns)
            lookups[name] = _filled(lookup(np.arange(len(keys)), keys))
    for name, own in encoding.tables.items():
        if ids := ids_of(name, encoding):
            keys = key_text(tables[name], own.key) if own.key else pa.nulls(0)
            lookups[ids] = _filled(lookup(np.arange(len(keys)), keys))
        if (names := row_names(tables[name], name, encoding)) is not None:
            lookups[names_of(name)] = _filled(lookup(np.arange(len(names)), names))
    return lookups


def lookup(rows: Ints, texts: Cells) -> pa.Table:
    return pa.table({"row": rows.astype(np.int32), "text": texts.cast(pa.large_string())})


def merged_lookups(layers: Sequence[Lookups]) -> dict[str, pa.Table]:
    """A later layer overrules the rows that it lists, where a null text removes one."""
    merged = dict(layers[0])
    for later in layers[1:]:
        for name, rows in later.items():
            earlier = merged.get(name, rows[:0])
            kept = earlier.filter(~np.isin(earlier["row"], rows["row"]))
            merged[name] = pa.concat_tables([kept, _filled(rows)]).sort_by("row")
    return merged


def row_names(table: Table, name: str, encoding: RelatedEncoding) -> pa.Array | None:
    """None for a table whose rows nothing shares, and for the target, which has attributes."""
    if name == encoding.target or all(link.target != name for link in encoding.links):
        return None
    own = encoding.tables[name]
    columns = naming_columns([*(each.column for each in own.encoders), *own.unused], name)
    columns = columns or [each.column for each in own.encoders if holds_text(each)][:1]
    if not columns:
        return None
    absent = pa.nulls(len(table), pa.string())
    parts = (as_text(table.cells.get(column, absent)).fill_null("") for column in columns)
    joined = pc.utf8_trim_whitespace(pc.binary_join_element_wise(*parts, " "))
    start = pc.utf8_slice_codeunits(joined, 0, _LONGEST_NAME)
    is_long = pc.greater(pc.utf8_length(joined), _LONGEST_NAME)
    names = pc.if_else(is_long, pc.binary_join_element_wise(start, "…", ""), start)
    names = pc.if_else(pc.equal(names, ""), None, names)
    return names.combine_chunks() if isinstance(names, pa.ChunkedArray) else names


def naming_columns(columns: Collection[str], table: str) -> list[str]:
    """Those that say what a row is called, which may be none."""
    by_word, noun = {plain(name): name for name in columns}, plain(table)
    nouns = ("", noun, noun.removesuffix("s"), "full", "display")
    choices = [
        *((f"{each}name",) for each in nouns),
        *_NAME_PARTS,
        *((f"{each}title",) for each in nouns),
        *((word,) for word in sorted(by_word) if re.search(r"(name|title)$", word)),
    ]
    found = next((words for words in choices if by_word.keys() >= set(words)), ())
    return [by_word[word] for word in found]


def _filled(rows: pa.Table) -> pa.Table:
    return rows.filter(pc.is_valid(rows["text"]))
