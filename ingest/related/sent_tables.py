"""The files of the part `tables`, as named tables whose headers are settled."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

import pyarrow as pa

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content.numerals import is_number
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext, printable_name
from graphlabel.ingest.findings import Findings
from graphlabel.ingest.formats.format import ForeignKey, ParsedTable
from graphlabel.ingest.formats.parsing import parse_tables
from graphlabel.ingest.messages import examples, quote
from graphlabel.ingest.related.keys import KeyValues
from graphlabel.ingest.roles.header import settle_header
from graphlabel.ingest.roles.other_ids import OtherIds
from graphlabel.ingest.schemas.limits import Limits
from graphlabel.ingest.schemas.options import COLUMN_OPTIONS, FileOptions, Options
from graphlabel.ingest.schemas.upload import Upload


@dataclass(frozen=True, eq=False)
class SentTable:
    name: str
    table: Table
    context: FileContext
    """Its `file` names the table too, where a file has several."""
    upload: Upload
    format: str
    findings: Findings
    own_options: FileOptions
    """Those that were given for this table or its file, and not for the whole upload."""
    primary_key: tuple[str, ...] = ()
    """As the file declares it, and so are the foreign keys."""
    foreign_keys: tuple[ForeignKey, ...] = ()
    _values: dict[tuple[str, ...], KeyValues] = field(default_factory=dict, init=False)

    def values(self, columns: Sequence[str]) -> KeyValues:
        """These columns read as a key. Each is read once, however many links are tried."""
        names = tuple(columns)
        if names not in self._values:
            self._values[names] = KeyValues.of([self.table.cells[name] for name in names])
        return self._values[names]

    @property
    def place(self) -> dict[str, object]:
        """The fields of a report that say where the table came from."""
        return {"file": printable_name(self.upload.filename), "part": "tables", "table": self.name}

    def qualified(self, findings: Findings) -> Findings:
        """An option that fits one of its columns fits as `table.column` too."""
        matched = findings.matched_options
        longer = {(option, f"{self.name}.{column}") for option, column in matched}
        return replace(findings, matched_options=matched | longer)

    def describe(self, columns: Sequence[str]) -> str:
        """As the option `links` and the answer write a key."""
        return f"{self.name}.{','.join(columns)}"


def read_tables(
    uploads: Sequence[Upload], options: Options, limits: Limits, has_labels_file: bool = False
) -> list[SentTable]:
    """In the order of their names, and without those that the option `ignore_tables` names."""
    ignored = {name.casefold() for name in options.ignore_tables or ()}
    seen: list[str] = []

    def is_wanted(name: str) -> bool:
        seen.append(name)
        return name.casefold() not in ignored

    tables: dict[str, SentTable] = {}
    for upload in uploads:
        context = replace(_context(upload, options, limits), has_labels_file=has_labels_file)
        if not is_wanted(upload.filename) or (
            _is_one_table(upload) and not is_wanted(context.stem)
        ):
            continue
        parsed = parse_tables(upload.file, context, is_wanted)
        for sent in _named(parsed, upload, options, context):
            if not is_wanted(sent.name):
                continue
            if earlier := tables.get(sent.name.casefold()):
                raise InvalidInputError(
                    "repeated_name",
                    f"{earlier.context.file} and {sent.context.file} would both be the table "
                    f"{quote(sent.name)}. Rename one of them.",
                )
            tables[sent.name.casefold()] = sent
            limits.check("files", len(tables), "The number of tables")
    known = {name.casefold() for name in seen}
    for name in options.ignore_tables or ():
        if name.casefold() not in known:
            raise unknown_table("ignore_tables", name, [each.name for each in tables.values()])
    return [tables[name] for name in sorted(tables)]


def find_table(name: str, tables: Collection[SentTable]) -> SentTable | None:
    """By its name in any case, or by that of its file."""
    found = [each for each in tables if each.name.casefold() == name.casefold()]
    found = found or [each for each in tables if each.upload.filename == name]
    return found[0] if len(found) == 1 else None


def unknown_table(option: str, name: str, known: Sequence[str]) -> InvalidInputError:
    return InvalidInputError(
        "unknown_table",
        f"The option {option} names the table {quote(name)}, and the tables are "
        f"{examples(known, 30) or 'none'}.",
    )


def _is_one_table(upload: Upload) -> bool:
    """Such a file need not even be readable to be left out."""
    return upload.filename.lower().removesuffix(".gz").endswith((".csv", ".tsv", ".parquet"))


def _context(upload: Upload, options: Options, limits: Limits) -> FileContext:
    # A table's rows are read as a file of nodes is.
    context = FileContext(printable_name(upload.filename) or "table", "nodes", options, limits)
    own = _own_options(options, upload.filename, context.stem)
    return replace(context, options=options.model_copy(update=own.model_dump(exclude_unset=True)))


def _own_options(options: Options, *names: str) -> FileOptions:
    """Of those under several names, the later win."""
    given = [own for name in names for key, own in options.files.items() if key == name]
    merged = {k: v for own in given for k, v in own.model_dump(exclude_unset=True).items()}
    return FileOptions(**merged)


def _unqualified(options: Options, table: str) -> Options:
    """With this table's `table.column` as `column`."""

    def bare(value: object) -> object:
        if isinstance(value, list):
            return list(map(bare, value))
        return value.removeprefix(f"{table}.") if isinstance(value, str) else value

    given = options.model_fields_set.intersection(COLUMN_OPTIONS)
    return options.model_copy(update={name: bare(getattr(options, name)) for name in given})


def _named(
    parsed: list[ParsedTable], upload: Upload, options: Options, of_file: FileContext
) -> Iterator[SentTable]:
    for each in parsed:
        name = printable_name(each.name or of_file.stem)
        of_file.limits.check("id_bytes", len(name.encode()), "The name of a table")
        own = _own_options(options, upload.filename, name)
        context = replace(
            of_file,
            file=f"{of_file.file}, table {quote(name)}" if each.name else of_file.file,
            options=_unqualified(options, name).model_copy(
                update=own.model_dump(exclude_unset=True)
            ),
        )
        table = replace(each.table, file=context.file, decimal=own.decimal or each.table.decimal)
        table, findings = _with_header(table, context)
        findings = each.findings + findings + Findings(rows=len(table))
        keys = each.primary_key, each.foreign_keys
        yield SentTable(name, table, context, upload, each.format, findings, own, *keys)


def _with_header(table: Table, context: FileContext) -> tuple[Table, Findings]:
    """Links go by the names of columns, so a first row without numbers is taken to name them."""
    if table.header is not None:
        return table, Findings()
    if not len(table):
        raise InvalidInputError("empty_file", f"{context.file} has no rows. Export it again.")
    first = pa.array([str(cells[0]) for cells in table.cells.values()])
    if context.options.header is None and not is_number(first).any():
        context = replace(context, options=context.options.model_copy(update={"header": True}))
    table, findings = settle_header(table, context, OtherIds())
    return table, findings + Findings(header=table.header)
