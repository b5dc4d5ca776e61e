"""The top of a file, kept so that a preview can show its columns with examples."""

from dataclasses import dataclass, replace
from typing import Self

import pyarrow as pa

from graphlabel.ingest.content.cells import value_as_text
from graphlabel.ingest.content.kinds import Graph
from graphlabel.ingest.content.tables import Cells, Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import Findings
from graphlabel.ingest.formats.format import ParsedFile
from graphlabel.ingest.roles.header import likely_header
from graphlabel.ingest.schemas.preview import ColumnPreview, FilePreview

_TOP_CELLS = 20_000
_FEWEST_ROWS, _MOST_ROWS = 4, 200
_EXAMPLES, _EXAMPLE_LENGTH = 3, 80


@dataclass(frozen=True, eq=False)
class Glance:
    context: FileContext
    format: str
    top: Table | None
    """A copy of the first rows of the table, or of a graph's nodes."""

    @classmethod
    def at(cls, file: ParsedFile, context: FileContext) -> Self:
        table = file.content.nodes if isinstance(file.content, Graph) else file.content
        if not isinstance(table, Table) or not table.cells:
            return cls(context, file.format, None)
        wanted = max(_FEWEST_ROWS, min(_MOST_ROWS, _TOP_CELLS // len(table.cells)))
        rows = pa.array(range(min(wanted, len(table))), pa.int32())
        cells = {name: column.take(rows) for name, column in table.cells.items()}
        return cls(context, file.format, replace(table, cells=cells, row_numbers=None))

    def preview(self, findings: Findings) -> FilePreview:
        """The `findings` lack the header and the roles if reading stopped before those."""
        cells, header = {}, findings.header
        if self.top is not None:
            options = self.context.options
            told = options if header is None else options.model_copy(update={"header": header})
            top = likely_header(self.top, replace(self.context, options=told))
            cells, header = dict(top.cells), top.header if self.top.header is None else None
        columns = [
            ColumnPreview(**dict(column), examples=_examples(cells.get(column.name)))
            for column in findings.columns
        ]
        return FilePreview(
            file=self.context.file,
            part=self.context.part,
            format=self.format,
            rows=findings.rows,
            header=header,
            sheets=list(findings.sheets),
            columns=columns or [ColumnPreview(name=n, examples=_examples(cells[n])) for n in cells],
            notes=list(findings.notes),
        )


def _examples(cells: Cells | None) -> list[str]:
    texts = map(value_as_text, [] if cells is None else cells.to_pylist())
    filled = list(dict.fromkeys(text for text in texts if text and not text.isspace()))
    return [
        text if len(text) <= _EXAMPLE_LENGTH else f"{text[:_EXAMPLE_LENGTH]}…"
        for text in filled[:_EXAMPLES]
    ]
