"""How each file was understood."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Part = Literal["edges", "features", "labels", "nodes", "graph", "tables"]
Role = Literal[
    "id",
    "source",
    "target",
    "weight",
    "label",
    "split",
    "label_source",
    "key",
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
    table: str | None = Field(None, description="For `tables`, which has an entry for each table.")
    rows: int | None = Field(None, description="Rows of data.")
    header: bool | None = Field(None, description="Whether a row named the columns.")
    columns: list[ColumnReport] = Field(
        [], description="A long run of like columns is one entry, named `first … last`."
    )
    notes: list[str] = Field([], description="What was skipped, merged or dropped.")


class TableReport(BaseModel):
    name: str
    rows: int
    id_column: str | None = Field(
        description="`first,second` for a key of several columns. Null if its rows have no id."
    )
    key_columns: list[str] = Field([], description="The same as a list. Node ids join them by `|`.")
    target: bool = Field(False, description="Whether its rows are the ones that get labels.")


class LinkReport(BaseModel):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    source: str = Field(
        alias="from", description="`table.column`, or `table.first,second` for several columns."
    )
    to: str | None = Field(description="Null for a key that has no table behind it.")
    declared: bool = Field(description="False if it was inferred from names and values.")
    matched: float = Field(description="The share of its filled cells that are found in `to`.")
    used: bool = Field(True, description="False if it leaks, or does not lead to the target table.")


ColumnRoles = dict[str, ColumnReport]
"""By column name. A column that is not here has no role yet."""


def column_report(name: str, role: Role, note: str | None = None) -> ColumnReport:
    return ColumnReport(name=name, role=role, note=note)


def column_with_role(roles: ColumnRoles, role: str) -> str | None:
    return next((name for name, column in roles.items() if column.role == role), None)
