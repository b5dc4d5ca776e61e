"""Which tables, links and columns a model may learn from, and the warnings about the rest."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from graphlabel.core.data.labels import Labels
from graphlabel.core.data.related import Link
from graphlabel.core.errors import Notice
from graphlabel.ingest.messages import examples, quote
from graphlabel.ingest.related.building.leaks import find_leaks
from graphlabel.ingest.related.building.ordering import OrderedTables
from graphlabel.ingest.related.label_table import LabelTable
from graphlabel.ingest.related.links import TableLink
from graphlabel.ingest.related.schema import Schema
from graphlabel.ingest.related.sent_tables import SentTable
from graphlabel.ingest.roles.chosen_columns import columns_named_by
from graphlabel.ingest.roles.node_columns import ignored_columns
from graphlabel.ingest.schemas.report import ColumnRoles, column_report

_LEAK = "It gives the labels away, and unlabelled rows lack it."
_WELL_MATCHED = 0.5


@dataclass(frozen=True, eq=False)
class UsableTables:
    ordered: OrderedTables
    """With the sound links that lead to the target, and no others."""
    reached: set[str]
    """The tables at their ends, and the target."""
    roles: dict[str, ColumnRoles]
    """Of the columns that are not features, by table."""
    warnings: list[Notice]


def find_usable(
    schema: Schema,
    ordered: OrderedTables,
    target: SentTable,
    target_roles: ColumnRoles,
    labels: Labels,
    label_table: LabelTable | None,
) -> UsableTables:
    roles = {sent.name: _key_roles(sent, schema) for sent in schema.tables}
    roles[target.name] |= target_roles
    unlinked = schema.profiles.keys() - _reachable(target.name, ordered.links.values())
    # The labels may be a key themselves, of a table that lists the classes.
    sound = {link: rows for link, rows in ordered.links.items() if not _holds_labels(link, roles)}
    if label_table:
        source, column = label_table.link.source, label_table.column
        roles[label_table.holder.name][column] = column_report(column, "label")
        sound = {
            link: rows for link, rows in sound.items() if source not in (link.source, link.parent)
        }
    features = {sent.name: _unchosen_columns(sent, roles[sent.name]) for sent in schema.tables}
    leaks = find_leaks(replace(ordered, links=sound), target.name, labels, features)
    for leak in leaks:
        if not leak.link:
            roles[leak.table][leak.column] = column_report(leak.column, "ignored", _LEAK)
    leaking = {leak.link for leak in leaks}
    reached = _reachable(target.name, set(sound.values()) - leaking)
    used = {
        link: rows for link, rows in sound.items() if rows not in leaking and rows.source in reached
    }
    warnings = [leak.warning() for leak in leaks] + _link_warnings(used, unlinked, target)
    return UsableTables(replace(ordered, links=used), reached, roles, warnings)


def _key_roles(sent: SentTable, schema: Schema) -> ColumnRoles:
    """A part of a key that no link uses, such as a date, says something and stays a feature."""
    key = schema.keys[sent.name]
    linked = [link.columns for link in schema.links if link.source is sent]
    linked += [link.to_columns for link in schema.links if link.parent is sent]
    roles = {name: column_report(name, "key") for columns in linked for name in columns}
    roles |= {name: column_report(name, "id") for name in key if len(key) == 1}
    roles |= {
        name: column_report(name, "ignored", "Its type cannot be read.")
        for name in sent.table.unusable
    }
    return roles | ignored_columns(
        sent.table, columns_named_by("ignore_columns", sent.table, sent.context)
    )


def _holds_labels(link: TableLink, roles: dict[str, ColumnRoles]) -> bool:
    own = roles[link.source.name]
    return any(own[name].role in ("label", "split", "label_source") for name in link.columns)


def _unchosen_columns(sent: SentTable, roles: ColumnRoles) -> Collection[str]:
    """The features that the user did not ask for by name."""
    chosen = columns_named_by("feature_columns", sent.table, sent.context)
    return [name for name in sent.table.cells if name not in roles and name not in chosen]


def _reachable(start: str, links: Collection[Link]) -> set[str]:
    reached, pairs = {start}, [{link.source, link.target} for link in links]
    while more := {end for pair in pairs if reached & pair for end in pair} - reached:
        reached |= more
    return reached


def _link_warnings(
    links: Collection[TableLink], unlinked: Collection[str], target: SentTable
) -> list[Notice]:
    warnings = [
        Notice(
            code="unmatched_keys",
            detail=f"Only {link.matched:.0%} of the values of {quote(link.name)} are found in "
            f"{quote(link.to)}. If that is the wrong key, list the right ones in the option links.",
        )
        for link in links
        if link.matched < _WELL_MATCHED
    ]
    warnings += [
        Notice(
            code="keys_spelled_differently",
            detail=f"{quote(link.name)} is joined to {quote(link.to)} without regard to case or "
            f"leading zeros, so {quote(pair[0])} is {quote(pair[1])}. If those are different rows, "
            "correct the keys.",
        )
        for link in links
        if (pair := link.respelled())
    ]
    detail = (
        f"No link joins {examples(sorted(unlinked), 10)} to the table {quote(target.name)}, so "
        "they are not used. Add their keys to the option links, or name them in ignore_tables."
    )
    return warnings + [Notice(code="unlinked_tables", detail=detail)] * bool(unlinked)
