"""A child's program: it is sent a MATLAB file, and sends back the arrays as an .npz.

The .npz goes in pieces, and an empty one ends it. A string, instead, says why it cannot be made.
"""

import io
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy.io
from scipy import sparse

from graphlabel.processes import Channel, limit_memory_growth


def arrays(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """A cell X of matrices becomes X_1, X_2…, and a struct gives up its fields."""
    if sparse.issparse(value):
        matrix = value.tocsc()
        for part in ("data", "indices", "indptr", "shape", "format"):
            yield f"{name}.{part}", getattr(matrix, part)
    elif not isinstance(value, np.ndarray):
        return
    elif value.dtype.names:
        for field in value.dtype.names if value.size == 1 else ():
            yield from arrays(field, value[field].item())
    elif value.dtype != object:
        yield name, np.char.rstrip(value) if value.dtype.kind == "U" else value
    elif all(isinstance(cell, np.ndarray) and cell.dtype.kind == "U" for cell in value.flat):
        yield name, np.array(["".join(cell.flat) for cell in value.flat], str)
    elif name.lower() in ("y", "truelabel", "gt"):
        # Some sets repeat the labels for each view.
        yield from arrays(name, value.flat[0])
    else:
        for number, cell in enumerate(value.flat, 1):
            yield from arrays(f"{name}_{number}", cell)


class _PieceSender(io.RawIOBase):
    """A file that passes on what is written to it, so that the .npz is never whole in memory."""

    def __init__(self, parent: Channel) -> None:
        self._parent = parent

    def write(self, data: Any) -> int:
        if piece := bytes(data):
            self._parent.send(piece)
        return len(piece)


def main(parent: Channel, allowed_bytes: str) -> None:
    warnings.simplefilter("ignore")
    packed = io.BytesIO(parent.receive())
    limit_memory_growth(int(allowed_bytes))
    try:
        variables = scipy.io.loadmat(packed).items()
        found = dict(pair for item in variables if item[0][0] != "_" for pair in arrays(*item))
        np.savez(_PieceSender(parent), **found)
    except MemoryError:
        parent.send("it expands past the limit on bytes")
    except Exception as error:
        parent.send(str(error))
    else:
        parent.send(b"")
