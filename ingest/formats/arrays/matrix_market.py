"""Matrix Market."""

import io

import numpy as np
import scipy.io
from scipy import sparse

from graphlabel.ingest.content.kinds import Array
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.formats.arrays.declared_shape import check_declared_shape
from graphlabel.ingest.formats.format import ParsedFile
from graphlabel.ingest.messages import library_errors


def is_matrix_market(text: str) -> bool:
    return text[:100].lstrip().lstrip("%").lower().startswith("matrixmarket")


def read_matrix_market(text: str, context: FileContext) -> ParsedFile:
    # Network Repository starts its files with one percent sign.
    data = f"%%{text.strip().lstrip('%')}\n".encode()
    with library_errors(context.file, "Matrix Market"):
        rows, columns, entries, _, _, symmetry = scipy.io.mminfo(io.BytesIO(data))
        check_declared_shape(rows, columns, entries, context)
        if not 0 <= entries <= len(data) or min(rows, columns) < 1:
            raise ValueError("it does not hold the entries that its header declares")
        if symmetry != "general" and rows != columns:
            raise ValueError("a symmetric matrix must be square")
        matrix = scipy.io.mmread(io.BytesIO(data))
    values = matrix if isinstance(matrix, np.ndarray) else sparse.csr_array(matrix)
    return ParsedFile("matrix market", Array(context.file, values))
