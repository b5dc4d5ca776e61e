"""Parsed rows, as rows of a dataset's tables whose keys have become positions."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.data.columns import CategoryColumn, Column, NumberColumn
from graphlabel.core.data.related import NO_ROW, NewRelatedRows, RelatedTable
from graphlabel.ingest.additions.addition import numbers_in
from graphlabel.ingest.columns.encoders import (
    CategoryEncoder,
    Encoder,
    NumberEncoder,
    WordCountEncoder,
    folded_text,
)
from graphlabel.ingest.content.cells import positions
from graphlabel.ingest.growth.related.known_rows import KnownRows
from graphlabel.ingest.growth.rows import column_in
from graphlabel.ingest.related.keys import loose_keys, loosened
from graphlabel.ingest.related.lookups import (
    ID,
    from_key,
    ids_of,
    link_name,
    lookup,
    names_of,
    to_key,
)

RowsByTable = Mapping[str, pa.Table]
"""As `additions.table_rows` makes them. Those of the target table hold only keys."""


@dataclass(frozen=True, eq=False)
class LinkedRows:
    rows: NewRelatedRows
    lookups: dict[str, pa.Table]
    """For these rows, as a layer over those of the dataset."""


def link_rows(
    known: KnownRows, sent: RowsByTable, replaced: Mapping[str, Ints] | None = None
) -> LinkedRows:
    """A table's first rows take the places in `replaced`, and its others follow the stored ones.

    With `replaced` the rows are there to stay, so new categories are kept too.
    """
    encoding, is_patch = known.encoding, replaced is not None
    sent = {name: rows for name, rows in {**sent, **_new_values(known, sent)}.items() if len(rows)}
    places = {}
    for name, rows in sent.items():
        old = (replaced or {}).get(name, np.empty(0, np.int32))
        new = known.count(name) + np.arange(len(rows) - len(old))
        places[name] = np.r_[old, new].astype(np.int32)
    links, adopted, lookups = {}, {}, {}
    for link in encoding.links:
        column, own = to_key(link, encoding), pa.array([], pa.string())
        if link.target in sent:
            own = sent[link.target][column].combine_chunks()
            orphans, which = known.orphans(link, own)
            if len(orphans):
                adopted[link_name(link)] = orphans, places[link.target][which]
            if column != ID:
                lookups[column] = lookup(places[link.target], own)
        if link.source in sent:
            keys = sent[link.source][from_key(link)].combine_chunks()
            named, among_sent = known.named_by(link, keys), positions(keys, own)
            if link.to_columns:
                loosely = positions(loosened(keys), loose_keys(own))
                among_sent = np.where((named == NO_ROW) & (among_sent < 0), loosely, among_sent)
            if (is_sent := among_sent >= 0).any():
                named[is_sent] = places[link.target][among_sent[is_sent]]
            links[link_name(link)] = named
            unmatched = pc.if_else(pa.array(named == NO_ROW), keys, None)
            lookups[from_key(link)] = lookup(places[link.source], unmatched)
    tables = {}
    for name, rows in sent.items():
        if name != encoding.target:
            tables[name] = _typed_table(known, name, rows, keeps_categories=is_patch)
        if ids := ids_of(name, encoding):
            lookups[ids] = lookup(places[name], rows[ID])
        if names_of(name) in rows.column_names:
            lookups[names_of(name)] = lookup(places[name], rows[names_of(name)])
    return LinkedRows(NewRelatedRows(tables, links, adopted), lookups)


def _new_values(known: KnownRows, sent: RowsByTable) -> dict[str, pa.Table]:
    """The new rows of each implied table, which are the keys that it has not got yet."""
    keys: dict[str, list[pa.Array]] = {}
    for link in known.encoding.links:
        if link.source in sent and link.target not in known.encoding.tables:
            keys.setdefault(link.target, []).extend(sent[link.source][from_key(link)].chunks)
    tables = {}
    for name, parts in keys.items():
        values = pa.chunked_array(parts, pa.string()).drop_null().unique()
        tables[name] = pa.table({ID: values.filter(known.by_id(name).first(values) == NO_ROW)})
    return tables


def _typed_table(
    known: KnownRows, name: str, rows: pa.Table, *, keeps_categories: bool
) -> RelatedTable:
    stored, ids = known.table(name), rows[ID].fill_null("").to_pylist()
    if stored.is_implied:
        return RelatedTable(len(rows), (), ids, is_implied=True)
    own = known.encoding.tables[name]
    count = sum(isinstance(encoder, NumberEncoder) for encoder in own.encoders)
    numbers = iter(numbers_in(rows, count).toarray().T) if count else iter(())
    columns = tuple(
        _number_column(like, next(numbers))
        if isinstance(like, NumberColumn)
        else _other_column(like, rows, index, encoder, keeps_categories)
        for index, (like, encoder) in enumerate(zip(stored.columns, own.encoders, strict=True))
    )
    has_ids = own.key and not ids_of(name, known.encoding)
    return RelatedTable(len(rows), columns, ids if has_ids else ())


def _number_column(like: NumberColumn, values: Floats) -> NumberColumn:
    return NumberColumn(like.name, like.kind, np.array(values, np.float64))


def _other_column(
    like: Column, rows: pa.Table, index: int, encoder: Encoder, keeps_categories: bool
) -> Column:
    cells = column_in(rows, index, encoder)
    if not isinstance(like, CategoryColumn):
        return WordCountEncoder(column=like.name, words=[], weights=[]).typed(cells)
    values = list(like.categories)
    if keeps_categories:
        values += sorted(set(folded_text(cells.cells).drop_null().to_pylist()) - set(values))
    return CategoryEncoder.model_construct(column=like.name, values=values).categories(cells)
