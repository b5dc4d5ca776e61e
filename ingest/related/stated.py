"""The keys and links that the options or a database state, checked against the tables."""

import re
from collections.abc import Sequence

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.messages import examples, quote
from graphlabel.ingest.related.links import TableLink
from graphlabel.ingest.related.sent_tables import SentTable, find_table, unknown_table
from graphlabel.ingest.roles.chosen_columns import columns_named_by, resolve_columns
from graphlabel.ingest.schemas.options import Link

Keys = dict[str, tuple[str, ...]]
"""By table. A table whose rows have no id has the empty key."""


def stated_key(sent: SentTable) -> tuple[str, ...]:
    """An `id_column` for all files is another table's wherever it repeats."""
    wanted = sent.context.options.id_column
    chosen = tuple(columns_named_by("id_column", sent.table, sent.context))
    if not chosen and isinstance(wanted, str):
        chosen = find_columns(sent, wanted)
    is_own = sent.own_options.id_column is not None
    if chosen and (is_own or sent.values(chosen).is_unique):
        return chosen
    return sent.primary_key


def find_columns(sent: SentTable, names: str) -> tuple[str, ...]:
    """One column, or several with commas between them. Nothing unless the table has them all."""
    parts = [part.strip() for part in re.split("[,+]", names.strip("()"))]
    if names in sent.table.cells or len(parts) == 1:
        return _all_of(sent, [names])
    return _all_of(sent, parts)


def _all_of(sent: SentTable, names: Sequence[str]) -> tuple[str, ...]:
    found = resolve_columns(list(names), sent.table.names)
    return tuple(found[name] for name in names) if found.keys() >= set(names) else ()


def given_links(given: Sequence[Link], tables: Sequence[SentTable], keys: Keys) -> list[TableLink]:
    links = []
    for each in given:
        source, columns = _end(each.source, tables, {})
        parent, to_columns = (None, ()) if each.to is None else _end(each.to, tables, keys)
        links.append(_checked(TableLink(source, columns, parent, to_columns, declared=True)))
    by_name: dict[str, TableLink] = {}
    for link in links:
        if by_name.setdefault(link.name, link).to != link.to:
            raise InvalidInputError(
                "invalid_link", f"The option links leads {quote(link.name)} to two keys. Keep one."
            )
    return list(by_name.values())


def _end(
    written: str | list[str], tables: Sequence[SentTable], keys: Keys
) -> tuple[SentTable, tuple[str, ...]]:
    """A table's name alone stands for its key, if it is among `keys`."""
    if isinstance(written, list):
        ends = [_end(each, tables, keys) for each in written]
        if len({sent for sent, _ in ends}) != 1:
            detail = f"In the option links, [{examples(written)}] must be columns of one table."
            raise InvalidInputError("invalid_link", detail)
        return ends[0][0], tuple(name for _, names in ends for name in names)
    # The names of tables and of columns may both hold dots.
    splits = [
        (written[: dot.start()], written[dot.end() :]) for dot in re.finditer(r"\.", written[:1000])
    ]
    named = [(sent, rest) for name, rest in splits if (sent := find_table(name, tables))]
    for sent, rest in named:
        if columns := find_columns(sent, rest):
            return sent, columns
    if whole := find_table(written, tables):
        if keys.get(whole.name):
            return whole, keys[whole.name]
        detail = f"In the option links, {quote(written)} names no column. Write table.column."
        raise InvalidInputError("invalid_link", detail)
    if not named:
        raise unknown_table("links", written, [each.name for each in tables])
    raise _missing_column("The option links", written, named[-1][0], "")


def declared_links(tables: Sequence[SentTable], keys: Keys) -> list[TableLink]:
    """A key whose table was dropped or left out has no table behind it."""
    links: dict[str, TableLink] = {}
    advice = " Correct the database, or list its links in the option links."
    for sent in tables:
        ignored = set(columns_named_by("ignore_columns", sent.table, sent.context))
        for key in sent.foreign_keys:
            columns, parent = _all_of(sent, key.columns), find_table(key.table, tables)
            if not columns or ignored & set(columns):
                continue
            to_columns: tuple[str, ...] = ()
            if parent:
                usual = parent.primary_key or keys[parent.name]
                to_columns = _all_of(parent, key.to_columns or usual)
            if parent and not to_columns:
                who = f"The foreign key {quote(sent.describe(columns))}"
                raise _missing_column(who, parent.describe(key.to_columns), parent, advice)
            link = TableLink(sent, columns, parent, to_columns, declared=True, absent=key.table)
            links.setdefault(link.name, _checked(link))
    return list(links.values())


def _checked(link: TableLink) -> TableLink:
    if link.parent and len(link.columns) != len(link.to_columns):
        raise InvalidInputError(
            "invalid_link",
            f"The link from {quote(link.name)} to {quote(link.to)} needs as many columns at one "
            "end as at the other.",
        )
    if link.name == link.to:
        detail = f"The link from {quote(link.name)} leads to the same column. Remove it."
        raise InvalidInputError("invalid_link", detail)
    return link


def _missing_column(who: str, written: str, sent: SentTable, advice: str) -> InvalidInputError:
    return InvalidInputError(
        "unknown_column",
        f"{who} names the column {quote(written)}, and the table {quote(sent.name)} has only "
        f"{examples(sent.table.cells, 30)}.{advice}",
    )
