"""Lists a page at a time, and rows either as a page or as a whole file."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import pyarrow as pa
from fastapi import Depends, Query, Response
from pydantic import BaseModel
from pydantic_core import to_json

from graphlabel import store
from graphlabel.api.conventions.workbook_download import WorkbookDownload
from graphlabel.api.schemas.rows import RowsPage
from graphlabel.api.serving.downloads import FORMATS, FileFormat, download
from graphlabel.api.serving.model_rows import every_page, schema_of
from graphlabel.api.serving.workbooks import check_sheet_size, titles_of
from graphlabel.store.sql.paging import DEFAULT_LIMIT

MAX_LIMIT = 10_000
_MAX_CELLS_IN_A_PAGE = 1_100_000

Limit = Annotated[int, Query(ge=1, le=MAX_LIMIT, description="The most items in a page.")]
Cursor = Annotated[str | None, Query(description="The `next_cursor` of the page before.")]


@dataclass(frozen=True)
class PageOrFile:
    format: Literal["json", FileFormat]
    limit: int
    cursor: str | None
    count: bool = False

    def answer(self, rows: store.Rows, file_name: str) -> Response:
        if self.format == "xlsx":
            check_sheet_size(rows.count(), len(titles_of(rows.schema)))
        if self.format != "json":
            return _file(file_name, self.format, rows.schema, rows.batches())
        page = rows.page(min(self.limit, _MAX_CELLS_IN_A_PAGE // rows.width), self.cursor)
        return json_page(page, rows.count() if self.count else None)

    def answer_pages(
        self,
        read: Callable[..., store.Page[Any]],
        row: type[BaseModel],
        file_name: str,
        hidden: Collection[str] = (),
    ) -> Response:
        """For rows from SQL. `read` takes a `limit` and a `cursor`. Files lack `hidden` fields."""
        schema = schema_of(row, hidden)
        if self.format != "json":
            return _file(file_name, self.format, schema, every_page(read, schema))
        total = sum(map(len, every_page(read, schema))) if self.count else None
        return json_page(read(limit=self.limit, cursor=self.cursor), total)


def _file(
    name: str, file_format: FileFormat, schema: pa.Schema, batches: Iterator[pa.RecordBatch]
) -> Response:
    if file_format == "xlsx":
        return WorkbookDownload(name, schema, batches)
    return download(name, file_format, schema, batches)


def json_page(page: store.Page[Any], total: int | None = None) -> Response:
    """The store's rows are already in their wire form, so they skip validation."""
    counted = {} if total is None else {"total": total}
    return Response(to_json(vars(page) | counted), media_type="application/json")


async def _page_or_file(
    format: Annotated[
        Literal["json", FileFormat],
        Query(description="`json` gives a page. The others stream every row as a file."),
    ] = "json",
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
    count: Annotated[bool, Query(description="Add the `total` of rows to a page.")] = False,
) -> PageOrFile:
    return PageOrFile(format, limit, cursor or None, count)


PageOrFileQuery = Annotated[PageOrFile, Depends(_page_or_file)]


def documented_rows(row: type) -> dict[int | str, dict[str, Any]]:
    """The `responses` of a route that answers through `PageOrFile`."""
    files: dict[str, Any] = {each.media_type: {} for each in FORMATS.values()}
    model = RowsPage.__class_getitem__(row)
    return {200: {"model": model, "description": "A page, or a file.", "content": files}}
