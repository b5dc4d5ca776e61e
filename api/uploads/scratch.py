"""What a request keeps in the temporary folder, and the removal of what crashes leave there."""

import shutil
import tempfile
import time
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import anyio
from fastapi.concurrency import run_in_threadpool

_PREFIX = "graphlabel-upload-"
_ABANDONED_SECONDS = 24 * 3600


@asynccontextmanager
async def scratch_folder() -> AsyncIterator[Path]:
    folder = Path(await run_in_threadpool(tempfile.mkdtemp, prefix=_PREFIX))
    try:
        yield folder
    finally:
        with anyio.CancelScope(shield=True):
            await run_in_threadpool(_remove, folder)


@asynccontextmanager
async def scratch_file() -> AsyncIterator[Path]:
    """An unused path. The disk is not written to unless the block makes the file."""
    path = Path(tempfile.gettempdir(), f"{_PREFIX}{uuid.uuid4().hex}")
    try:
        yield path
    finally:
        if path.exists():
            with anyio.CancelScope(shield=True):
                await run_in_threadpool(_remove, path)


async def sweep_abandoned_uploads() -> None:
    """Keep deleting what killed processes left. At a restart it is too young."""
    while True:
        await run_in_threadpool(_remove_abandoned_uploads)
        await anyio.sleep(_ABANDONED_SECONDS / 24)


def _remove_abandoned_uploads() -> None:
    for path in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                _remove(path)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
