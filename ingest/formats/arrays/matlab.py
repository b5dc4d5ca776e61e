"""MATLAB files.

scipy's reader can crash on a damaged file, and inflates whatever it is given. So it runs in a
process of its own with bounded memory, which hands the arrays back as an .npz.
"""

import io
import time
import zipfile
from pathlib import Path
from typing import IO

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content.kinds import NamedArrays
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.formats.arrays.numpy_files import read_matrices
from graphlabel.ingest.formats.format import ParsedFile
from graphlabel.ingest.messages import library_errors
from graphlabel.processes import ChildDiedError, ChildProcess

_CONVERTER = Path(__file__).with_name("matlab_to_npz.py")
_SECONDS = 300


def is_matlab(head: bytes) -> bool:
    return head.startswith(b"MATLAB") and head[126:128] in (b"IM", b"MI")


def read_matlab(file: IO[bytes], context: FileContext) -> ParsedFile:
    packed, limits = file.read(), context.limits
    if packed.startswith(b"MATLAB 7.3"):
        raise InvalidInputError(
            "unknown_format",
            f"{context.file} is a MATLAB 7.3 file, which cannot be read. Save it with -v7.",
        )
    # Twice the limit leaves room for a copy, and lets a file just past it be named as such.
    memory = 2 * min(limits.max_bytes, len(packed) * limits.max_compression) + (128 << 20)
    with library_errors(context.file, "a MATLAB file"):
        converted = _convert(packed, memory)
    limits.check_expansion(len(packed), len(converted), context.file)
    with zipfile.ZipFile(io.BytesIO(converted)) as archive:
        return ParsedFile("matlab", NamedArrays(read_matrices(archive, context)[0]))


def _convert(packed: bytes, memory: int) -> bytes:
    deadline, converted = time.monotonic() + _SECONDS, io.BytesIO()
    with ChildProcess(_CONVERTER, str(memory), quiet=True) as converter:
        converter.send(packed)
        while True:
            try:
                message = converter.receive(max(0, deadline - time.monotonic()))
            except ChildDiedError:
                raise ValueError("it is damaged") from None
            match message:
                case None:
                    raise TimeoutError(f"reading it took more than {_SECONDS} seconds")
                case str(cause):
                    raise ValueError(cause[-200:] or "it is damaged")
                case b"":
                    return converted.getvalue()
                case piece:
                    converted.write(piece)
