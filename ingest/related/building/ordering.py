"""Rows in the order of their keys, so that a database gives one dataset however it was sent."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from graphlabel.core.arrays import Ints
from graphlabel.core.data.related import NO_ROW, Link
from graphlabel.ingest.content.cells import positions
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.related.inference.implied_tables import subject_of
from graphlabel.ingest.related.keys import KeyValues
from graphlabel.ingest.related.links import TableLink
from graphlabel.ingest.related.schema import Schema
from graphlabel.ingest.related.sent_tables import SentTable


@dataclass(frozen=True, eq=False)
class OrderedTables:
    tables: dict[str, Table]
    orders: dict[str, Ints]
    """For each table, where each of its rows stood as it was sent."""
    links: dict[TableLink, Link]
    implied: dict[str, pa.Array]
    """The ids of each table that a key implies. It is named after the first such key."""


def in_key_order(schema: Schema, target: SentTable) -> OrderedTables:
    orders = {sent.name: _order(sent, schema, sent is target) for sent in schema.tables}
    links, implied = {}, {}
    sharing = defaultdict(list)
    for link in schema.links:
        if link.parent is None:
            sharing[subject_of(link), len(link.columns)].append(link)
        else:
            new_row = np.append(np.argsort(orders[link.parent.name]), NO_ROW)
            links[link] = _joined(link, link.parent.name, new_row, orders)
    for group in sharing.values():
        name = group[0].name + "'" * (group[0].name in orders)
        union = KeyValues.of([pa.chunked_array([link.values.distinct for link in group])])
        implied[name] = ids = union.texts().take(np.unique(union.ranks(), return_index=True)[1])
        for link in group:
            new_row = np.append(positions(link.values.distinct, ids), NO_ROW)
            links[link] = _joined(link, name, new_row, orders)
    tables = {sent.name: sent.table.take(orders[sent.name]) for sent in schema.tables}
    return OrderedTables(tables, orders, {link: links[link] for link in schema.links}, implied)


def _order(sent: SentTable, schema: Schema, is_target: bool) -> Ints:
    """A target without a key keeps its order, as its ids are the numbers of its rows."""
    by = set(schema.keys[sent.name])
    if len(by) != 1 and not is_target:
        by = {column for link in schema.links if link.source is sent for column in link.columns}
    ranks = [sent.values([column]).ranks() for column in sent.table.names if column in by]
    return np.lexsort(ranks[::-1]) if ranks else np.arange(len(sent.table))


def _joined(link: TableLink, parent: str, new_row: Ints, orders: dict[str, Ints]) -> Link:
    rows = new_row[link.rows[orders[link.source.name]]].astype(np.int32)
    return Link(link.source.name, ",".join(link.columns), parent, rows)
