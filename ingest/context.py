"""What every step is told about the file that it works on."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from graphlabel.core.errors import Notice
from graphlabel.ingest.findings import Findings
from graphlabel.ingest.schemas.limits import Limits
from graphlabel.ingest.schemas.options import FileOptions
from graphlabel.ingest.schemas.report import Part


@dataclass(frozen=True, eq=False)
class FileContext:
    """Compared by identity, because two files of an upload may have the same name."""

    file: str
    """The file's name, as messages give it."""
    part: Part
    options: FileOptions
    limits: Limits
    has_labels_file: bool = False
    """Whether another part holds the labels."""
    label_names: frozenset[str] = frozenset()
    """The label columns that the options name, in any file."""

    @property
    def stem(self) -> str:
        """The file's name less its extensions, which names its view or relation."""
        path = PurePosixPath(self.file.replace("\\", "/"))
        bare = PurePosixPath(path.stem) if path.suffix.lower() in (".gz", ".zip") else path
        return bare.stem or self.part

    def warning(self, code: str, detail: str) -> Findings:
        return Findings(warnings=(Notice(code=code, detail=f"{self.file}: {detail}"),))


def printable_name(name: str) -> str:
    """A file's or a table's name, fit for a message."""
    return "".join(char if char.isprintable() else "_" for char in name)
