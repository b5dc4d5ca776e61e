"""What `Client.preview` returns."""

from graphlabel.client.answers.records import LabelCounts, Record, Relation, View
from graphlabel.core.errors import Notice


class ColumnPreview(Record):
    name: str
    examples: list[str]
    role: str | None
    encoding: str | None
    dimensions: int | None
    note: str | None


class FilePreview(Record):
    file: str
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
    labeled: LabelCounts
    views: list[View]
    relations: list[Relation]
    warnings: list[Notice]


class Preview(Record):
    files: list[FilePreview]
    dataset: DatasetPreview | None
    problem: Notice | None
    text_encoders: list[str]
