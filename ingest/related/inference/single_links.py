"""Which table's key a column refers to.

Any counter holds most small numbers, so values alone link a column only where they could not
be found by chance. Otherwise its name must point to the table.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from graphlabel.ingest.related.inference import vocabulary
from graphlabel.ingest.related.inference.names import (
    ColumnName,
    ends_with,
    is_one_of,
    mean_the_same,
)
from graphlabel.ingest.related.inference.profiles import TableProfile
from graphlabel.ingest.related.inference.roles import fit_of_role
from graphlabel.ingest.related.links import TableLink

_SOME, _HALF, _NEARLY_ALL = 1e-9, 0.5, 0.9
_NO_KEYS = ("name", "title", "date", "description", "value", "year", *vocabulary.COUNTERS)


class _Evidence(IntEnum):
    VALUES = 0
    ROLE = 1
    END_OF_TABLE_NAME = 2
    NAME_OF_KEY = 3
    NAME_OF_TABLE = 4


@dataclass(frozen=True)
class _Clue:
    to_column: str
    evidence: _Evidence
    least_share: float
    """Of the column's values, those that must be found."""
    strength: float = 0
    """Among clues of the same kind."""


def find_link(
    child: TableProfile, column: str, profiles: Sequence[TableProfile]
) -> TableLink | None:
    sample = child.sample(column)
    if not len(child.sent.table):
        return _link_by_name_alone(child, column, profiles)
    if not sample.could_be_keys:
        return None
    ranked = []
    for parent in profiles:
        for clue in _clues(child, column, parent, profiles):
            loosely = clue.evidence > _Evidence.VALUES or sample.are_random
            share = sample.share_in(parent.sent.values([clue.to_column]), loosely=loosely)
            # A column that names every row of its own table once is a second id.
            if share >= clue.least_share and not (parent is child and child.is_unique(column)):
                # Of two tables with the same ids, the one with all of them is the parent.
                rank = clue.evidence, clue.strength, share, (clue.to_column,) == parent.key
                ranked.append(
                    (rank, TableLink(child.sent, (column,), parent.sent, (clue.to_column,)))
                )
    best = max((rank for rank, _ in ranked), default=None)
    found = [link for rank, link in ranked if rank == best]
    is_tie = len(found) > 1 and best is not None and best[0] == _Evidence.ROLE
    return found[0] if found and not is_tie else None


def _link_by_name_alone(
    child: TableProfile, column: str, profiles: Sequence[TableProfile]
) -> TableLink | None:
    """For a table with no rows yet, which a project may add."""
    name = child.columns[column]
    for parent in profiles if name.is_id else ():
        if parent is not child and len(parent.key) == 1 and mean_the_same(name.stem, parent.noun):
            return TableLink(child.sent, (column,), parent.sent, parent.key)
    return None


def _clues(
    child: TableProfile, column: str, parent: TableProfile, profiles: Sequence[TableProfile]
) -> Iterator[_Clue]:
    if parent is child and child.key == (column,):
        return
    names_own_rows = child.key == (column,) and child.is_named_after_table(column)
    # `follows_id` in `follows` is named as its key would be, and yet it repeats.
    is_own_key = child.key == (column,) and (
        child.is_unique(column) or not child.columns[column].stem
    )
    if parent is not child and not names_own_rows:
        yield from _clues_to_other_columns(child, column, parent)
        yield from _clues_to_second_keys(child, column, parent)
    if len(parent.key) != 1 or parent.key[0] not in parent.columns:
        return
    if not names_own_rows:
        yield from _clues_from_table_name(child, column, parent, profiles)
    if is_own_key and not _ranks_above(parent, child):
        return
    key, name, sample = parent.key[0], child.columns[column], child.sample(column)
    is_unique = parent.sent.values([key]).is_unique
    is_named_for_parent = parent.is_named_after_table(key)
    has_name_of_key = not names_own_rows and _repeats_name_of_key(name, parent.columns[key])
    if has_name_of_key and (is_unique or is_named_for_parent):
        yield _Clue(key, _Evidence.NAME_OF_KEY, _HALF, _size(parent) + is_named_for_parent)
    if not is_unique:
        return
    if not is_own_key and (fit := fit_of_role(child, column, parent)):
        yield _Clue(key, _Evidence.ROLE, _NEARLY_ALL, fit)
    may_go_by_values = not is_own_key and (parent.is_key_certain or not sample.is_numeric)
    if sample.are_random:
        yield _Clue(key, _Evidence.VALUES, _HALF, _size(parent))
    elif may_go_by_values and sample.is_telling_for(parent.sent.values([key]), name.is_marked):
        yield _Clue(key, _Evidence.VALUES, _NEARLY_ALL, _size(parent))


def _size(table: TableProfile) -> float:
    """Below 1, so that it only breaks ties."""
    return len(table.sent.table) / (len(table.sent.table) + 1)


def _ranks_above(parent: TableProfile, child: TableProfile) -> bool:
    """Two tables with the same ids are linked one way only."""

    is_parent_named, is_child_named = (
        table.is_named_after_table(table.key[0]) and bool(table.columns[table.key[0]].stem)
        for table in (parent, child)
    )
    return parent.comes_before(child) if is_parent_named == is_child_named else is_parent_named


def _repeats_name_of_key(name: ColumnName, key: ColumnName) -> bool:
    """`sku` and `parent_sku` repeat `sku`. Every table may have an `id` or a `row_id`."""
    if not key.stem or is_one_of(key.stem, (*_NO_KEYS, *vocabulary.KINDS)):
        return False
    return name.is_marked == key.is_marked and ends_with(name.stem, key.stem)


def _clues_from_table_name(
    child: TableProfile, column: str, parent: TableProfile, profiles: Sequence[TableProfile]
) -> Iterator[_Clue]:
    key, name = parent.key[0], child.columns[column]
    values = parent.sent.values([key])
    is_whole = mean_the_same(name.stem, parent.noun)
    strength = len(parent.noun) + is_whole
    if ends_with(name.stem, parent.noun):
        if name.is_id or (name.is_code and name.words[-1:] == parent.columns[key].words[-1:]):
            yield _Clue(key, _Evidence.NAME_OF_TABLE, _SOME if is_whole else _HALF, strength)
        elif values.is_unique and not (is_whole and parent is child):
            # `orders` may count them, and `rating` or `season_number` be a small number.
            sample = child.sample(column)
            is_plural = name.stem[-1].endswith("s") and not name.stem[-1].endswith(("ss", "us"))
            if not sample.is_numeric or (not is_plural and sample.reach_in(values) > _HALF):
                yield _Clue(key, _Evidence.NAME_OF_TABLE, _NEARLY_ALL, strength - 0.5)
    elif name.is_id and values.is_unique and _is_short_for_table(child, name, parent, profiles):
        yield _Clue(
            key, _Evidence.END_OF_TABLE_NAME, _NEARLY_ALL, ends_with(parent.noun[:-1], child.noun)
        )


def _is_short_for_table(
    child: TableProfile, name: ColumnName, parent: TableProfile, profiles: Sequence[TableProfile]
) -> bool:
    """`user_id` is short for `auth_user`, and `status_id` for `order_status` in orders alone."""
    if parent is child or not name.stem or not ends_with(parent.noun, name.stem):
        return False
    if parent.refers_to(name.stem):
        return False
    owner = parent.noun[: -len(name.stem)]
    return not any(mean_the_same(owner, each.noun) for each in profiles if each is not child)


def _clues_to_other_columns(
    child: TableProfile, column: str, parent: TableProfile
) -> Iterator[_Clue]:
    """`country_code` may refer to `countries.code`, and `country` to `countries.name`."""
    name = child.columns[column]
    is_bare = mean_the_same(name.words, parent.noun) and not child.sample(column).is_numeric
    if not is_bare and not any(
        ends_with(name.words[:end], parent.noun) for end in range(1, len(name.words))
    ):
        return
    for other, theirs in parent.columns.items():
        own_name = (
            theirs.words if ends_with(theirs.stem, parent.noun) else parent.noun + theirs.words
        )
        is_named = is_bare or ends_with(name.words, own_name)
        is_key_like = theirs.is_marked or not child.sample(column).is_numeric
        is_usual = is_bare or theirs.is_marked or theirs.words[-1:] in (("name",), ("email",))
        if (
            (other,) != parent.key
            and is_named
            and is_key_like
            and is_usual
            and parent.is_unique(other)
        ):
            yield _Clue(other, _Evidence.NAME_OF_TABLE, _NEARLY_ALL, len(parent.noun) + 1)


def _clues_to_second_keys(
    child: TableProfile, column: str, parent: TableProfile
) -> Iterator[_Clue]:
    """A table that counts its rows in `row_id` may still be the one that lists `subject_id`."""
    name = child.columns[column]
    for other, theirs in parent.columns.items() if name.is_marked else ():
        if (other,) == parent.key or not theirs.is_marked or not _repeats_name_of_key(name, theirs):
            continue
        if parent.is_unique(other) and (not child.is_unique(column) or parent.comes_before(child)):
            yield _Clue(other, _Evidence.NAME_OF_KEY, _NEARLY_ALL, _size(parent) - 1)
