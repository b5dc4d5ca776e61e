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
from graphlabel.ingest.content.tables import Content
from graphlabel.ingest.formats.arrays.numpy_files import read_matrices
from graphlabel.ingest.messages import library_errors
from graphlabel.ingest.reading import Reading
from graphlabel.ingest.roles.named_arrays import interpret
from graphlabel.processes import ChildDiedError, ChildProcess

_CONVERTER = Path(__file__).with_name("matlab_to_npz.py")
_SECONDS = 300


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


def read_matlab(file: IO[bytes], reading: Reading) -> Content:
    reading.format = "matlab"
    packed, limits = file.read(), reading.limits
    if packed.startswith(b"MATLAB 7.3"):
        raise InvalidInputError(
            "unknown_format",
            f"{reading.file} is a MATLAB 7.3 file, which cannot be read. Save it with -v7.",
        )
    # Twice the limit leaves room for a copy, and lets a file just past it be named as such.
    memory = 2 * min(limits.max_bytes, len(packed) * limits.max_compression) + (128 << 20)
    with library_errors(reading.file, "a MATLAB file"):
        converted = _convert(packed, memory)
    limits.check_expansion(len(packed), len(converted), reading.file)
    with zipfile.ZipFile(io.BytesIO(converted)) as archive:
        return interpret(read_matrices(archive, reading)[0], reading)
