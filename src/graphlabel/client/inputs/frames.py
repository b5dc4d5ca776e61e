"""Frames of new nodes and edges, whose columns play the roles that they did in the upload."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

import pyarrow as pa

from graphlabel.client.answers.records import Dataset
from graphlabel.client.inputs import values
from graphlabel.client.inputs.uploads import EDGE_COLUMNS, edge_frame
from graphlabel.core.errors import InvalidInputError


class Columns:
    """Fetches the dataset only once it needs to know a role."""

    def __init__(self, dataset: Callable[[], Dataset]) -> None:
        self._dataset = dataset

    def _titles(self, *roles: str) -> list[str]:
        files = [file for file in self._dataset().files if file["header"] is not False]
        return [c["name"] for file in files for c in file["columns"] if c["role"] in roles]

    @cached_property
    def _never_features(self) -> set[str]:
        others = self._titles("label", "split", "label_source", "ignored")
        return set(others) - set(self._titles("feature"))

    @cached_property
    def _weights(self) -> list[str]:
        return [*self._titles("weight"), "weight"]

    def features(self, cells: Mapping[str, Any]) -> dict[str, Any]:
        kept = {title: cell for title, cell in cells.items() if title not in self._never_features}
        plain: dict[str, Any] = values.plain(kept)
        return plain

    def edge_attributes(self, cells: Mapping[str, Any]) -> dict[str, Any]:
        """With the weight under the title `weight`, whatever its title was in the upload."""
        weight = _first(self._weights, cells) or "weight"
        others = {title: cell for title, cell in cells.items() if title != weight}
        return others | {"weight": cells.get(weight)}

    def has_edge_columns(self, relation: str | None) -> bool:
        relations = self._dataset().relations
        return any(each.columns for each in relations if relation in (None, each.name))

    def split_ids(self, frame: Any) -> tuple[list[str | None] | None, pa.Table]:
        """The ids, if a column or pandas' index holds any, and the other columns."""
        table = values.frame_table(frame)
        index = table.column_names[: table.num_columns - len(frame.columns)]
        title = _first([*self._titles("id"), "id", "node_id", *index], table.column_names)
        if title is None:
            return None, table
        others = table.drop_columns(list({title, *index} & {title, "index"}))
        return list(map(values.name_text, table[title].to_pylist())), others

    def rows_of(self, frame: Any, nodes: list[str]) -> pa.Table:
        """The nodes' rows: by id if the frame has them all, and else in its own order."""
        ids, table = self.split_ids(frame)
        rows = {node: row for row, node in enumerate(ids or ())}
        if all(node in rows for node in nodes):
            return table.take(pa.array([rows[node] for node in nodes], pa.int64()))
        if len(table) != len(nodes) or not rows.keys().isdisjoint(nodes):
            raise InvalidInputError(
                "row_count_mismatch", f"`features` needs a row for each of {len(nodes)} nodes."
            )
        return table

    def goes_by_title(self, view: str | None, table: pa.Table) -> bool:
        """Unless the frame has no titles, or the view came as a matrix and so has none."""
        if table.column_names == list(map(str, range(table.num_columns))):
            return False
        return any(
            file["header"] is not False and any(c["role"] == "feature" for c in file["columns"])
            for file in self._dataset().files
            if view is None
            or f"{file['file']}.".startswith(f"{view}.")
            or (file["part"] == "nodes" and view in ("features", "attributes"))
        )

    def edges(self, frame: Any) -> Iterable[tuple[Any, ...]]:
        # Imported here because the readers are slow to load, and most callers never need them.
        from graphlabel.ingest.roles.edge_columns import find_edge_columns

        table = edge_frame(frame)
        titles = table.column_names
        earlier = {f"{role}_column": _first(self._titles(role), titles) for role in EDGE_COLUMNS}
        roles = find_edge_columns(table, earlier)
        named = {title: title for title in roles.others}
        named |= {} if roles.weight is None else {"weight": roles.weight}
        return (
            (row[roles.source], row[roles.target], {name: row[at] for name, at in named.items()})
            for row in table.to_pylist()
        )


def _first(wanted: Iterable[str], present: Iterable[str]) -> str | None:
    titles = set(present)
    return next((title for title in wanted if title in titles), None)
