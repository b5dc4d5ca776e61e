"""Rows that the store gives as pages of models, as Arrow batches for a download."""

from collections.abc import Callable, Iterator
from datetime import datetime
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

import pyarrow as pa
from pydantic import BaseModel
from pydantic_core import to_json

from graphlabel.store import Page

_ROWS_PER_PAGE = 5_000
_ARROW_TYPES: dict[object, pa.DataType] = {
    datetime: pa.timestamp("us", "UTC"),
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
}


def schema_of(row: type[BaseModel]) -> pa.Schema:
    """A list or an object is a column of JSON text."""
    return pa.schema(
        (name, _ARROW_TYPES.get(_without_none(field.annotation), pa.string()))
        for name, field in row.model_fields.items()
    )


def every_page(read: Callable[..., Page[Any]], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    cursor = None
    while True:
        page = read(limit=_ROWS_PER_PAGE, cursor=cursor)
        rows = [{name: _cell(value) for name, value in row} for row in page.items]
        if rows:
            yield pa.RecordBatch.from_pylist(rows, schema)
        if (cursor := page.next_cursor) is None:
            return


def _cell(value: object) -> object:
    return to_json(value).decode() if isinstance(value, BaseModel | list | dict) else value


def _without_none(annotation: object) -> object:
    if get_origin(annotation) not in (Union, UnionType):
        return annotation
    return next(each for each in get_args(annotation) if each is not NoneType)
