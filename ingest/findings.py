"""What a step found out about a file, beside the value that it was asked for."""

from collections.abc import Iterable
from dataclasses import dataclass

from graphlabel.core.errors import Notice
from graphlabel.ingest.schemas.options import ColumnRef
from graphlabel.ingest.schemas.report import ColumnReport, ColumnRoles, column_report


@dataclass(frozen=True)
class Findings:
    """Steps return these, and their callers add them up with `+` in the order of the work."""

    warnings: tuple[Notice, ...] = ()
    notes: tuple[str, ...] = ()
    columns: tuple[ColumnReport, ...] = ()
    rows: int | None = None
    header: bool | None = None
    """Whether the first row named the columns, in a format that leaves this open."""
    sheets: tuple[str, ...] = ()
    """A workbook's sheets, of which one was read."""
    matched_options: frozenset[tuple[str, ColumnRef]] = frozenset()
    """The column options that found their column in this file."""
    searched_columns: tuple[str, ...] = ()
    """The columns that those options were looked for among."""

    def __add__(self, later: "Findings") -> "Findings":
        return Findings(
            warnings=self.warnings + later.warnings,
            notes=self.notes + later.notes,
            columns=self.columns + later.columns,
            rows=self.rows if later.rows is None else later.rows,
            header=self.header if later.header is None else later.header,
            sheets=later.sheets or self.sheets,
            matched_options=self.matched_options | later.matched_options,
            searched_columns=_joined(self.searched_columns, later.searched_columns),
        )


NO_FINDINGS = Findings()


def note(text: str) -> Findings:
    """A line for the file's report. What the user should check is a `FileContext.warning`."""
    return Findings(notes=(text,))


def _joined(names: tuple[str, ...], more: tuple[str, ...]) -> tuple[str, ...]:
    """Without repeats, as a wide table may be searched once for each file beside it."""
    return tuple(dict.fromkeys(names + more)) if more else names


def all_warnings(findings: Iterable[Findings]) -> Findings:
    """In one pass, as a wide table may have a warning for each of thousands of columns."""
    return Findings(warnings=tuple(warning for each in findings for warning in each.warnings))


def roles_of_columns(names: Iterable[str], roles: ColumnRoles, otherwise: str) -> Findings:
    """The role of each column. `otherwise` says why those without one were ignored."""
    reports = (roles.get(name) or column_report(name, "ignored", otherwise) for name in names)
    return Findings(columns=tuple(reports))
