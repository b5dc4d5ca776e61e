"""What a user may say about their files."""

from typing import Annotated, Literal, Self

from charset_normalizer.utils import iana_name
from pydantic import BaseModel, ConfigDict, Field, StrictInt, StrictStr, field_validator

from graphlabel.core.data.edges import RepeatedEdges
from graphlabel.ingest.schemas.collections import Entries, Items

ColumnRef = Annotated[
    StrictStr | StrictInt,
    Field(description="A column's name, or its position from 0 (negative from the end)."),
]


LabelSeparator = Annotated[
    str | None,
    Field(min_length=1, max_length=10, description="What stands between a node's several tags."),
]
MultiLabel = Annotated[
    bool | None, Field(description="Whether a node has tags, which several rows may then list.")
]


class Link(BaseModel):
    """A key column and what it refers to. A link of the answer may be sent back as it is."""

    model_config = ConfigDict(
        extra="ignore", frozen=True, validate_by_name=True, serialize_by_alias=True
    )

    source: StrictStr | Items[StrictStr] = Field(
        alias="from", description="`table.column`, or `table.first,second` for several columns."
    )
    to: StrictStr | Items[StrictStr] | None = Field(
        description="The same for the key that it refers to. Null joins rows that share a value."
    )


class FileOptions(BaseModel):
    """How to read a file. What is left out is worked out from the file."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    id_column: ColumnRef | None = None
    label_column: ColumnRef | None = None
    source_column: ColumnRef | None = None
    target_column: ColumnRef | None = None
    weight_column: ColumnRef | None = None
    feature_columns: Items[ColumnRef] | None = Field(
        None, description="The only columns that become features."
    )
    text_columns: Items[ColumnRef] | None = Field(
        None, description="Columns to read as text, whatever they look like."
    )
    ignore_columns: Items[ColumnRef] | None = Field(None, description="Columns to leave out.")
    header: bool | None = Field(None, description="Whether the first row names the columns.")
    missing_labels: Items[str] = Field(
        ["", "NULL", "\\N"], description="The texts that mean a node has no label."
    )
    label_separator: LabelSeparator = None
    multi_label: MultiLabel = None
    repeated_edges: RepeatedEdges = Field(
        "sum", description="How the weights of an edge that is listed twice are merged."
    )
    directed: bool | None = Field(
        None, description="Whether an edge runs from its source to its target only."
    )
    delimiter: Literal[",", ";", "\t", "|", " "] | None = None
    decimal: Literal[".", ","] | None = Field(None, description="Settles what 1,234 means.")
    day_first: bool | None = Field(None, description="Settles what 01/02/2024 means.")
    encoding: str | None = Field(None, description="Of text, such as utf-8 or cp1252.")
    sheet: str | None = Field(None, description="The sheet to read from a workbook.")

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        return encoding and iana_name(encoding.lower())

    def references(self, option: str) -> list[ColumnRef]:
        """The columns that an option names."""
        value = getattr(self, option)
        return value if isinstance(value, list) else [] if value is None else [value]


class Options(FileOptions):
    """How to read an upload. An option applies to every file that has its column."""

    files: Entries[FileOptions] = Field({}, description="Options for one file, by its name.")
    target_table: str | None = Field(None, description="Among `tables`, the one to label.")
    links: Items[Link] | None = Field(
        None, description="Between `tables`, in place of the declared or inferred ones."
    )
    ignore_tables: Items[StrictStr] | None = Field(None, description="Tables to leave out.")

    def for_file(self, filename: str) -> Self:
        own = self.files.get(filename, FileOptions())
        return self.model_copy(update=own.model_dump(exclude_unset=True))


class BodyOptions(BaseModel):
    """The options that apply to a JSON body, whose ids and labels leave nothing to guess."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    directed: bool | None = Field(None, description="Overrules the body's own `directed`.")
    text_columns: Items[StrictStr] | None = Field(
        None, description="Attributes of nodes to read as text, whatever they look like."
    )
    ignore_columns: Items[StrictStr] | None = Field(None, description="Attributes to leave out.")
    label_separator: LabelSeparator = None
    multi_label: MultiLabel = None
    repeated_edges: RepeatedEdges = "sum"
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None


COLUMN_OPTIONS = tuple(name for name in FileOptions.model_fields if "_column" in name)
"""The options whose values name columns."""
