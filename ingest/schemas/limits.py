"""How large an upload may be."""

from pydantic import BaseModel, ConfigDict, Field

from graphlabel.core.errors import InvalidInputError

_HARMLESS_BYTES = 32 << 20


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
    max_new_nodes: int = Field(100_000, description="Nodes in one request to predict.")
    max_new_values: int = Field(
        500_000_000, description="Those nodes times the model's classes and filled-in columns."
    )
    max_sent_labels: int = Field(50_000, description="Labels in one request to a project.")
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
