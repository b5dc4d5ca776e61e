"""A program: a MATLAB file on standard input, its arrays as an .npz on standard output.

Its argument is the memory that it may take, in bytes.
"""

import io
import sys
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import psutil
import scipy.io
from scipy import sparse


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


def main(memory: int) -> None:
    warnings.simplefilter("ignore")
    packed = io.BytesIO(sys.stdin.buffer.read())
    if psutil.LINUX:
        process = psutil.Process()
        process.rlimit(psutil.RLIMIT_AS, (process.memory_info().vms + memory,) * 2)
        process.rlimit(psutil.RLIMIT_CORE, (0, 0))
    try:
        variables = scipy.io.loadmat(packed).items()
        found = dict(pair for item in variables if item[0][0] != "_" for pair in arrays(*item))
        np.savez(sys.stdout.buffer, **found)
    except MemoryError:
        sys.exit("it expands past the limit on bytes")
    except Exception as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(int(sys.argv[1]))
