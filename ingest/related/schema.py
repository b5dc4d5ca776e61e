"""The tables of an upload with their keys and links: given, else declared and inferred."""

from collections.abc import Sequence
from dataclasses import dataclass

from graphlabel.ingest.related.inference import vocabulary
from graphlabel.ingest.related.inference.composite_links import find_composite_links
from graphlabel.ingest.related.inference.implied_tables import find_loose_keys
from graphlabel.ingest.related.inference.names import is_one_of
from graphlabel.ingest.related.inference.profiles import TableProfile, profile_tables
from graphlabel.ingest.related.inference.single_links import find_link
from graphlabel.ingest.related.links import TableLink
from graphlabel.ingest.related.sent_tables import SentTable
from graphlabel.ingest.related.stated import Keys, declared_links, given_links, stated_key
from graphlabel.ingest.schemas.options import Link
from graphlabel.ingest.schemas.report import TableReport


@dataclass(frozen=True, eq=False)
class Schema:
    profiles: dict[str, TableProfile]
    """By the tables' names, and in their order."""
    keys: Keys
    links: list[TableLink]
    """In the order of their tables and columns."""

    @property
    def tables(self) -> list[SentTable]:
        return [profile.sent for profile in self.profiles.values()]

    def table_reports(self, target: SentTable | None = None) -> list[TableReport]:
        return [
            TableReport(
                name=sent.name,
                rows=len(sent.table),
                id_column=",".join(self.keys[sent.name]) or None,
                key_columns=list(self.keys[sent.name]),
                target=sent is target,
            )
            for sent in self.tables
        ]


def find_schema(tables: Sequence[SentTable], given: Sequence[Link] | None) -> Schema:
    profiles = profile_tables(tables)
    likely = {profile.sent.name: profile.key for profile in profiles}
    if given is None:
        links = declared_links(tables, likely)
        links += _inferred_links(profiles, links)
    else:
        links = given_links(given, tables, likely)
    links.sort(key=lambda link: (tables.index(link.source), _positions(link)))
    keys = {profile.sent.name: _settled_key(profile, links) for profile in profiles}
    return Schema({profile.sent.name: profile for profile in profiles}, keys, links)


def _positions(link: TableLink) -> list[int]:
    return [link.source.table.names.index(column) for column in link.columns]


def _inferred_links(profiles: list[TableProfile], declared: list[TableLink]) -> list[TableLink]:
    taken = {(link.source, column) for link in declared for column in link.columns}
    single = [
        link
        for child in profiles
        for column in child.columns
        if (child.sent, column) not in taken and (link := find_link(child, column, profiles))
    ]
    composite = {
        link.name: link
        for link in find_composite_links(profiles, [*declared, *single])
        if not all((link.source, column) in taken for column in link.columns)
    }
    # A part of a key is no link of its own: it leads on from the parent, or fits many rows.
    parts = {(link.source, column) for link in composite.values() for column in link.columns}
    single = [link for link in single if (link.source, link.columns[0]) not in parts]
    found = [*single, *composite.values()]
    return found + find_loose_keys(profiles, [*declared, *found])


def _settled_key(profile: TableProfile, links: list[TableLink]) -> tuple[str, ...]:
    sent = profile.sent
    referred = [link.to_columns for link in links if link.parent is sent]
    if profile.key in referred:
        return profile.key
    if profile.is_key_certain and _is_sound(profile) and not (referred and _only_counts(profile)):
        return profile.key
    if referred:
        return referred[0]
    linked = {column for link in links if link.source is sent for column in link.columns}
    is_join_table = len(linked) > 1 and linked == set(sent.table.cells)
    return tuple(sent.table.cells) if is_join_table and profile.are_unique(sent.table.names) else ()


def _is_sound(profile: TableProfile) -> bool:
    sent = profile.sent
    return profile.key == sent.primary_key or sent.values(profile.key).is_unique


def _only_counts(profile: TableProfile) -> bool:
    """`row_id` gives way to a column that other tables use, unless it was stated to be the key."""
    name = profile.columns.get(profile.key[0])
    return bool(name and is_one_of(name.stem, vocabulary.COUNTERS) and not stated_key(profile.sent))
