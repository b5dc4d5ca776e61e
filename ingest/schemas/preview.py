"""What an upload would become, file by file, even if some of its files are at fault."""

from pydantic import BaseModel, Field

from graphlabel.core.errors import Notice
from graphlabel.ingest.schemas.report import Part, Role


class ColumnPreview(BaseModel):
    name: str = Field(description="The column's name, or its position if there is no header.")
    examples: list[str] = Field(description="A few of its first values, shortened.")
    role: Role | None = Field(None, description="Null if reading did not get that far.")
    encoding: str | None = None
    dimensions: int | None = None
    note: str | None = None


class FilePreview(BaseModel):
    file: str
    part: Part | None = Field(None, description="As sent or as found. Null if neither.")
    problem: Notice | None = Field(None, description="Why it was left out of the dataset.")
    format: str | None = None
    table: str | None = Field(None, description="For `tables`, which has an entry for each table.")
    rows: int | None = None
    header: bool | None = Field(None, description="Null in a format that leaves no doubt.")
    sheets: list[str] = Field([], description="A workbook's sheets, for the option `sheet`.")
    columns: list[ColumnPreview] = Field([], description="Every column, however many.")
    notes: list[str] = []
