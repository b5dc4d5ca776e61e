"""The files of a graph's related tables, of their links, and of what finds and names their rows."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, overload

import numpy as np
import pyarrow as pa

from graphlabel.core.data.patches import RelatedPatch
from graphlabel.core.data.related import Link, NewRelatedRows, RelatedTable, RelatedTables
from graphlabel.store.datasets.column_tables import to_columns, to_table
from graphlabel.store.files.folder import BATCH_ROWS, Folder


class _StoredIds(Sequence[str]):
    """Ids that stay in Arrow. A job never reads them, and as Python's they take 60 bytes each."""

    def __init__(self, ids: pa.Array) -> None:
        self._ids = ids

    def __len__(self) -> int:
        return len(self._ids)

    @overload
    def __getitem__(self, rows: int) -> str: ...

    @overload
    def __getitem__(self, rows: slice) -> Sequence[str]: ...

    def __getitem__(self, rows: int | slice) -> str | Sequence[str]:
        if isinstance(rows, slice):
            return _StoredIds(self._ids[rows])
        return str(self._ids[rows].as_py())

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self), BATCH_ROWS):
            yield from self._ids[start : start + BATCH_ROWS].to_pylist()

    def __arrow_array__(self, type: pa.DataType | None = None) -> pa.Array:
        return self._ids if type is None else self._ids.cast(type)


def write_related(folder: Folder, related: RelatedTables) -> dict[str, Any]:
    """Returns their entry in the manifest."""
    folder.write_arrays("links", {str(i): link.rows for i, link in enumerate(related.links)})
    return {
        "target": related.target,
        "tables": _write_tables(folder, related.tables),
        "links": [(link.source, link.column, link.target) for link in related.links],
    }


def read_related(folder: Folder) -> RelatedTables | None:
    if not (entry := folder.manifest().get("related")):
        return None
    rows = folder.read_arrays("links")
    links = tuple(
        Link(source, column, target, rows[str(index)])
        for index, (source, column, target) in enumerate(entry["links"])
    )
    return RelatedTables(entry["target"], _read_tables(folder, entry["tables"]), links)


def write_related_patch(folder: Folder, patch: RelatedPatch) -> dict[str, Any]:
    """Returns its entry in the manifest."""
    adopted = {name: np.stack(rows) for name, rows in patch.rows.adopted.items()}
    arrays = {"links": patch.rows.links, "adopted": adopted, "replaced": patch.replaced}
    for kind, by_name in arrays.items():
        folder.write_arrays(kind, {str(i): rows for i, rows in enumerate(by_name.values())})
    names = {kind: list(by_name) for kind, by_name in arrays.items()}
    return {"tables": _write_tables(folder, patch.rows.tables), **names}


def read_related_patch(folder: Folder) -> RelatedPatch:
    entry = folder.manifest()["related"]
    links, adopted, replaced = (
        dict(zip(entry[kind], folder.read_arrays(kind).values(), strict=True))
        for kind in ("links", "adopted", "replaced")
    )
    pairs = {name: (orphans, parents) for name, (orphans, parents) in adopted.items()}
    return RelatedPatch(
        NewRelatedRows(_read_tables(folder, entry["tables"]), links, pairs), replaced
    )


def write_lookups(folder: Folder, lookups: Mapping[str, pa.Table]) -> list[str]:
    """Returns their entry in the manifest."""
    for index, table in enumerate(lookups.values()):
        folder.write_parquet(f"lookup-{index}", table)
    return list(lookups)


def read_lookups(folder: Folder) -> dict[str, pa.Table]:
    names = folder.manifest().get("lookups", ())
    return {name: folder.read_parquet(f"lookup-{index}") for index, name in enumerate(names)}


def _write_tables(folder: Folder, tables: Mapping[str, RelatedTable]) -> dict[str, Any]:
    entries = {}
    for index, (name, table) in enumerate(tables.items()):
        if table.columns:
            folder.write_parquet(f"table-{index}-columns", to_table(table.columns))
        ids = pa.array(table.ids, pa.large_string())
        folder.write_parquet(f"table-{index}-ids", pa.table({"id": ids}))
        entries[name] = {
            "rows": table.rows,
            "has_columns": bool(table.columns),
            "is_implied": table.is_implied,
        }
    return entries


def _read_tables(folder: Folder, entries: Mapping[str, Any]) -> dict[str, RelatedTable]:
    return {
        name: RelatedTable(
            entry["rows"],
            to_columns(folder.read_parquet(f"table-{i}-columns")) if entry["has_columns"] else (),
            _StoredIds(folder.read_parquet(f"table-{i}-ids")["id"].combine_chunks()),
            entry["is_implied"],
        )
        for i, (name, entry) in enumerate(entries.items())
    }
