"""Keys of several columns, which show themselves by the same names in two tables."""

from collections.abc import Iterator, Sequence

from graphlabel.ingest.related.inference.names import mean_the_same
from graphlabel.ingest.related.inference.profiles import TableProfile
from graphlabel.ingest.related.links import TableLink

_MOST_COLUMNS = 4


def find_composite_links(
    profiles: Sequence[TableProfile], single: Sequence[TableLink]
) -> Iterator[TableLink]:
    """`single` are the links of one column, which tell a join table from a table of things."""
    for parent in profiles:
        linked = {each.columns[0] for each in single if each.source is parent.sent and each.parent}
        for child in profiles:
            for key in [] if child is parent else _possible_keys(parent):
                columns = tuple(filter(None, (_same_column(parent, each, child) for each in key)))
                if len(set(columns)) < len(key) or not parent.are_unique(key):
                    continue
                link = TableLink(child.sent, columns, parent.sent, key)
                if _is_likely(link, child, parent, is_join_table=linked >= set(key)):
                    yield link
                break


def _possible_keys(table: TableProfile) -> list[tuple[str, ...]]:
    """The stated one, or else the leading columns of a table that has no unique key."""
    if len(table.key) > 1:
        return [table.key] if table.columns.keys() >= set(table.key) else []
    if table.key and table.sent.values(table.key).is_unique:
        return []
    leading = [
        name for name in list(table.columns)[:_MOST_COLUMNS] if table.sample(name).could_be_keys
    ]
    return [tuple(leading[:size]) for size in range(2, len(leading) + 1)]


def _same_column(parent: TableProfile, column: str, child: TableProfile) -> str | None:
    """`line_no` in `order_lines` is `line_no` or `order_line_no` elsewhere, and `id` `order_id`."""
    name = parent.columns[column]
    spellings = [parent.noun + name.words, parent.noun[:-1] + name.words]
    spellings = [*spellings, name.words] if name.stem else spellings[:1]
    found = (
        other
        for words in spellings
        for other, theirs in child.columns.items()
        if mean_the_same(theirs.words, words)
    )
    return next(found, None)


def _is_likely(
    link: TableLink, child: TableProfile, parent: TableProfile, is_join_table: bool
) -> bool:
    if not link.values.filled:
        return False
    if child.are_unique(link.columns):
        # Two tables with one row for each pair, such as likes and views, are only siblings.
        return not is_join_table and parent.comes_before(child) and link.matched >= 0.9
    return link.matched >= (0.99 if is_join_table else 0.5)
