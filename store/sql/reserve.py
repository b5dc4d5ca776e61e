"""Room set aside on SQLite's disk, since even deleting a row is a write."""

import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

# Twice what the write-ahead log holds before it is used again from its start.
_MOST_BYTES = 8 * 2**20
_LARGEST_SHARE_OF_DISK = 1 / 8


class Reserve:
    """A file with no name, so it is in no backup and goes with its process."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._size = min(_MOST_BYTES, int(shutil.disk_usage(folder).total * _LARGEST_SHARE_OF_DISK))
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    @contextmanager
    def lent(self, economize: Callable[[], None]) -> Iterator[None]:
        """If the disk is nearly full, calls `economize` and frees the room for the time being."""
        with self._lock:
            self._fill()
            if self._file is not None and self._free_bytes() < self._size:
                economize()
                self._file.truncate(0)
                try:
                    yield
                finally:
                    self._fill()
                return
        yield

    def close(self) -> None:
        file, self._file = self._file, None
        if file is not None:
            file.close()

    def _fill(self) -> None:
        # Where no room can be set aside, writes take their chance without it.
        with suppress(OSError):
            self._file = self._file or tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
            held = os.fstat(self._file.fileno()).st_size
            if held < self._size and hasattr(os, "posix_fallocate"):
                os.posix_fallocate(
                    self._file.fileno(), 0, min(self._size, held + self._free_bytes())
                )

    def _free_bytes(self) -> int:
        with suppress(OSError):
            return shutil.disk_usage(self._folder).free
        return self._size
