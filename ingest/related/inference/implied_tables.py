"""Keys with no table behind them, and which of them name the same things."""

from collections import Counter
from collections.abc import Sequence

from graphlabel.ingest.related.inference import vocabulary
from graphlabel.ingest.related.inference.names import (
    column_names_of,
    is_one_of,
    mean_the_same,
    root,
    table_nouns,
)
from graphlabel.ingest.related.inference.profiles import TableProfile
from graphlabel.ingest.related.links import TableLink

_ROLES = (*vocabulary.ENDS, *vocabulary.PERSON_ROLES, "parent")
# Not `following` or `guest`, which as often count people.
_PARTIES = ("user", "customer", "client", "author", "owner", "seller", "buyer", "reviewer")
_FEWEST_KEYS, _LOWEST_SERIAL = 10, 1_000


def find_loose_keys(
    profiles: Sequence[TableProfile], links: Sequence[TableLink]
) -> list[TableLink]:
    """The columns that are named as keys, are in none of the `links`, and do join some rows."""
    used = {(each.source, column) for each in links for column in each.columns}
    used |= {(each.parent, column) for each in links if each.parent for column in each.to_columns}
    found = [
        TableLink(table.sent, _with_type_column(table, column))
        for table in profiles
        for column in table.columns
        if (table.sent, column) not in used and _is_named_as_key(table, column)
        if not (column in table.key and table.is_named_after_table(column))
        if table.sample(column).could_be_keys
    ]
    sharers = Counter(subject_of(each) for each in [*links, *found] if not each.parent)
    return [each for each in found if sharers[subject_of(each)] > 1 or not each.values.is_unique]


def _is_named_as_key(table: TableProfile, column: str) -> bool:
    """`user` and `invoice_no` are too, if they would otherwise be read as amounts."""
    name = table.columns[column]
    if name.is_id or not name.stem:
        return bool(name.stem)
    is_someone = len(name.words) == 1 and name.words[0] in _PARTIES
    if not (is_someone or name.is_code) or (column,) == table.key:
        return False
    numbers = table.sample(column).values.numbers
    if numbers is None or len(numbers) < _FEWEST_KEYS:
        return False
    # `line_no` and `episode_number` are positions, which start low.
    return is_someone or bool(numbers.min() >= _LOWEST_SERIAL)


def _with_type_column(table: TableProfile, column: str) -> tuple[str, ...]:
    """`item_id` 1 is a post in one row and a photo in the next, if `item_type` says so."""
    wanted = (*table.columns[column].stem, "type")
    for other, name in table.columns.items():
        if not name.is_id and mean_the_same(name.words, wanted):
            alone, together = (table.sent.values(each) for each in ([column], [other, column]))
            if together.filled == alone.filled and len(together.distinct) > len(alone.distinct):
                return other, column
    return (column,)


def subject_of(link: TableLink) -> str:
    """The same for keys that name the same things, as `user_id` and `to_user_id` do."""
    if link.absent:
        return root("".join(table_nouns([link.absent])[link.absent]))
    stems = [name.stem for name in column_names_of(link.columns).values()]
    stem = stems[-1][1:] if len(stems[-1]) > 1 and stems[-1][0] in _ROLES else stems[-1]
    if not stem or is_one_of(stem, (*vocabulary.KINDS, *vocabulary.COUNTERS)):
        return link.name
    return ",".join(root("".join(words)) for words in [*stems[:-1], stem])
