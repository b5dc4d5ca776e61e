"""How each file was understood."""

from typing import Literal

from pydantic import BaseModel, Field

Part = Literal["edges", "features", "labels", "nodes", "graph"]
Role = Literal[
    "id",
    "source",
    "target",
    "weight",
    "label",
    "split",
    "label_source",
    "feature",
    "attribute",
    "ignored",
]


class ColumnReport(BaseModel):
    name: str = Field(description="The column's name, or its position if there is no header.")
    role: Role = Field(description="A `feature` describes a node, and an `attribute` an edge.")
    encoding: str | None = Field(
        None, description="For those two: number, boolean, date, category, text, vector or set."
    )
    dimensions: int | None = Field(None, description="How many features it became.")
    note: str | None = Field(None, description="Why it was ignored, or what was done to it.")


class FileReport(BaseModel):
    file: str
    part: Part
    format: str
    rows: int | None = Field(None, description="Rows of data.")
    header: bool | None = Field(None, description="Whether a row named the columns.")
    columns: list[ColumnReport] = Field(
        [], description="A long run of like columns is one entry, named `first … last`."
    )
    notes: list[str] = Field([], description="What was skipped, merged or dropped.")


ColumnRoles = dict[str, ColumnReport]
"""By column name. A column that is not here has no role yet."""


def column_report(name: str, role: Role, note: str | None = None) -> ColumnReport:
    return ColumnReport(name=name, role=role, note=note)


def column_with_role(roles: ColumnRoles, role: str) -> str | None:
    return next((name for name, column in roles.items() if column.role == role), None)
