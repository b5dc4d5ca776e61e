"""Labels that a database keeps in a table of their own, as it usually does with tags."""

import re
from dataclasses import dataclass, replace

import numpy as np

from graphlabel.core.data.related import NO_ROW
from graphlabel.ingest.content import column_names
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.formats.format import ParsedFile
from graphlabel.ingest.related.keys import key_text
from graphlabel.ingest.related.links import TableLink
from graphlabel.ingest.related.schema import Schema
from graphlabel.ingest.related.sent_tables import SentTable
from graphlabel.ingest.roles.chosen_columns import columns_named_by
from graphlabel.ingest.schemas.options import FileOptions

_LABEL_OPTIONS = {"missing_labels", "label_separator", "multi_label"}


@dataclass(frozen=True, eq=False)
class LabelTable:
    link: TableLink
    """From the table of labels to the target."""
    column: str
    lookup: TableLink | None = None
    """From the table of labels to one that lists their names, if `column` is in that."""

    @property
    def holder(self) -> SentTable:
        """The table that has `column`."""
        return (self.lookup and self.lookup.parent) or self.link.source

    def as_labels_part(self, schema: Schema, target: SentTable) -> tuple[ParsedFile, FileContext]:
        sent = self.holder
        own_rows = self.lookup.rows if self.lookup else np.arange(len(sent.table))
        rows = np.flatnonzero((self.link.rows != NO_ROW) & (own_rows != NO_ROW))
        ids = key_text(target.table, schema.keys[target.name]).take(self.link.rows[rows])
        table = sent.table.take(own_rows[rows])
        cells = {f"{target.name}.id": ids, self.column: table.cells[self.column]}
        given = sent.context.options.model_dump(include=_LABEL_OPTIONS, exclude_unset=True)
        options = FileOptions(id_column=0, label_column=1, **given)
        context = replace(sent.context, part="labels", options=options)
        return ParsedFile(sent.format, replace(table, cells=cells)), context


def find_label_table(schema: Schema, target: SentTable) -> LabelTable | None:
    """The one child of the target that has the labels, if the target itself lacks them."""
    if _label_columns(target):
        return None
    found = [
        LabelTable(link, column)
        for link in schema.links
        if link.parent is target
        if link.source.context.options.label_column is not None or _is_only_labels(link.source)
        for column in _label_columns(link.source)
    ] or _through_join_tables(schema, target)
    return found[0] if len(found) == 1 else None


def _through_join_tables(schema: Schema, target: SentTable) -> list[LabelTable]:
    """`ticket_tag` pairs the keys of `ticket` and `tag`, and the labels are `tag.name`."""
    if not target.context.options.multi_label:
        return []
    return [
        LabelTable(link, column, lookup)
        for link in schema.links
        if link.parent is target and link.source is not target
        for lookup in schema.links
        if lookup.source is link.source and lookup.parent and lookup.parent is not target
        for column in columns_named_by("label_column", lookup.parent.table, lookup.parent.context)
    ]


def table_labeled_by(schema: Schema, sent: SentTable) -> SentTable:
    """The table itself, unless it is a mere list of labels for some rows of another."""
    columns = _label_columns(sent)
    links = [
        link
        for link in schema.links
        if link.source is sent and link.parent not in (None, sent) and link.columns != (*columns,)
    ]
    if len(links) != 1 or len(columns) != 1 or not _is_only_labels(sent):
        return sent
    parent = links[0].parent
    assert parent is not None
    has_gaps = sent.table[columns[0]].is_list or sent.values(columns).filled < len(sent.table)
    is_for_all = len(links[0].values.distinct) >= len(parent.table)
    return sent if has_gaps or is_for_all or not find_label_table(schema, parent) else parent


def _label_columns(sent: SentTable) -> list[str]:
    if sent.context.options.label_column is None:
        return column_names.find(sent.table.cells, column_names.LABEL)[:1]
    return columns_named_by("label_column", sent.table, sent.context)


def _is_only_labels(sent: SentTable) -> bool:
    """By its name, or by having nothing but a key and a label."""
    return len(sent.table.cells) == 2 or bool(re.search("label|annotation", sent.name.casefold()))
