"""Who a graph's nodes are: ids, positions and attributes, in milliseconds at a million nodes."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from threading import Condition, Lock, Thread
from typing import Any, ParamSpec, Self, TypeVar

import numpy as np
import pyarrow as pa
from cachetools import LRUCache, cached
from pyarrow import compute

from graphlabel.core.arrays import Ints
from graphlabel.store.files.folder import BATCH_ROWS, Folder

P = ParamSpec("P")
T = TypeVar("T")

_CACHE_BYTES = 256 << 20
# One search of the sorted ids takes as long as a scan of this many.
_IDS_SCANNED_PER_SEARCH = 4_000
_CELLS = pa.schema([("position", pa.int64()), ("column", pa.string()), ("text", pa.string())])


@dataclass(frozen=True, eq=False)
class AddedNodes:
    """What was added to a graph's nodes after it was stored."""

    ids: pa.Array = field(default_factory=lambda: pa.array([], pa.large_string()))
    """Of the new nodes, which follow the others."""
    cells: pa.Table = field(default_factory=_CELLS.empty_table)
    """Attributes of new and known nodes, as `position`, `column` and `text`. The last stands."""

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        parts = [cls(), *parts]
        ids = pa.concat_arrays([part.ids.cast(pa.large_string()) for part in parts])
        return cls(ids, pa.concat_tables(part.cells for part in parts).combine_chunks())

    @classmethod
    def read(cls, folder: Folder) -> Self:
        return cls(cls.read_ids(folder), folder.read_parquet("added-attributes"))

    @staticmethod
    def read_ids(folder: Folder) -> pa.Array:
        return folder.read_parquet("added-nodes")["node_id"].combine_chunks()

    def write(self, folder: Folder) -> None:
        folder.write_parquet("added-nodes", pa.table({"node_id": self.ids}))
        folder.write_parquet("added-attributes", self.cells)


class GraphNodes:
    """The nodes of a graph that is stored whole."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._has_attributes = folder.manifest()["has_attributes"]
        self._sorting = Lock()
        self._order: Any = None
        self.ids: pa.Array = folder.read_table("nodes")["node_id"].combine_chunks()

    def find(self, ids: pa.Array) -> Ints:
        if len(ids) * _IDS_SCANNED_PER_SEARCH > len(self.ids):
            return _scan(self.ids, ids)
        if (order := self._order) is None:
            # A million ids take half a second to sort, for which no caller need wait.
            if self._sorting.acquire(blocking=False):
                Thread(target=self.sort).start()
            return _scan(self.ids, ids)
        found = np.full(len(ids), -1)
        for row, wanted in enumerate(ids.to_pylist()):
            rank = bisect_left(order, wanted, hi=len(order) - 1, key=self._id_at)
            if self._id_at(order[rank]) == wanted:
                found[row] = order[rank]
        return found

    def attributes(self, positions: Ints) -> pa.Table | None:
        if not self._has_attributes:
            return None
        groups, offsets = np.divmod(positions, BATCH_ROWS)
        parts = [
            _attribute_group(self._folder, group).take(offsets[groups == group])
            for group in np.unique(groups).tolist() or [0]
        ]
        return pa.concat_tables(parts).take(np.argsort(np.argsort(groups, kind="stable")))

    def sort(self) -> None:
        """Arrow sorts by bytes and Python by code points, which in UTF-8 is the same."""
        self._order = np.asarray(compute.sort_indices(self.ids)).astype(np.int32)

    def _id_at(self, position: int) -> str:
        return str(self.ids[position].as_py())


@dataclass(frozen=True, eq=False)
class StoredNodes:
    """The nodes of a dataset or a project. A node keeps its position as others are added."""

    whole: GraphNodes
    added: AddedNodes = field(default_factory=AddedNodes)

    @property
    def count(self) -> int:
        return len(self.whole.ids) + len(self.added.ids)

    @property
    def all_ids(self) -> pa.ChunkedArray:
        return pa.chunked_array([self.whole.ids, self.added.ids])

    def with_added(self, more: Sequence[AddedNodes]) -> Self:
        return replace(self, added=AddedNodes.joined([self.added, *more])) if more else self

    def find(self, ids: Sequence[str]) -> Ints:
        """Each id's position, or -1."""
        # A lone surrogate can arrive in JSON. It is in no stored id.
        wanted = pa.array([each.encode(errors="replace") for each in ids], pa.large_string())
        later = _scan(self.added.ids, wanted)
        return np.where(later < 0, self.whole.find(wanted), len(self.whole.ids) + later)

    def ids(self, positions: Sequence[int] | Ints) -> list[str]:
        wanted, first_added = np.asarray(positions, np.int64), len(self.whole.ids)
        is_added = wanted >= first_added
        earlier = self.whole.ids.take(pa.array(wanted, mask=is_added))
        later = self.added.ids.take(pa.array(wanted - first_added, mask=~is_added))
        return list(compute.coalesce(earlier, later).to_pylist())

    def attributes(self, positions: Sequence[int] | Ints) -> pa.Table | None:
        """The raw attributes of some nodes, in the order asked for, if the graph has any."""
        wanted = np.asarray(positions, np.int64)
        is_added = wanted >= len(self.whole.ids)
        table = self.whole.attributes(wanted[~is_added])
        if table is None:
            return None
        table = table.take(pa.array(np.cumsum(~is_added) - 1, mask=is_added))
        cells = self.added.cells
        cells = cells.filter(compute.is_in(cells["position"], pa.array(wanted)))
        if not len(cells):
            return table
        # `index_in` finds the first, and the last is wanted.
        cells = cells.take(np.arange(len(cells))[::-1])
        columns = {}
        for name in table.column_names:
            own = cells.filter(compute.equal(cells["column"], name))
            rows = compute.index_in(wanted, own["position"].combine_chunks())
            columns[name] = compute.if_else(rows.is_valid(), own["text"].take(rows), table[name])
        return pa.table(columns)


def _scan(among: pa.Array, ids: pa.Array) -> Ints:
    """Looking the few ids up among the many would hash every one of those."""
    mentioned = np.flatnonzero(np.asarray(compute.is_in(among, ids)))
    found = np.asarray(compute.index_in(ids, among.take(mentioned)).fill_null(-1))
    positions: Ints = np.append(mentioned, -1)[found]
    return positions


def _kept(size: Callable[[Any], int]) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Stored files never change. An item that is too large pushes all the others out, and stays."""
    cache: LRUCache[Any, Any] = LRUCache(_CACHE_BYTES, lambda item: min(size(item), _CACHE_BYTES))
    return cached(cache, condition=Condition())


@_kept(lambda nodes: nodes.ids.nbytes + 4 * len(nodes.ids) + 2**16)
def graph_nodes(folder: Folder) -> GraphNodes:
    return GraphNodes(folder)


@_kept(lambda nodes: nodes.ids.nbytes + nodes.cells.nbytes + 2**16)
def patch_nodes(folder: Folder | None) -> AddedNodes:
    return AddedNodes.read(folder) if folder else AddedNodes()


@_kept(lambda table: table.nbytes + 2**16)
def _attribute_group(folder: Folder, group: int) -> pa.Table:
    return folder.read_parquet_group("attributes", group).combine_chunks()
