"""All that is known of a file once its content is in the draft."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import Findings
from graphlabel.ingest.schemas.report import ColumnReport, FileReport

_LONG_RUN = 20


@dataclass(frozen=True, eq=False)
class FileRecord:
    context: FileContext
    format: str
    findings: Findings

    def report(self) -> FileReport:
        return FileReport(
            file=self.context.file,
            part=self.context.part,
            format=self.format,
            rows=self.findings.rows,
            header=self.findings.header,
            columns=list(_shortened(self.findings.columns)),
            notes=list(self.findings.notes),
        )


def _shortened(columns: Iterable[ColumnReport]) -> Iterator[ColumnReport]:
    for _, group in groupby(columns, lambda column: (column.role, column.encoding, column.note)):
        run = list(group)
        if len(run) <= _LONG_RUN:
            yield from run
        else:
            dimensions = sum(column.dimensions or 0 for column in run) or None
            name = f"{run[0].name} … {run[-1].name}"
            yield run[0].model_copy(update={"name": name, "dimensions": dimensions})
