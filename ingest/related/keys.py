"""Keys as text, in the one spelling by which they are matched, whatever format carried them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.data.related import NO_ROW
from graphlabel.ingest.content.cells import CodedCells, as_text, is_among, matches, positions
from graphlabel.ingest.content.tables import Cells, Table, to_mask

KEY_SEPARATOR = "|"
_MISSING = pa.array(["", "NULL", "\\N"])
# Among other words these may be keys themselves, as NA is Namibia's.
_MISSING_NUMBERS = pa.array(["NA", "N/A", "#N/A", "<NA>", "nan", "NaN", "None", "null"])


@dataclass(frozen=True, eq=False)
class KeyValues:
    """Row i has the key `distinct[codes[i]]`, or none where its code is NO_ROW."""

    distinct: pa.Array
    codes: Ints

    @classmethod
    def of(cls, columns: Sequence[Cells]) -> "KeyValues":
        """A key of several columns is missing where any of them is."""
        if len(columns) == 1:
            return cls._of_one(columns[0])
        parts = [cls._of_one(cells) for cells in columns]
        escaped = (
            pc.replace_substring_regex(part.distinct, r"[\\|]", r"\\\0").take(part._indices())
            for part in parts
        )
        coded = pc.dictionary_encode(pc.binary_join_element_wise(*escaped, KEY_SEPARATOR))
        return cls(coded.dictionary, np.asarray(coded.indices.fill_null(NO_ROW)))

    @classmethod
    def _of_one(cls, cells: Cells) -> "KeyValues":
        coded = CodedCells.of(cells)
        if not pc.all(
            pc.or_(pc.ascii_is_decimal(coded.distinct), pc.equal(coded.distinct, ""))
        ).as_py():
            coded = coded.recoded(_spelled_alike(coded.distinct))
        is_filled = to_mask(pc.not_equal(coded.distinct, ""))
        if is_filled.all():
            return cls(coded.distinct, coded.codes)
        renumbered = np.where(is_filled, np.cumsum(is_filled, dtype=np.int32) - 1, NO_ROW)
        return cls(coded.distinct.filter(is_filled), renumbered[coded.codes])

    def _indices(self) -> pa.Array:
        return pa.array(self.codes, mask=self.codes == NO_ROW)

    def texts(self) -> pa.Array:
        """A text for each row, which is null where the key is missing."""
        return self.distinct.take(self._indices())

    @cached_property
    def filled(self) -> int:
        return int(np.count_nonzero(self.codes != NO_ROW))

    @property
    def is_unique(self) -> bool:
        """Among the rows that have a key."""
        return len(self.distinct) == self.filled

    @cached_property
    def numbers(self) -> Floats | None:
        """The distinct keys as numbers, if all are whole numbers."""
        if not pc.all(pc.ascii_is_decimal(pc.utf8_ltrim(self.distinct, "-"))).as_py():
            return None
        try:
            return np.asarray(self.distinct.cast(pa.float64()))
        except pa.ArrowInvalid:
            return None

    @cached_property
    def loose(self) -> pa.Array:
        return loose_keys(self.distinct)

    def found_in(self, other: "KeyValues") -> Ints:
        """For each distinct key, its position among the other's, or -1. An exact match wins."""
        found = np.array(positions(self.distinct, other.distinct))
        if (is_missed := found < 0).any():
            found[is_missed] = positions(loosened(self.distinct.filter(is_missed)), other.loose)
        return found

    def rows_in(self, parent: "KeyValues") -> Ints:
        """For each row, the row that has its key in a parent whose keys are unique, or NO_ROW."""
        row_of_key = np.full(len(parent.distinct) + 1, NO_ROW, np.int32)
        keyed = np.flatnonzero(parent.codes != NO_ROW)
        row_of_key[parent.codes[keyed]] = keyed
        rows: Ints = row_of_key[np.append(self.found_in(parent), NO_ROW)][self.codes]
        return rows

    def ranks(self) -> Ints:
        """Each row's place in the order of the keys: shortest first, which sorts numbers."""
        by = pa.table({"length": pc.binary_length(self.distinct), "key": self.distinct})
        if self.numbers is not None and np.abs(self.numbers).max(initial=0) < 2**53:
            order = np.argsort(self.numbers, kind="stable")
        else:
            order = np.asarray(
                pc.sort_indices(by, [(name, "ascending") for name in by.column_names])
            )
        rank = np.full(len(order) + 1, len(order), np.int32)
        rank[order] = np.arange(len(order))
        ranks: Ints = rank[self.codes]
        return ranks


def key_text(table: Table, columns: Sequence[str]) -> pa.Array:
    """Each row's key as node ids and links spell it, and null where it is missing."""
    return KeyValues.of([table.cells[name] for name in columns]).texts()


def node_ids_of(columns: Sequence[Cells]) -> pa.Array:
    """The node ids of the rows whose key columns these are."""
    return KeyValues.of(columns).texts()


def loosened(keys: pa.Array) -> pa.Array:
    """Many databases ignore a key's case, and a spreadsheet drops a number's leading zeros."""
    return pc.if_else(pc.ascii_is_decimal(keys), pc.ascii_ltrim(keys, "0"), pc.utf8_lower(keys))


def loose_keys(keys: pa.Array) -> pa.Array:
    """A table's keys loosened, or none of them if it tells two rows apart by case or zeros."""
    loose = loosened(keys)
    is_sound = loose.equals(keys) or pc.count_distinct(loose) == pc.count_distinct(keys)
    return loose if is_sound else loose[:0]


def _spelled_alike(values: pa.Array) -> pa.Array:
    """Without padding, with 1.0 as 1, and with the empty text for a missing key."""
    texts = pc.utf8_trim_whitespace(as_text(values))
    texts = pc.replace_substring_regex(texts, r"^(-?\d+)[.,](0|00|0000+)$", r"\1")
    is_missing, is_no_number = is_among(texts, _MISSING), is_among(texts, _MISSING_NUMBERS)
    if is_no_number.any() and (is_missing | is_no_number | matches(texts, r"^-?\d+$")).all():
        is_missing |= is_no_number
    return pc.if_else(pa.array(is_missing), "", texts)
