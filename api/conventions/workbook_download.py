"""A download of a workbook, which must be whole before its first byte is sent."""

import threading
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import anyio
import anyio.to_thread
import pyarrow as pa
from anyio.lowlevel import RunVar
from fastapi.responses import FileResponse, Response
from starlette.types import Receive, Scope, Send

from graphlabel.api.serving import workbooks
from graphlabel.api.serving.downloads import FORMATS
from graphlabel.api.uploads.scratch import scratch_folder
from graphlabel.processes import AbandonedError, Pool

# XlsxWriter holds Python's interpreter lock, so more cells than this go to a child process.
_MAX_CELLS_IN_A_THREAD = 10_000
_CHILDREN = Pool(preload=workbooks.__name__, max_idle_bytes=0)
_MAX_CHILDREN = 2
_SLOTS = RunVar[anyio.CapacityLimiter]("workbook slots")


class WorkbookDownload(Response):
    """Nothing is sent until the workbook is made, so a failure still becomes a status."""

    def __init__(self, name: str, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
        super().__init__()
        self._name = name
        self._schema = schema
        self._batches = batches

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with scratch_folder() as folder:
            rows, book = folder / "rows.arrows", folder / "rows.xlsx"
            cells = await anyio.to_thread.run_sync(self._save_rows, rows)
            convert = partial(workbooks.convert_to_xlsx, rows, book)
            if cells <= _MAX_CELLS_IN_A_THREAD:
                await anyio.to_thread.run_sync(convert)
            elif not await _in_a_child(convert, receive):
                await Response(status_code=499)(scope, receive, send)
                return
            headers = {"Content-Disposition": f'attachment; filename="{self._name}.xlsx"'}
            await FileResponse(book, 200, headers, FORMATS["xlsx"].media_type)(scope, receive, send)

    def _save_rows(self, path: Path) -> int:
        """Returns the number of cells."""
        rows = 0
        with path.open("wb") as file, pa.ipc.new_stream(file, self._schema) as writer:
            for batch in workbooks.fitting_a_sheet(self._schema, self._batches):
                writer.write_batch(batch)
                rows += len(batch)
        return rows * len(workbooks.titles_of(self._schema))


async def _in_a_child(convert: partial[None], receive: Receive) -> bool:
    """False if the caller left first, which ends the child."""
    if _SLOTS.get(None) is None:
        _SLOTS.set(anyio.CapacityLimiter(_MAX_CHILDREN))
    abandoned, failures = threading.Event(), []

    async def watch_the_caller() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        abandoned.set()

    async with anyio.create_task_group() as group:
        group.start_soon(watch_the_caller)
        try:
            await anyio.to_thread.run_sync(_CHILDREN.call, convert, abandoned, limiter=_SLOTS.get())
        except Exception as error:  # Raised from here, it would be wrapped in a group.
            failures.append(error)
        group.cancel_scope.cancel()
    if failures and not isinstance(failures[0], AbandonedError):
        raise failures[0]
    return not failures
