"""Each table's names, and the column that most likely names its rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from graphlabel.ingest.content import column_names
from graphlabel.ingest.related.inference.names import (
    ColumnName,
    Words,
    column_names_of,
    ends_with,
    mean_the_same,
    table_nouns,
)
from graphlabel.ingest.related.inference.samples import Sample
from graphlabel.ingest.related.sent_tables import SentTable
from graphlabel.ingest.related.stated import stated_key
from graphlabel.ingest.roles.chosen_columns import columns_named_by


@dataclass(frozen=True, eq=False)
class TableProfile:
    sent: SentTable
    noun: Words
    columns: dict[str, ColumnName]
    """Those that may be keys: no list, and none that the options leave out or call text."""
    key: tuple[str, ...] = ()
    """It repeats if the table is at fault, or if it is only a part of the real key."""
    is_key_certain: bool = False
    """If not, it is a column that happens to be unique, and a key only once something uses it."""
    _samples: dict[str, Sample] = field(default_factory=dict)

    def sample(self, column: str) -> Sample:
        if column not in self._samples:
            self._samples[column] = Sample.of(self.sent.table.cells[column])
        return self._samples[column]

    def is_unique(self, column: str) -> bool:
        """Whether each row has a value of its own."""
        sample = self.sample(column)
        if not sample.could_be_keys or not sample.values.is_unique:
            return False
        return len(self.sent.values([column]).distinct) == len(self.sent.table)

    def are_unique(self, columns: Sequence[str]) -> bool:
        """The same for several together, without spelling out each row's key."""
        codes = [self.sent.values([name]).codes for name in columns]
        if any((each < 0).any() for each in codes):
            return False
        order = np.lexsort(codes)
        return bool(np.any([np.diff(each[order]) != 0 for each in codes], axis=0).all())

    def is_named_after_table(self, column: str) -> bool:
        """`id` is, and so is `order_id` in `orders`."""
        name = self.columns[column]
        return name.is_id and (not name.stem or mean_the_same(name.stem, self.noun))

    def comes_before(self, other: "TableProfile") -> bool:
        """Of two tables with the same unique keys, the longer is the parent, else the first."""
        own, theirs = ((-len(each.sent.table), each.sent.name.casefold()) for each in (self, other))
        return own < theirs

    def refers_to(self, noun: Words) -> bool:
        """`group_users` has a `user_id` beside its own key, so it does not list the users."""
        others = (name for column, name in self.columns.items() if (column,) != self.key)
        return any(name.is_id and mean_the_same(name.stem, noun) for name in others)


def profile_tables(tables: Sequence[SentTable]) -> list[TableProfile]:
    nouns = table_nouns([sent.name for sent in tables])
    profiles = [TableProfile(sent, nouns[sent.name], _possible_keys(sent)) for sent in tables]
    return [_with_key(profile) for profile in profiles]


def _possible_keys(sent: SentTable) -> dict[str, ColumnName]:
    table = sent.table
    left_out = {*columns_named_by("ignore_columns", table, sent.context), *table.unusable}
    left_out.update(columns_named_by("text_columns", table, sent.context))
    return {
        column: name
        for column, name in column_names_of(table.names).items()
        if column not in left_out and not table[column].is_list
        if not pa.types.is_boolean(table.cells[column].type)
    }


def _with_key(profile: TableProfile) -> TableProfile:
    if stated := stated_key(profile.sent):
        return replace(profile, key=stated, is_key_certain=True)
    names = profile.columns
    own = [column for column in names if profile.is_named_after_table(column)]
    # `id` and `order_id` come before `uuid` and `key`, which may be something else.
    usual = sorted((c for c in own if "id" in names[c].words), key=lambda c: len(names[c].stem))
    coded = [c for c in names if names[c].is_code and ends_with(profile.noun, names[c].stem)]
    first = [c for c in names if not _is_row_index(profile, c)][:1]
    marked = [c for c in first if names[c].is_marked]
    for column in [*usual, *([] if usual else [*own, *marked, *coded])]:
        if profile.is_unique(column):
            return replace(profile, key=(column,), is_key_certain=True)
    if usual:
        return replace(profile, key=(usual[0],), is_key_certain=True)
    bare = [column for column in names if mean_the_same(names[column].words, profile.noun)]
    unique = next(filter(profile.is_unique, [*first, *bare]), None)
    return replace(profile, key=(unique,) if unique else ())


def _is_row_index(profile: TableProfile, column: str) -> bool:
    return column_names.is_row_index(column) and not profile.columns[column].is_id
