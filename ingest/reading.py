"""The reading of one file: its options, the files beside it, and what there is to report."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from pathlib import PurePosixPath

import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.arrays import Bools
from graphlabel.core.errors import Notice
from graphlabel.ingest.content import column_names as names
from graphlabel.ingest.content.cells import as_text, is_among
from graphlabel.ingest.content.tables import MAX_NAME, Cells, Table
from graphlabel.ingest.schemas.options import ColumnRef, FileOptions, Limits
from graphlabel.ingest.schemas.report import ColumnReport, FileReport, Part, Role

COLUMN_OPTIONS = tuple(name for name in FileOptions.model_fields if "_column" in name)
_LONG_RUN = 20


class OtherIds:
    """The ids that the other files of an upload name. They settle what one file leaves open."""

    def __init__(self, columns: Callable[[], Iterable[Cells]] = tuple) -> None:
        self._columns = columns

    @cached_property
    def distinct(self) -> pa.Array:
        columns = [pc.unique(as_text(cells)) for cells in self._columns()]
        return pc.unique(pa.chunked_array(columns, pa.string()))

    def has(self, cells: Cells) -> Bools:
        return is_among(as_text(cells), self.distinct)


@dataclass(eq=False)
class Reading:
    file: str
    part: Part
    options: FileOptions
    limits: Limits
    has_labels_file: bool = False
    """Whether another part holds the labels."""
    label_names: frozenset[str] = frozenset()
    """The label columns that the options name, in any file."""
    format: str = "json"
    others: OtherIds = field(default_factory=OtherIds)
    rows: int | None = None
    header: bool | None = None
    warnings: list[Notice] = field(default_factory=list)
    matched: set[tuple[str, ColumnRef]] = field(default_factory=set)
    """The column options that found their column here."""
    seen: list[str] = field(default_factory=list)
    """The columns that they were looked for among."""
    _notes: list[str] = field(default_factory=list)
    _columns: list[ColumnReport] = field(default_factory=list)

    @property
    def stem(self) -> str:
        """The file's name less its extensions, which names its view or relation."""
        path = PurePosixPath(self.file.replace("\\", "/"))
        bare = PurePosixPath(path.stem) if path.suffix.lower() in (".gz", ".zip") else path
        return bare.stem or self.part

    def note(self, text: str) -> None:
        self._notes.append(text)

    def warn(self, code: str, detail: str) -> None:
        self.warnings.append(Notice(code=code, detail=f"{self.file}: {detail}"))

    def names_a_column(self, cells: list[str]) -> bool:
        wanted = (ref for option in COLUMN_OPTIONS for ref in self.options.references(option))
        words: list[ColumnRef] = [ref for ref in wanted if not str(ref).lstrip("-").isdigit()]
        return bool(_resolve(words, [cell[:MAX_NAME] for cell in cells]))

    def chosen(self, option: str, table: Table) -> list[str]:
        """The columns of `table` that an option picks."""
        references = self.options.references(option)
        found = _resolve(references, table.names)
        self.matched |= {(option, reference) for reference in found}
        self.seen += table.names if references else []
        return list(found.values())

    def describe(self, table: Table, roles: dict[str, ColumnReport], otherwise: str) -> None:
        """Record the role of each column. `otherwise` says why the rest were ignored."""
        self._columns += [
            roles.get(name) or column_report(name, "ignored", otherwise) for name in table.cells
        ]

    def report(self) -> FileReport:
        return FileReport(
            file=self.file,
            part=self.part,
            format=self.format,
            rows=self.rows,
            header=self.header,
            columns=list(_shortened(self._columns)),
            notes=self._notes,
        )


def column_report(name: str, role: Role, note: str | None = None) -> ColumnReport:
    return ColumnReport(name=name, role=role, note=note)


def _resolve(references: list[ColumnRef], columns: list[str]) -> dict[ColumnRef, str]:
    """A name matches as it is, else in any case, else without punctuation and type."""
    found: dict[ColumnRef, str] = {
        at: columns[at]
        for at in references
        if isinstance(at, int) and -len(columns) <= at < len(columns)
    }
    for fold in (str, str.casefold, names.plain):
        if wanted := [name for name in references if isinstance(name, str) and name not in found]:
            folded = [fold(name) for name in columns]
            times, by_fold = Counter(folded), dict(zip(folded, columns, strict=True))
            found |= {
                name: by_fold[key] for name in wanted if (key := fold(name)) and times[key] == 1
            }
    return found


def _shortened(columns: list[ColumnReport]) -> Iterator[ColumnReport]:
    for _, group in groupby(columns, lambda column: (column.role, column.encoding, column.note)):
        run = list(group)
        if len(run) <= _LONG_RUN:
            yield from run
        else:
            dimensions = sum(column.dimensions or 0 for column in run) or None
            name = f"{run[0].name} … {run[-1].name}"
            yield run[0].model_copy(update={"name": name, "dimensions": dimensions})
