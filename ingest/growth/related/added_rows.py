"""The rows that a project's tables got after a dataset was made of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa

from graphlabel.core.arrays import Bools, Ints
from graphlabel.core.data.additions import Addition
from graphlabel.core.data.new_nodes import NewNodes
from graphlabel.core.data.patches import RelatedPatch
from graphlabel.core.data.related import NO_ROW
from graphlabel.ingest.additions.addition import positions_in
from graphlabel.ingest.content.cells import is_among, positions
from graphlabel.ingest.growth.arrivals import arrivals
from graphlabel.ingest.growth.related.known_rows import KnownRows
from graphlabel.ingest.growth.related.linking import RowsByTable, link_rows
from graphlabel.ingest.related.lookups import ID, from_key, to_key

# `auto` reads what lies two links away, and each of those may pass through a join table.
_STEPS = 4
_NODES_AT_ONCE = 5_000


@dataclass(frozen=True, eq=False)
class AddedTableRows:
    """Those whose keys the dataset lacks. A stored row is replaced only in the next round."""

    known: KnownRows
    by_table: RowsByTable

    @classmethod
    def of(cls, known: KnownRows, additions: Sequence[Addition]) -> Self:
        latest = latest_table_rows(known, additions)
        return cls(known, {name: rows[len(old) :] for name, (rows, old) in latest.items()})

    def of_nodes(self, nodes: Ints) -> dict[str, pa.Table]:
        """The keys of some added nodes, which all have a row here."""
        target = self.known.encoding.target
        if not len(nodes):
            return {}
        return {target: self.by_table[target].take(nodes - self.known.dataset.nodes)}

    def nodes_in(self, rows: RowsByTable) -> Ints:
        nodes = rows.get(self.known.encoding.target)
        return np.empty(0, np.int64) if nodes is None else positions_in(nodes, "node")

    def nodes_near(self, additions: Sequence[Addition]) -> Ints:
        """The added nodes whose answers the rows of these additions may change."""
        target = self.known.encoding.target
        others = [{k: v for k, v in each.tables.items() if k != target} for each in additions]
        shared = self.nodes_in(self.near(*others, with_siblings=True))
        return np.union1d(shared, self.nodes_in(self.near(*(each.tables for each in additions))))

    def near(self, *seeds: RowsByTable, with_siblings: bool = False) -> dict[str, pa.Table]:
        """Those that a few links join to any of these rows, which need not have all their keys.

        Added nodes have no labels for the model, so those that merely share a row with a seed tell
        it next to nothing. They are left out, unless `with_siblings`.
        """
        encoding = self.known.encoding
        is_near: dict[str, Bools] = {
            name: np.zeros(len(rows), bool) for name, rows in self.by_table.items()
        }
        for _ in range(_STEPS):
            reached = self._keys_in([*seeds, self._only(is_near)])
            for link in encoding.links:
                column = to_key(link, encoding)
                keys = reached[link.target, column]
                if link.target in is_near:
                    is_near[link.target] |= is_among(self.by_table[link.target][column], keys)
                is_sibling = link.source == encoding.target != link.target
                if link.source in is_near and (with_siblings or not is_sibling):
                    named = self.by_table[link.source][from_key(link)]
                    is_near[link.source] |= is_among(named, keys)
        return self._only(is_near)

    def _only(self, is_kept: dict[str, Bools]) -> dict[str, pa.Table]:
        return {name: self.by_table[name].filter(kept) for name, kept in is_kept.items()}

    def _keys_in(self, parts: Sequence[RowsByTable]) -> dict[tuple[str, str], pa.Array]:
        """For each key that a link refers to: the values that these rows have, or name."""
        found: dict[tuple[str, str], list[pa.Array]] = {}
        for link in self.known.encoding.links:
            column = to_key(link, self.known.encoding)
            keys = found.setdefault((link.target, column), [])
            for part in parts:
                for table, name in ((link.target, column), (link.source, from_key(link))):
                    if table in part and name in part[table].column_names:
                        keys += part[table][name].chunks
        return {key: pa.chunked_array(each, pa.string()).unique() for key, each in found.items()}


def related_arrivals(
    added: AddedTableRows,
    encoding: Mapping[str, Any],
    additions: Sequence[Addition],
    nodes: Ints,
) -> Iterator[tuple[NewNodes, Ints]]:
    """As `arrivals`, with the added rows of other tables that lie near the nodes."""
    for first in range(0, len(nodes), _NODES_AT_ONCE):
        asked = nodes[first : first + _NODES_AT_ONCE]
        rows = added.near(added.of_nodes(asked))
        wanted = np.union1d(asked, added.nodes_in(rows))
        [(new, _)] = arrivals(added.known.dataset, encoding, additions, wanted, len(wanted))
        group = np.array(new.node_ids, np.int64)
        linked = link_rows(added.known, rows | added.of_nodes(group))
        yield replace(new, related=linked.rows), np.searchsorted(group, asked)


def to_related_patch(
    known: KnownRows, additions: Sequence[Addition]
) -> tuple[RelatedPatch, dict[str, pa.Table]]:
    """The patch, and its layer of lookups."""
    latest = latest_table_rows(known, additions)
    replaced = {name: old for name, (_, old) in latest.items()}
    linked = link_rows(known, {name: rows for name, (rows, _) in latest.items()}, replaced)
    return RelatedPatch(linked.rows, replaced), linked.lookups


def latest_table_rows(
    known: KnownRows, additions: Sequence[Addition]
) -> dict[str, tuple[pa.Table, Ints]]:
    """By table: each key's last row, and the stored rows whose places the first of them take."""
    latest = {}
    for name in known.encoding.tables:
        if not (parts := [each.tables[name] for each in additions if name in each.tables]):
            continue
        rows = pa.concat_tables(parts).combine_chunks()
        ids, count = rows[ID].combine_chunks(), known.count(name)
        if name == known.encoding.target:
            places = positions_in(rows, "node")
        else:
            # New rows keep the order in which their keys first came, and one with no key is new.
            first, stored = positions(ids, ids), known.by_id(name).first(ids)
            arrival = np.where(first < 0, np.arange(len(rows)), first)
            places = np.where(stored == NO_ROW, count + arrival, stored)
        places, from_the_end = np.unique(places[::-1], return_index=True)
        latest[name] = rows.take(len(rows) - 1 - from_the_end), places[places < count]
    return latest
