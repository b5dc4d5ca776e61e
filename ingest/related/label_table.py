"""Labels that a database keeps in a table of their own, as it usually does with tags."""

from dataclasses import dataclass, replace

import numpy as np

from graphlabel.core.data.related import NO_ROW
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

    def as_labels_part(self, schema: Schema, target: SentTable) -> tuple[ParsedFile, FileContext]:
        sent = self.link.source
        rows = np.flatnonzero(self.link.rows != NO_ROW)
        ids = key_text(target.table, schema.keys[target.name]).take(self.link.rows[rows])
        table = sent.table.take(rows)
        cells = {f"{target.name}.id": ids, self.column: table.cells[self.column]}
        given = sent.context.options.model_dump(include=_LABEL_OPTIONS, exclude_unset=True)
        options = FileOptions(id_column=0, label_column=1, **given)
        context = replace(sent.context, part="labels", options=options)
        return ParsedFile(sent.format, replace(table, cells=cells)), context


def find_label_table(schema: Schema, target: SentTable) -> LabelTable | None:
    """The one child of the target that has the `label_column`, if the target itself lacks it."""
    if columns_named_by("label_column", target.table, target.context):
        return None
    found = [
        LabelTable(link, column)
        for link in schema.links
        if link.parent is target
        for column in columns_named_by("label_column", link.source.table, link.source.context)
    ]
    return found[0] if len(found) == 1 else None
