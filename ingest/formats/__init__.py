"""A file's format is told from its content, and read by that format's module."""

import gzip
import io
import re
import tempfile
import zipfile
from typing import IO

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content.tables import Array, Content
from graphlabel.ingest.formats.arrays.matlab import read_matlab
from graphlabel.ingest.formats.arrays.matrix_market import is_matrix_market, read_matrix_market
from graphlabel.ingest.formats.arrays.numpy_files import read_npy, read_npz
from graphlabel.ingest.formats.graphs.gexf import read_gexf
from graphlabel.ingest.formats.graphs.gml import is_gml, read_gml
from graphlabel.ingest.formats.graphs.graphml import read_graphml
from graphlabel.ingest.formats.json_files import is_json, read_json_file
from graphlabel.ingest.formats.tables.delimited import read_delimited
from graphlabel.ingest.formats.tables.networkx_edges import is_networkx_edges, read_networkx_edges
from graphlabel.ingest.formats.tables.parquet import read_parquet
from graphlabel.ingest.formats.tables.xlsx import read_xlsx
from graphlabel.ingest.formats.text import read_text
from graphlabel.ingest.messages import library_errors
from graphlabel.ingest.reading import Reading

_GZIP = b"\x1f\x8b"
_REFUSED = {
    rb"\x80[\x02-\x05]": "a Python pickle, which is never loaded. Save it as .npz or Parquet",
    rb"\xd0\xcf\x11\xe0": "an old or encrypted Excel workbook. Save it as .xlsx or CSV",
    rb"\x89HDF": "an HDF5 file. Save its arrays as .npz",
    rb"ARROW1": "an Arrow file. Save it as Parquet",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": "not plain or gzip. Unpack it",
    rb"(?s).{257}ustar": "a tar archive. Unpack it, and send each file as its own part",
    _GZIP: "compressed twice. Unpack it once",
    rb"(?i)\s*(%.*\n)*\*(vertices|network)\s": "a Pajek file. Export it as GraphML",
    rb"(# \S+\n(\w.*\n)+){3}": "an LGL file. Export it as GraphML",
    rb"\s*\|.*\n\|[ :]*---": "a Markdown table. Save it as CSV",
    rb"(?i)\s*nodedef>": "a GDF file. Export it as GraphML",
    rb"\s*(strict )?(di)?graph\b[^\n\[,]*\{": "a Graphviz file. Export it as GraphML",
    rb"(?i)\s*<(!doctype html|html)": "a web page. Download the raw file that it shows",
    rb"version https://git-lfs": "a Git LFS pointer. Fetch the file that it stands for",
}


def read_content(file: IO[bytes], reading: Reading) -> Content:
    size, head = _measure(file)
    if not head.startswith(_GZIP):
        return _read_plain(file, reading)
    with tempfile.TemporaryFile() as plain:
        with library_errors(reading.file, "gzip"), gzip.GzipFile(fileobj=file, mode="rb") as packed:
            while block := packed.read(4 << 20):
                plain.write(block)
                reading.limits.check_expansion(min(file.tell(), size), plain.tell(), reading.file)
        return _read_plain(plain, reading)


def _measure(file: IO[bytes]) -> tuple[int, bytes]:
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    head = file.read(4096)
    file.seek(0)
    return size, head


def _read_plain(file: IO[bytes], reading: Reading) -> Content:
    size, head = _measure(file)
    reading.limits.check("bytes", size, reading.file)
    if head.startswith(b"\x93NUMPY"):
        reading.format = "npy"
        return Array(reading.file, read_npy(file, size, reading))
    if head.startswith(b"PK\x03\x04"):
        return _read_archive(file, size, reading)
    if head.startswith(b"PAR1\x15"):
        return read_parquet(file, reading)
    if head.startswith(b"MATLAB") and head[126:128] in (b"IM", b"MI"):
        return read_matlab(file, reading)
    for signature, what in _REFUSED.items():
        if re.match(signature, head):
            raise InvalidInputError("unknown_format", f"{reading.file} is {what}.")
    # Without its NULs, UTF-16 markup reads as ASCII.
    markup = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if markup.startswith((b"<?xml", b"<!", b"<graphml", b"<gexf")):
        reading.limits.check("document_bytes", size, reading.file)
        if re.search(rb"<(\w+:)?gexf\b", markup):
            return read_gexf(file, reading)
        if re.search(rb"<(\w+:)?graphml\b|<!DOCTYPE", markup):
            return read_graphml(file, reading)
        raise InvalidInputError(
            "unknown_format", f"{reading.file} is XML, but neither GraphML nor GEXF. Export either."
        )
    return _read_any_text(read_text(file, reading), reading)


def _read_any_text(text: str, reading: Reading) -> Content:
    if not text or text.isspace():
        raise InvalidInputError("empty_file", f"{reading.file} is empty. Export it again.")
    # Named as one, a damaged document gets an error about its own format.
    extension = reading.file.lower().removesuffix(".gz").rpartition(".")[2]
    is_any_json = is_json(text) or extension in ("json", "jsonl", "ndjson")
    if is_any_json or is_gml(text) or extension == "gml":
        reading.limits.check("document_bytes", len(text), reading.file)
        return (read_json_file if is_any_json else read_gml)(text, reading)
    if extension in ("adjlist", "lgl"):
        detail = f"{reading.file} is an adjacency list. Export it with a row for each edge."
        raise InvalidInputError("unknown_format", detail)
    if is_matrix_market(text) or extension == "mtx":
        return read_matrix_market(text, reading)
    if reading.part in ("edges", "graph") and is_networkx_edges(text):
        return read_networkx_edges(text, reading)
    return read_delimited(text, reading)


def _read_archive(file: IO[bytes], size: int, reading: Reading) -> Content:
    with library_errors(reading.file, "a zip archive"):
        archive = zipfile.ZipFile(file)
    with archive:
        members = archive.namelist()
        unpacked = sum(member.file_size for member in archive.infolist())
        reading.limits.check_expansion(size, unpacked, reading.file)
        if "xl/workbook.xml" in members:
            reading.limits.check("document_bytes", unpacked, reading.file)
            return read_xlsx(file, reading)
        if all(name.endswith(".npy") for name in members):
            return read_npz(archive, reading)
    is_pickle = any(name.endswith(".pkl") for name in members)
    raise InvalidInputError(
        "unknown_format",
        f"{reading.file} is a PyTorch pickle, which is never loaded. Save its arrays as .npz."
        if is_pickle
        else f"{reading.file} is a zip archive. Unpack it, and send each file as its own part.",
    )
