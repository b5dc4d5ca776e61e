"""Formats that are recognised only to tell the user what to send instead."""

import re
from typing import IO, NoReturn

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.formats.raw_bytes import GZIP, file_head

_ADVICE_BY_SIGNATURE = {
    rb"\x80[\x02-\x05]": "a Python pickle, which is never loaded. Save it as .npz or Parquet",
    rb"\xd0\xcf\x11\xe0": "an old or encrypted Excel workbook. Save it as .xlsx or CSV",
    rb"\x89HDF": "an HDF5 file. Save its arrays as .npz",
    rb"ARROW1": "an Arrow file. Save it as Parquet",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": "not plain or gzip. Unpack it",
    rb"(?s).{257}ustar": "a tar archive. Unpack it, and send each file as its own part",
    GZIP: "compressed twice. Unpack it once",
    rb"(?i)\s*(%.*\n)*\*(vertices|network)\s": "a Pajek file. Export it as GraphML",
    rb"(# \S+\n(\w.*\n)+){3}": "an LGL file. Export it as GraphML",
    rb"\s*\|.*\n\|[ :]*---": "a Markdown table. Save it as CSV",
    rb"(?i)\s*nodedef>": "a GDF file. Export it as GraphML",
    rb"\s*(strict )?(di)?graph\b[^\n\[,]*\{": "a Graphviz file. Export it as GraphML",
    rb"(?i)\s*<(!doctype html|html)": "a web page. Download the raw file that it shows",
    rb"version https://git-lfs": "a Git LFS pointer. Fetch the file that it stands for",
}


def is_unsupported(head: bytes) -> bool:
    return _advice(head) is not None


def _advice(head: bytes) -> str | None:
    found = (text for signature, text in _ADVICE_BY_SIGNATURE.items() if re.match(signature, head))
    return next(found, None)


def refuse_unsupported(file: IO[bytes], context: FileContext) -> NoReturn:
    raise _error(context, _advice(file_head(file)))


def refuse_other_xml(file: IO[bytes], context: FileContext) -> NoReturn:
    raise _error(context, "XML, but neither GraphML nor GEXF. Export either")


def refuse_adjacency_list(text: str, context: FileContext) -> NoReturn:
    raise _error(context, "an adjacency list. Export it with a row for each edge")


def other_zip_error(members: list[str], context: FileContext) -> InvalidInputError:
    if any(name.endswith(".pkl") for name in members):
        return _error(context, "a PyTorch pickle, which is never loaded. Save its arrays as .npz")
    return _error(context, "a zip archive. Unpack it, and send each file as its own part")


def _error(context: FileContext, advice: str | None) -> InvalidInputError:
    return InvalidInputError("unknown_format", f"{context.file} is {advice}.")
