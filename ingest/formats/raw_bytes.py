"""A look at a file before it is read. The file is left at its start."""

import io
from typing import IO

GZIP = b"\x1f\x8b"
ZIP = b"PK\x03\x04"
_HEAD_BYTES = 4096


def file_size(file: IO[bytes]) -> int:
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    return size


def file_head(file: IO[bytes]) -> bytes:
    file.seek(0)
    head = file.read(_HEAD_BYTES)
    file.seek(0)
    return head
