"""A job's rows, as records, as a data frame or as an Arrow table."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, overload

import pyarrow as pa

from graphlabel.client.answers.records import Record
from graphlabel.client.terminal import printable
from graphlabel.core.errors import Notice

if TYPE_CHECKING:
    import pandas

Row = TypeVar("Row", bound=Record)

_SPREAD_OVER_COLUMNS = ("probabilities", "attributes")
_SHOWN = 10


class Rows(Sequence[Row]):
    """A sequence of typed records, as the methods of a `Result` return it.

    The rows are kept as columns, so a million cost little until they are read one by one.

    Attributes
    ----------
    warnings : list of Notice
        What `Result.predict` has to say about new nodes. It is empty for other rows.

    Examples
    --------
    >>> from graphlabel import Client
    >>> result = Client().label(
    ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, method="label_propagation"
    ... )
    >>> rows = result.labels()
    >>> len(rows), rows[0].label, [row.node_id for row in rows[2:]]
    (4, 'cat', ['2', '3'])
    """

    def __init__(self, kind: type[Row], table: pa.Table, warnings: Sequence[Notice] = ()) -> None:
        self._kind = kind
        self._table = table
        self.warnings = list(warnings)

    def to_pandas(self) -> "pandas.DataFrame":
        """The rows as a data frame. This needs pandas to be installed.

        Ids and labels stay text, and tags are lists in `labels`. Any probabilities are the columns
        `probabilities.CLASS`, and any attributes `attributes.NAME`.

        Examples
        --------
        >>> from graphlabel import Client
        >>> result = Client().label(
        ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, method="label_propagation"
        ... )
        >>> result.labels().to_pandas()["node_id"].tolist()
        ['0', '1', '2', '3']
        """
        frame = self._table.to_pandas()
        for field in self._table.schema:
            if pa.types.is_list(field.type):  # Arrow would make numpy arrays of them.
                frame[field.name] = self._table[field.name].to_pylist()
        return frame

    def to_arrow(self) -> pa.Table:
        """The rows as an Arrow table, without a copy.

        Examples
        --------
        >>> from graphlabel import Client
        >>> result = Client().label(
        ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, method="label_propagation"
        ... )
        >>> result.labels().to_arrow()["label"].to_pylist()
        ['cat', 'cat', 'dog', 'dog']
        """
        return self._table

    def __len__(self) -> int:
        return len(self._table)

    def __iter__(self) -> Iterator[Row]:
        for batch in self._table.to_batches(1000):
            yield from map(self._record, batch.to_pylist())

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> "Rows[Row]": ...
    def __getitem__(self, index: int | slice) -> "Row | Rows[Row]":
        chosen = range(len(self))[index]
        if isinstance(chosen, int):
            return self._record(self._table.slice(chosen, 1).to_pylist()[0])
        return Rows(self._kind, self._table.take(pa.array(chosen, pa.int64())), self.warnings)

    def __repr__(self) -> str:
        shown = self._table.slice(0, _SHOWN).to_pydict()
        columns = [[_cell(each) for each in (name, *values)] for name, values in shown.items()]
        padded = [[cell.ljust(max(map(len, cells))) for cell in cells] for cells in columns]
        lines = ["  ".join(cells).rstrip() for cells in zip(*padded, strict=True)]
        more = [f"… {len(self):,} rows in all"] if len(self) > _SHOWN else []
        return "\n".join(lines + more + [f"Warning: {printable(w.detail)}" for w in self.warnings])

    def _record(self, cells: dict[str, Any]) -> Row:
        objects: dict[str, dict[str, Any]] = {}
        for title, cell in cells.items():
            name, dot, key = title.partition(".")
            if dot and name in _SPREAD_OVER_COLUMNS:
                objects.setdefault(name, {})[key] = cell
        return self._kind.model_validate(cells | objects)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "" if value is None else printable(value)
