"""The columns that the user's options name."""

from collections import Counter
from collections.abc import Iterable

from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.tables import MAX_NAME, Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import Findings
from graphlabel.ingest.schemas.options import COLUMN_OPTIONS, ColumnRef


def columns_named_by(option: str, table: Table, context: FileContext) -> list[str]:
    return list(resolve_columns(context.options.references(option), table.names).values())


def search_for_options(options: Iterable[str], table: Table, context: FileContext) -> Findings:
    """Which of these options fit the table, so that one that fits no file can be refused."""
    given = {option: found for option in options if (found := context.options.references(option))}
    matched = frozenset(
        (option, reference)
        for option, references in given.items()
        for reference in resolve_columns(references, table.names)
    )
    # Until the header is settled, the names are only positions.
    is_named = bool(given) and table.header is not None
    return Findings(
        matched_options=matched, searched_columns=tuple(table.names if is_named else ())
    )


def is_named_in_options(cells: list[str], context: FileContext) -> bool:
    """Whether an option names one of these cells as its column."""
    wanted = (ref for option in COLUMN_OPTIONS for ref in context.options.references(option))
    words: list[ColumnRef] = [ref for ref in wanted if not str(ref).lstrip("-").isdigit()]
    return bool(resolve_columns(words, [cell[:MAX_NAME] for cell in cells]))


def resolve_columns(references: list[ColumnRef], columns: list[str]) -> dict[ColumnRef, str]:
    """A name matches as it is, else in any case, else without punctuation and type."""
    found: dict[ColumnRef, str] = {
        at: columns[at]
        for at in references
        if isinstance(at, int) and -len(columns) <= at < len(columns)
    }
    for fold in (str, str.casefold, column_names.plain):
        if wanted := [name for name in references if isinstance(name, str) and name not in found]:
            folded = [fold(name) for name in columns]
            times, by_fold = Counter(folded), dict(zip(folded, columns, strict=True))
            found |= {
                name: by_fold[key] for name in wanted if (key := fold(name)) and times[key] == 1
            }
    return found
