"""What `Client.preview` returns."""

from pydantic import Field

from graphlabel.client.answers.records import LabelCounts, Link, Record, Relation, Table, View
from graphlabel.client.answers.table_lines import table_lines
from graphlabel.client.terminal import printable
from graphlabel.core.errors import Notice, list_names


class ColumnPreview(Record):
    name: str
    examples: list[str]
    role: str | None
    encoding: str | None
    dimensions: int | None
    note: str | None


class FilePreview(Record):
    file: str
    table: str | None = None
    part: str | None
    problem: Notice | None
    format: str | None
    rows: int | None
    header: bool | None
    sheets: list[str]
    columns: list[ColumnPreview]
    notes: list[str]


class DatasetPreview(Record):
    nodes: int
    edges: int
    classes: list[str]
    multi_label: bool = False
    label_separator: str | None = None
    tag_counts: dict[str, int] | None = None
    labeled: LabelCounts
    views: list[View]
    relations: list[Relation]
    target_table: str | None = None
    tables: list[Table] = Field(default_factory=list)
    links: list[Link] = Field(default_factory=list)
    warnings: list[Notice]


class Preview(Record):
    files: list[FilePreview]
    dataset: DatasetPreview | None
    problem: Notice | None
    text_encoders: list[str]
    tables: list[Table] = Field(default_factory=list)
    links: list[Link] = Field(default_factory=list)
    target_candidates: list[str] = Field(default_factory=list)

    def __str__(self) -> str:
        lines = [*table_lines(self.tables, self.links), *map(_columns_by_role, self.files)]
        if found := self.dataset:
            kind = "tags" if found.multi_label else "classes"
            names = f": {list_names(found.classes)}" if found.classes else ""
            lines.append(
                f"That makes {found.nodes:,} nodes, with {found.labeled.train:,} train labels of "
                f"{len(found.classes):,} {kind}{names}."
            )
        return "\n".join(map(printable, lines))


def _columns_by_role(file: FilePreview) -> str:
    by_role: dict[str, list[str]] = {}
    for column in file.columns:
        if column.role:
            by_role.setdefault(column.encoding or column.role, []).append(column.name)
    roles = "; ".join(f"{role} {list_names(names)}" for role, names in by_role.items())
    return f"{file.table or file.file}: {roles or file.part or 'not read'}"
