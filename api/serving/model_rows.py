"""Rows that the store gives as pages of models, as Arrow batches for a download."""

from collections.abc import Callable, Collection, Iterator
from datetime import datetime
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

import pyarrow as pa
from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_json

from graphlabel.store import Page
from graphlabel.store.files.tag_lists import TAG_LIST

_ROWS_PER_PAGE = 5_000
_ARROW_TYPES: dict[object, pa.DataType] = {
    datetime: pa.timestamp("us", "UTC"),
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
}


def schema_of(row: type[BaseModel], hidden: Collection[str] = ()) -> pa.Schema:
    return pa.schema(
        (name, _arrow_type(field)) for name, field in row.model_fields.items() if name not in hidden
    )


def every_page(read: Callable[..., Page[Any]], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    cursor, lists = None, {each.name for each in schema if each.type == TAG_LIST}
    while True:
        page = read(limit=_ROWS_PER_PAGE, cursor=cursor)
        rows = [
            {name: value if name in lists else _cell(value) for name, value in row}
            for row in page.items
        ]
        if rows:
            yield pa.RecordBatch.from_pylist(rows, schema)
        if (cursor := page.next_cursor) is None:
            return


def _arrow_type(field: FieldInfo) -> pa.DataType:
    """An object is a column of JSON text, and so is any list but one of tags."""
    if any(each is TAG_LIST for each in field.metadata):
        return TAG_LIST
    return _ARROW_TYPES.get(_without_none(field.annotation), pa.string())


def _cell(value: object) -> object:
    return to_json(value).decode() if isinstance(value, BaseModel | list | dict) else value


def _without_none(annotation: object) -> object:
    if get_origin(annotation) not in (Union, UnionType):
        return annotation
    return next(each for each in get_args(annotation) if each is not NoneType)
