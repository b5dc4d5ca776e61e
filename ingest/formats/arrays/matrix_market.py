"""Matrix Market."""

import io

import numpy as np
import scipy.io
from scipy import sparse

from graphlabel.ingest.content.tables import Array
from graphlabel.ingest.messages import library_errors
from graphlabel.ingest.reading import Reading
from graphlabel.ingest.roles.named_arrays import check_shape


def is_matrix_market(text: str) -> bool:
    return text[:100].lstrip().lstrip("%").lower().startswith("matrixmarket")


def read_matrix_market(text: str, reading: Reading) -> Array:
    reading.format = "matrix market"
    # Network Repository starts its files with one percent sign.
    data = f"%%{text.strip().lstrip('%')}\n".encode()
    with library_errors(reading.file, "Matrix Market"):
        rows, columns, entries, _, _, symmetry = scipy.io.mminfo(io.BytesIO(data))
        check_shape(rows, columns, entries, reading)
        if not 0 <= entries <= len(data) or min(rows, columns) < 1:
            raise ValueError("it does not hold the entries that its header declares")
        if symmetry != "general" and rows != columns:
            raise ValueError("a symmetric matrix must be square")
        matrix = scipy.io.mmread(io.BytesIO(data))
    return Array(
        reading.file, matrix if isinstance(matrix, np.ndarray) else sparse.csr_array(matrix)
    )
