"""Cells that list a node's tags."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.arrays import Bools, Ints
from graphlabel.core.data.tags import tidy_tags
from graphlabel.ingest.content.cells import CodedCells, matches, value_as_text
from graphlabel.ingest.content.ids import read_names
from graphlabel.ingest.content.tables import Column, to_mask
from graphlabel.ingest.schemas.limits import Limits

Tags: TypeAlias = tuple[str, ...]

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ITEM = rf"{_QUOTED}|-?\d+(?:\.\d+)?(?![\d.])"
_PRINTED_LIST = re.compile(
    rf"(?:\[|\{{|c\(|\((?=['\")]))\s*((?:(?:{_ITEM})\s*(?:,\s*)?)*)[\])}}]", re.DOTALL
)
_BARE_LIST = re.compile(r"\[[^\[\]]*\]")
_MARKS = {"0": False, "1": True, "false": False, "true": True}
_SQL_ITEM = r'"(?:[^"\\]|\\.)*"|[^{}",]+'
_SQL_ARRAY = re.compile(rf"\{{((?:{_SQL_ITEM})(?:,(?:{_SQL_ITEM}))*)\}}", re.DOTALL)


@dataclass(frozen=True, eq=False)
class TagCells:
    """Row i has the tags `distinct[codes[i]]`. None is no label, and () a label of no tags."""

    distinct: list[Tags | None]
    codes: Ints
    separator: str | None = None
    """The one that the file itself shows, as a download does."""

    @classmethod
    def of(cls, lists: Iterable[Iterable[str] | None], codes: Ints) -> Self:
        return cls([None if tags is None else tuple(tidy_tags(tags)) for tags in lists], codes)

    @property
    def lengths(self) -> Ints:
        """How many tags each row has, or -1 for no label."""
        lengths = [-1 if tags is None else len(tags) for tags in self.distinct]
        return np.array(lengths, np.int32)[self.codes]

    def without(self, rows: Bools) -> "TagCells":
        """With no label in these rows."""
        codes = np.where(rows, len(self.distinct), self.codes)
        return TagCells([*self.distinct, None], codes, self.separator)


def tags_from_lists(column: Column, limits: Limits) -> TagCells:
    """From a column whose type is a list."""
    lists = column.cells
    lists = lists.combine_chunks() if isinstance(lists, pa.ChunkedArray) else lists
    lengths = np.asarray(pc.list_value_length(lists).fill_null(0))
    rows = np.repeat(np.arange(len(lists)), lengths)
    items = Column(column.table.of_items(rows), column.name, lists.flatten())
    coded = read_names(items, limits)
    is_nested = matches(coded.distinct, r'^[\[{]"')[coded.codes]
    items.refuse(is_nested, "invalid_tag", "{} is not a tag. List each tag's name alone.")
    offsets = np.cumsum([0, *lengths], dtype=np.int32)
    # No name holds a NUL, so equal texts are equal lists.
    texts = pc.binary_join(pa.ListArray.from_arrays(offsets, coded.cells()), "\0")
    joined = CodedCells.of(texts)
    distinct: list[str] = joined.distinct.to_pylist()
    found = [text.split("\0") if text else [] for text in distinct]
    return TagCells.of(_positions_if_marks(found), joined.codes).without(to_mask(pc.is_null(lists)))


def tags_from_texts(texts: CodedCells, separator: str | None) -> TagCells:
    """Each text is a list written out, tags with the separator between them, or one tag."""
    cells: list[str] = texts.distinct.to_pylist()
    # Spark and Java quote nothing, so `[bug]` is a list only among others such as `[bug, ui]`.
    are_bare_lists = any(", " in cell for cell in cells) and all(
        _BARE_LIST.fullmatch(cell) for cell in cells if cell
    )

    written = {cell: written_list(cell) for cell in cells}
    # Beside `{a}|{b}`, the cell `{a}` is that tag again, and not a list.
    joined = (cell for cell in cells if separator and separator in cell and written[cell] is None)
    tags = {tag.strip() for cell in joined for tag in cell.split(separator)}

    def split(cell: str) -> list[str]:
        if (listed := written[cell]) is not None and not (listed and cell.strip() in tags):
            return listed
        if are_bare_lists:
            return cell[1:-1].split(",")
        return cell.split(separator) if separator else [cell]

    lists = [split(cell) if cell else None for cell in cells]
    return TagCells.of(_positions_if_marks(lists), texts.codes)


def _positions_if_marks(lists: Sequence[list[str] | None]) -> Sequence[list[str] | None]:
    """`[1, 0, 1]` beside `[0, 0, 1]` is a row of a matrix, and marks the tags 0 and 2."""
    filled = [items for items in lists if items]
    lengths = {len(items) for items in filled}
    # `[0, 1]` and `[1, 0]` alone could as well name the tags 0 and 1.
    if len(lengths) != 1 or min(lengths) < (2 if len(filled) > 2 else 3):
        return lists
    if not all(item in _MARKS for items in filled for item in items):
        return lists
    return [
        items and [str(position) for position, item in enumerate(items) if _MARKS[item]]
        for items in lists
    ]


def written_list(text: str) -> list[str] | None:
    """The items of a list as JSON, Python, numpy, R or Postgres write it. `[bug]` is no list."""
    text = text.strip()
    if not text.endswith(("]", ")", "}")):
        return None
    if text in ("set()", "character(0)"):
        return []
    with suppress(ValueError, RecursionError):
        items = json.loads(text)
        if isinstance(items, list) and not any(isinstance(item, list | dict) for item in items):
            return [_storable(value_as_text(item) or "") for item in items]
    if found := _PRINTED_LIST.fullmatch(text):
        return [_unquoted(item) for item in re.findall(_ITEM, found[1], re.DOTALL)]
    if found := _SQL_ARRAY.fullmatch(text):
        return [_unquoted(item) for item in re.findall(_SQL_ITEM, found[1], re.DOTALL)]
    return None


def _unquoted(item: str) -> str:
    is_quoted = len(item) > 1 and item[0] == item[-1] and item[0] in "'\""
    return re.sub(r"""\\(['"\\])""", r"\1", item[1:-1]) if is_quoted else item


def _storable(text: str) -> str:
    """JSON's escapes can spell half of a character."""
    return text.encode(errors="replace").decode()
