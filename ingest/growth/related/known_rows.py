"""A dataset's rows, by their keys. Each index is built when it is first needed, and then kept."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from graphlabel.core.arrays import Ints
from graphlabel.core.data.dataset import Dataset
from graphlabel.core.data.related import NO_ROW, RelatedTable, RelatedTables
from graphlabel.ingest.columns.encoders import LinkEncoding, RelatedEncoding
from graphlabel.ingest.content.key_index import KeyIndex
from graphlabel.ingest.content.tables import to_mask
from graphlabel.ingest.readers.arrivals.nodes import node_index
from graphlabel.ingest.related.keys import loose_keys, loosened
from graphlabel.ingest.related.lookups import (
    ID,
    Lookups,
    from_key,
    ids_of,
    link_name,
    merged_lookups,
    names_of,
    to_key,
)


class KnownRows:
    """Of a dataset that has related tables. Threads may share one."""

    def __init__(
        self,
        dataset: Dataset,
        encoding: Mapping[str, Any],
        read_lookups: Callable[[], Sequence[Lookups]],
    ) -> None:
        assert dataset.related is not None
        self.dataset = dataset
        self.related: RelatedTables = dataset.related
        self.encoding = RelatedEncoding.model_validate(encoding["related"])
        self._read_lookups = read_lookups
        self.by_id = cache(self._by_id)
        self._by_lookup = cache(self._index_lookup)
        self._loosely = cache(lambda index: index.respelled(loose_keys(index.keys)))

    def count(self, table: str) -> int:
        return self.dataset.nodes if table == self.related.target else self.table(table).rows

    def table(self, name: str) -> RelatedTable:
        return self.related.tables[name]

    def named_by(self, link: LinkEncoding, keys: pa.Array) -> Ints:
        """The row of the link's target that has each key, or NO_ROW."""
        column = to_key(link, self.encoding)
        index = self.by_id(link.target) if column == ID else self._by_lookup(column)
        rows = index.first(keys)
        is_missed = (rows == NO_ROW) & to_mask(keys.is_valid())
        if link.to_columns and is_missed.any():
            rows[is_missed] = self._loosely(index).first(loosened(keys.filter(is_missed)))
        return rows

    def orphans(self, link: LinkEncoding, keys: pa.Array) -> tuple[Ints, Ints]:
        """The rows of the link's source that name these keys in vain, and which key each names."""
        rows, which = self._by_lookup(from_key(link)).every(keys)
        named = next(each.rows for each in self.related.links if each.name == link_name(link))
        # A lookup still lists those whose row came with a patch.
        is_orphan = named[rows] == NO_ROW
        return rows[is_orphan], which[is_orphan]

    def name(self, table: str, row: int) -> str | None:
        """What people call a row of any table but the target, if a column says so."""
        if (names := self._lookups.get(names_of(table))) is None:
            return None
        rows = np.asarray(names["row"].chunk(0)) if len(names) else np.empty(0)
        place = int(np.searchsorted(rows, np.int32(row)))
        return names["text"][place].as_py() if row in rows[place : place + 1] else None

    @cached_property
    def _lookups(self) -> Lookups:
        merged = merged_lookups(self._read_lookups())
        return {name: rows.combine_chunks() for name, rows in merged.items()}

    def _by_id(self, table: str) -> KeyIndex:
        if table == self.related.target:
            return node_index(self.dataset)
        if ids := ids_of(table, self.encoding):
            return self._by_lookup(ids)
        return KeyIndex(pa.array(self.table(table).ids, pa.large_string()))

    def _index_lookup(self, name: str) -> KeyIndex:
        rows = self._lookups[name]
        return KeyIndex(rows["text"].combine_chunks(), np.asarray(rows["row"]))
