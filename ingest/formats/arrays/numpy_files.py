"""numpy's .npy and .npz, and scipy's sparse matrices in an .npz. Nothing is ever unpickled."""

import math
import re
import zipfile
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray
from scipy import sparse

from graphlabel.core.arrays import Sparse
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content.kinds import AnyMatrix, Array, NamedArrays
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS
from graphlabel.ingest.formats.declared_shape import check_declared_shape
from graphlabel.ingest.formats.format import ParsedFile
from graphlabel.ingest.formats.raw_bytes import file_size
from graphlabel.ingest.messages import examples, library_errors, unreadable

_ArraysByName = dict[str, NDArray[Any]]


def is_npy(head: bytes) -> bool:
    return head.startswith(b"\x93NUMPY")


def is_npz(members: list[str]) -> bool:
    return all(name.endswith(".npy") for name in members)


def read_npy(file: IO[bytes], context: FileContext) -> ParsedFile:
    values = _load(file, file_size(file), context)
    if values is None:
        raise _pickled(context)
    return ParsedFile("npy", Array(context.file, values))


def read_npz(file: IO[bytes], context: FileContext) -> ParsedFile:
    with zipfile.ZipFile(file) as archive:
        matrices, pickled = read_matrices(archive, context)
    if pickled and not matrices:
        raise _pickled(context)
    findings = NO_FINDINGS
    if pickled:
        detail = f"{examples(pickled)} are pickled, and were not loaded."
        findings = context.warning("pickled_skipped", detail)
    return ParsedFile("npz", NamedArrays(matrices, tuple(pickled)), findings)


def read_matrices(
    archive: zipfile.ZipFile, context: FileContext
) -> tuple[dict[str, AnyMatrix], list[str]]:
    """The archive's dense and sparse matrices by name, and the names of its pickled arrays."""
    arrays: _ArraysByName = {}
    pickled = []
    for member in archive.infolist():
        name = member.filename.removesuffix(".npy")
        with library_errors(context.file, "an .npz archive"), archive.open(member) as file:
            array = _load(file, member.file_size, context)
        if array is None:
            pickled.append(name)
        else:
            arrays[name] = array
    matrices: dict[str, AnyMatrix] = {}
    for prefix in [name[:-5] for name in arrays if re.search(r"(^|[_.])shape$", name)]:
        keys = ("data", "indices", "indptr", "shape", "format", "row", "col", "coords", "offsets")
        if f"{prefix}data" in arrays:
            parts = {key: arrays.pop(prefix + key) for key in keys if prefix + key in arrays}
            arrays.pop(f"{prefix}_is_array", None)
            matrices[prefix.rstrip("_.")] = _to_sparse(parts, context)
    return matrices | arrays, pickled


def _load(file: IO[bytes], size: int, context: FileContext) -> NDArray[Any] | None:
    """None for an array of objects."""
    with library_errors(context.file, "a numpy array"):
        is_first_version = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        try:
            shape, _, dtype = read_header(file)
        except Exception as error:
            # The header is a Python literal, so the parser's own words are about Python.
            raise ValueError("its header is damaged") from error
        if dtype.hasobject:
            return None
        values = math.prod(max(length, 1) for length in shape)
        context.limits.check("values", values, context.file)
        if math.prod(shape) * max(dtype.itemsize, 1) > size:
            raise unreadable(context.file, "a numpy array", "it is shorter than its shape says")
        file.seek(0)
        array: NDArray[Any] = npy.read_array(file, allow_pickle=False)
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def _pickled(context: FileContext) -> InvalidInputError:
    return InvalidInputError(
        "pickled_file",
        f"{context.file} holds pickled Python objects, which are never loaded. Save numbers or "
        "text instead: array.astype(float), array.astype(str) or scipy.sparse.save_npz.",
    )


def _to_sparse(parts: _ArraysByName, context: FileContext) -> Sparse:
    """scipy trusts a matrix's indices, so they are checked before anything follows them."""
    with library_errors(context.file, "a sparse matrix"):
        rows, columns = (int(length) for length in parts["shape"])
        data = parts["data"]
        check_declared_shape(rows, columns, data.size, context)
        if data.dtype.kind not in "biuf":
            raise ValueError("its values are not real numbers")
        data = data.astype(np.float64 if data.dtype.itemsize > 4 else np.float32)
        layout = parts["format"].astype(str).item() if "format" in parts else "csr"
        if layout == "dia":
            matrix = sparse.dia_array((data, parts["offsets"]), (rows, columns))
        elif layout == "coo" or "indptr" not in parts:
            coords = parts["coords"] if "coords" in parts else (parts["row"], parts["col"])
            matrix = sparse.coo_array((data, tuple(coords)), (rows, columns))
        else:
            kind = {"csr": sparse.csr_array, "csc": sparse.csc_array, "bsr": sparse.bsr_array}
            pointers = parts["indptr"]
            if (pointers[1:] < pointers[:-1]).any() or pointers.max() > len(data):
                raise ValueError("its index pointers do not rise to the number of values")
            matrix = kind[layout]((data, parts["indices"], pointers), (rows, columns))
            matrix.check_format(full_check=True)
        return sparse.csr_array(matrix)
