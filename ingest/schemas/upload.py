"""What goes in, and what comes out."""

from dataclasses import dataclass, field
from typing import IO, Any, Final, Literal

import pyarrow as pa

from graphlabel.core.data.dataset import Dataset
from graphlabel.core.data.labels import Labels
from graphlabel.core.data.new_nodes import NewNodes
from graphlabel.core.errors import Notice
from graphlabel.ingest.schemas.preview import FilePreview
from graphlabel.ingest.schemas.report import FileReport, LinkReport, Part, TableReport

ANY_PART: Final = "files"
"""The part that takes a file of any kind, whose content then decides what it is."""
SentPart = Part | Literal["files"]


@dataclass(frozen=True)
class Upload:
    part: SentPart
    filename: str
    file: IO[bytes]
    """Open and seekable. The caller closes it."""


@dataclass(frozen=True, eq=False)
class Ingested:
    dataset: Dataset
    report: list[FileReport]
    warnings: list[Notice]
    encoding: dict[str, Any]
    """How raw columns became features: versioned JSON, to hand back to `read_new_nodes`."""
    attributes: pa.Table | None
    """Raw node columns as text, a row a node, for people to read. It never holds the labels."""
    tables: list[TableReport] = field(default_factory=list)
    links: list[LinkReport] = field(default_factory=list)
    lookups: dict[str, pa.Table] = field(default_factory=dict)
    """What joins later rows to those of related tables, and names them: see `related.lookups`."""


@dataclass(frozen=True, eq=False)
class Previewed:
    files: list[FilePreview]
    """In the order of the upload. A file of several tables has an entry for each."""
    ingested: Ingested | None = None
    """What the files without a problem make."""
    problem: Notice | None = None
    """Why those files make nothing, though each can be read alone."""
    tables: list[TableReport] = field(default_factory=list)
    """These and their links are given even while it is unclear which table to label."""
    links: list[LinkReport] = field(default_factory=list)
    target_candidates: list[str] = field(default_factory=list)
    """The tables to choose from, if the target is unclear."""


@dataclass(frozen=True, eq=False)
class Relabeled:
    labels: Labels
    report: list[FileReport]
    warnings: list[Notice]


@dataclass(frozen=True, eq=False)
class IngestedNodes(NewNodes):
    warnings: list[Notice]
