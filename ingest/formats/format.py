"""What a format's module provides, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Generic, Self, TypeVar, get_args

from graphlabel.ingest.content.kinds import Content
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings
from graphlabel.ingest.schemas.report import Part


@dataclass(frozen=True, eq=False)
class ParsedFile:
    format: str
    """The format's name in the report."""
    content: Content
    findings: Findings = NO_FINDINGS

    def with_findings(self, later: Findings) -> Self:
        return replace(self, findings=self.findings + later)


@dataclass(frozen=True)
class ForeignKey:
    columns: tuple[str, ...]
    table: str
    to_columns: tuple[str, ...]
    """Empty for that table's primary key."""


@dataclass(frozen=True, eq=False)
class ParsedTable:
    """One of a file's tables, with the keys that the file declares for it."""

    name: str | None
    """None if the file's own name is all that it has."""
    format: str
    table: Table
    findings: Findings = NO_FINDINGS
    primary_key: tuple[str, ...] = ()
    foreign_keys: tuple[ForeignKey, ...] = ()


TableFilter = Callable[[str], bool]
"""Whether the table of this name is to be read."""

Clue = TypeVar("Clue")
Data = TypeVar("Data")


@dataclass(frozen=True)
class Format(Generic[Clue, Data]):
    """A line of the registry. Its list there says what the clue is, and what is read."""

    recognises: Callable[[Clue], bool]
    read: Callable[[Data, FileContext], ParsedFile]
    extensions: tuple[str, ...] = ()
    """A file with such a name is read unrecognised, so that its error is about its own format."""
    parts: tuple[Part, ...] = get_args(Part)
    """The parts of an upload that may come in this format."""
    is_document: bool = False
    """Whether it is read into Python objects, and so falls under `max_document_bytes`."""

    def fits(self, clue: Clue, context: FileContext) -> bool:
        extension = context.file.lower().removesuffix(".gz").rpartition(".")[2]
        return context.part in self.parts and (
            extension in self.extensions or self.recognises(clue)
        )
