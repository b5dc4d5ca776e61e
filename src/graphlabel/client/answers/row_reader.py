"""Downloads of rows, and the keywords that choose them."""

import io
import os
import time
from collections.abc import Mapping
from difflib import get_close_matches
from typing import IO, Any, TypedDict

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from graphlabel.client.answers.output import FileFormat, format_of, replacing
from graphlabel.client.answers.records import Record
from graphlabel.client.answers.rows import Row, Rows
from graphlabel.client.connection import LONG_TIMEOUT, Connection, retry_after
from graphlabel.client.inputs import values
from graphlabel.core.errors import InvalidInputError


class LabelOptions(TypedDict, total=False):
    """Named as the API's query parameters are."""

    node_id: Any
    label: Any
    source: Any
    min_confidence: float | None
    max_confidence: float | None
    q: str | None
    unlabeled: bool
    keep_given: bool
    sort: str | None
    min_probability: float | None
    attributes: bool


class _Counted(Record):
    total: int


def label_parameters(*, probabilities: bool = False, **options: Any) -> dict[str, Any]:
    """The query that some `LabelOptions` stand for. Those left at their defaults are not sent."""
    query: dict[str, Any] = {"probabilities": True} if probabilities else {}
    for name, value in options.items():
        if name not in LabelOptions.__annotations__:
            known = [*LabelOptions.__annotations__, "probabilities"]
            (nearest,) = get_close_matches(name, known, n=1, cutoff=0)
            detail = f"There is no keyword {name!r}. The nearest is `{nearest}`."
            raise InvalidInputError("unknown_parameter", detail)
        if name in ("node_id", "label", "source") and value is not None:
            query[name] = _any_of(value)
        elif value is not None and value is not False:
            query[name] = values.plain(value)
    return query


def _any_of(value: Any) -> list[str]:
    """An empty list must find no row, and sending nothing would find them all."""
    several = [value] if isinstance(value, str) or not np.iterable(value) else value
    return [values.name_text(each) or "" for each in several] or [""]


class RowReader:
    def __init__(self, connection: Connection, *, waits: bool = True) -> None:
        self._connection = connection
        self._headers = {"Prefer": "wait=20"} if waits else {}

    def rows(self, kind: type[Row], path: str, query: Mapping[str, Any]) -> Rows[Row]:
        content = io.BytesIO()
        self._download(content, "parquet", path, query)
        # Arrow's threads let go of their source late. Were it Python's memory, that would need the
        # interpreter, and abort a program that is already exiting.
        copy = pa.BufferOutputStream()
        copy.write(content.getvalue())
        return Rows(kind, pq.ParquetFile(copy.getvalue()).read())

    def count(self, path: str, query: Mapping[str, Any]) -> int:
        counting = {**query, "count": True, "limit": 1}
        return self._connection.fetch(_Counted, "GET", path, params=counting).total

    def save(self, target: str | os.PathLike[str], path: str, query: Mapping[str, Any]) -> None:
        with replacing(target) as file:
            self._download(file, format_of(target), path, query)

    def _download(
        self, file: IO[bytes], file_format: FileFormat, path: str, query: Mapping[str, Any]
    ) -> None:
        # A workbook is made whole before any of it is sent.
        patience: dict[str, Any] = {"timeout": LONG_TIMEOUT} if file_format == "xlsx" else {}
        while True:
            response = self._connection.send(
                "GET",
                path,
                params={**query, "format": file_format},
                headers=self._headers,
                into=file,
                **patience,
            )
            if response.status_code != 202:  # A worker is still computing the rows.
                return
            time.sleep(retry_after(response.headers))
