"""What a user may say about their files, and how large those may be."""

from typing import Annotated, Literal, Self

from charset_normalizer.utils import iana_name
from pydantic import BaseModel, ConfigDict, Field, StrictInt, StrictStr, field_validator

from graphlabel.core.data.edges import RepeatedEdges
from graphlabel.core.errors import InvalidInputError

_HARMLESS_BYTES = 32 << 20

ColumnRef = Annotated[
    StrictStr | StrictInt,
    Field(description="A column's name, or its position from 0 (negative from the end)."),
]


class FileOptions(BaseModel):
    """How to read a file. What is left out is worked out from the file."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    id_column: ColumnRef | None = None
    label_column: ColumnRef | None = None
    source_column: ColumnRef | None = None
    target_column: ColumnRef | None = None
    weight_column: ColumnRef | None = None
    feature_columns: list[ColumnRef] | None = Field(
        None, description="The only columns that become features."
    )
    ignore_columns: list[ColumnRef] | None = Field(None, description="Columns to leave out.")
    header: bool | None = Field(None, description="Whether the first row names the columns.")
    missing_labels: list[str] = Field(
        ["", "NULL", "\\N"], description="The texts that mean a node has no label."
    )
    repeated_edges: RepeatedEdges = Field(
        "sum", description="How the weights of an edge that is listed twice are merged."
    )
    delimiter: Literal[",", ";", "\t", "|", " "] | None = None
    decimal: Literal[".", ","] | None = Field(None, description="Settles what 1,234 means.")
    day_first: bool | None = Field(None, description="Settles what 01/02/2024 means.")
    encoding: str | None = Field(None, description="For text not in Unicode or Windows-1252.")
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

    files: dict[str, FileOptions] = Field({}, description="Options for one file, by its name.")

    def for_file(self, filename: str) -> Self:
        own = self.files.get(filename, FileOptions())
        return self.model_copy(update=own.model_dump(exclude_unset=True))


class LimitExceededError(InvalidInputError):
    """The input is past one of the `Limits`."""


class Limits(BaseModel):
    """The most that one upload may hold."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    max_bytes: int = Field(4 << 30, description="Bytes in a file, after decompression.")
    max_document_bytes: int = Field(
        512 << 20, description="The same for JSON, XML, GML and xlsx, which take more memory."
    )
    max_document_cells: int = Field(25_000_000, description="Rows times columns in those.")
    max_compression: int = Field(500, description="How many times a large file may expand.")
    max_nodes: int = 10_000_000
    max_edges: int = Field(100_000_000, description="Rows of edges in a relation.")
    max_columns: int = Field(30_000, description="Columns in a table.")
    max_text_columns: int = Field(1_000, description="Those of them that are not plain numbers.")
    max_dimensions: int = Field(5_000_000, description="Features in a view.")
    max_values: int = Field(1_000_000_000, description="Stored values in a table or a matrix.")
    max_classes: int = 10_000
    max_nesting: int = Field(64, description="Levels of nesting in JSON, XML and GML.")
    max_files: int = Field(100, description="Files in an upload; also views, and relations.")
    max_id_bytes: int = Field(1_000, description="Bytes in a node id or a label.")

    def check(self, limit: str, found: int, where: str) -> None:
        """Refuse when `found` is past `max_<limit>`."""
        allowed = getattr(self, f"max_{limit}")
        if found > allowed:
            raise LimitExceededError(
                "limit_exceeded",
                f"{where} is past the limit max_{limit}: it has at least {found:,} where "
                f"{allowed:,} are allowed. Send less, or have the limit raised.",
            )

    def check_expansion(self, packed: int, unpacked: int, file: str) -> None:
        self.check("bytes", unpacked, f"{file}, once decompressed,")
        if unpacked > _HARMLESS_BYTES:
            self.check("compression", unpacked // max(packed, 1), f"The expansion of {file}")
