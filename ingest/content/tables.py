"""A table of typed cells, which remembers where in its file each row stood."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.arrays import Bools, Ints
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.messages import quote

MAX_NAME = 500

Cells: TypeAlias = pa.Array | pa.ChunkedArray


def to_mask(condition: Cells) -> Bools:
    """An Arrow condition as a numpy mask, false where it is null."""
    return np.array(pc.fill_null(condition, False), dtype=bool)


@dataclass(frozen=True, eq=False)
class Table:
    file: str
    cells: Mapping[str, Cells]
    """By column name. Without a header, the names are the positions."""
    header: bool | None = True
    """None while it is open whether the first row of `cells` is a header."""
    row_numbers: Ints | None = None
    """Each row's number in the file, if that is not its position from 1."""
    row_noun: str = "row"
    decimal: str | None = "."
    """The mark that the file's numbers show, or None if they do not settle it."""
    escaped: bool = False
    """Whether an apostrophe guards text that a spreadsheet would take for a formula."""
    has_feature_lists: bool = False
    """Whether lists of whole numbers name features, rather than give their values."""
    partly_lists: frozenset[str] = frozenset()
    """The columns that mix lists with single values, and so hold each list as JSON text."""
    has_tag_lists: bool = False
    """Whether `labels` holds the labels that were sent as lists, and `label` the others."""
    directed: bool | None = None
    """What the file declares of its edges, if these rows are edges."""
    is_sheet: bool = False
    """Whether every cell came as text, so that only its spelling makes it a number or null."""
    bookkeeping: frozenset[str] = frozenset()
    """The columns in which the exporting tool kept its drawing or its own state."""
    unusable: Mapping[str, str] = field(default_factory=dict)
    """The type of each column that could not be read. It keeps its place, with empty cells."""

    def __post_init__(self) -> None:
        for name in self.cells:
            if "\0" in name or len(name) > MAX_NAME:
                raise InvalidInputError(
                    "invalid_name",
                    f"{self.file}: rename the column {quote(name)}. A name has at most "
                    f"{MAX_NAME} characters, and no NUL.",
                )

    def __len__(self) -> int:
        return len(next(iter(self.cells.values()), ()))

    def __getitem__(self, name: str) -> "Column":
        return Column(self, name, self.cells[name])

    @property
    def names(self) -> list[str]:
        return list(self.cells)

    @property
    def is_download(self) -> bool:
        """Whether these are a job's rows, in which ids and labels are spelled as it knows them."""
        return "node_id" in self.cells and "source" in self.cells

    def row(self, index: int) -> str:
        number = index + 1 if self.row_numbers is None else self.row_numbers[index]
        return f"{self.row_noun} {number}"

    def only_rows(self, kept: Bools) -> Self:
        if kept.all():
            return self
        # Most often only the header goes, which needs no copy.
        if kept[1:].all():
            cells = {name: column[1:] for name, column in self.cells.items()}
            return replace(self, cells=cells, row_numbers=self._numbers()[1:])
        mask = pa.array(kept)
        cells = {name: column.filter(mask) for name, column in self.cells.items()}
        return replace(self, cells=cells, row_numbers=self._numbers()[kept])

    def take(self, rows: Ints) -> Self:
        """These rows, in this order."""
        if np.array_equal(rows, np.arange(len(self))):
            return self
        cells = {name: column.take(rows) for name, column in self.cells.items()}
        return replace(self, cells=cells, row_numbers=self._numbers()[rows])

    def of_items(self, rows: Ints) -> Self:
        """The place of the items in a column of lists, given the row of each."""
        return replace(self, cells={}, row_numbers=self._numbers()[rows], decimal=".")

    def _numbers(self) -> Ints:
        return np.arange(1, len(self) + 1) if self.row_numbers is None else self.row_numbers


@dataclass(frozen=True, eq=False)
class Column:
    """Cells that can say where they came from."""

    table: Table
    name: str
    cells: Cells

    @property
    def is_text(self) -> bool:
        return bool(pa.types.is_string(self.cells.type))

    @property
    def is_list(self) -> bool:
        return bool(pa.types.is_list(self.cells.type))

    def where(self, index: int) -> str:
        return f"{self.table.file}, {self.table.row(index)}, column {quote(self.name)}"

    def refuse_if_unusable(self) -> None:
        """For a column with a role, which no other column may take over."""
        if kind := self.table.unusable.get(self.name):
            raise InvalidInputError(
                "unusable_column",
                f"{self.table.file}: column {quote(self.name)} has the type {quote(kind)}, which "
                "cannot be read. Save it as text or numbers.",
            )

    def refuse(self, faulty: Bools, code: str, problem: str) -> None:
        """Raise at the first faulty row, if any. `{}` in `problem` stands for its value."""
        if faulty.any():
            index = int(faulty.argmax())
            detail = problem.replace("{}", quote(self.cells[index]), 1)
            raise InvalidInputError(code, f"{self.where(index)}: {detail}")


def by_position(columns: Iterable[Cells]) -> dict[str, Cells]:
    return {str(position): cells for position, cells in enumerate(columns)}
