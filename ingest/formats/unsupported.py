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
    rb"SQLite format 3\0": "a SQLite database. Send it as the part tables",
    rb"(?s).{8}DUCK.\0": "a DuckDB database. Export each table as CSV or Parquet",
    rb"\0\x01\0\0Standard (Jet|ACE)": "an Access database. Export each table as CSV",
    rb"PGDMP|\s*(--\s+)*-- (MySQL|MariaDB|PostgreSQL database) dump|PRAGMA foreign_keys=": (
        "a database's dump. Export each table as CSV"
    ),
    rb"Obj\x01": "an Avro file. Save it as Parquet",
    rb"ORC[\0-\x1f]": "an ORC file. Save it as Parquet",
    rb"RD[AX]\d\n|X\n\0\0\0": "an R data file. Save it with write.csv",
    rb"<stata_dta>": "a Stata file. Save it as CSV",
    rb"\$FL[23]@": "an SPSS file. Save it as CSV",
    rb"\0{12}\xc2\xea\x81\x60": "a SAS file. Save it as CSV",
    rb"%PDF-": "a PDF. Send the data that it was made from",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image. Send the data that it was made from",
    rb"\{\\rtf": "rich text. Save it as plain text",
    rb"(?i)\s*dl[\s,]+n[rc]?\s*=": "a UCINET DL file. Export it as GraphML",
    rb"(?i)\s*(%.*\n\s*)*+@relation\s": "a Weka ARFF file. Save it as CSV",
    rb"(c( .*)?\n)*+p (edge|sp|col) \d+ \d+": "a DIMACS file. Export it with a row for each edge",
    rb"\s*(@prefix |@base |<\w+:[^>\s]+> <\w+:[^>\s]+> .* \.\r?\n)": (
        "RDF. Export it as a table of subject, predicate and object"
    ),
    rb"(# \S+\n(\w.*\n)+){3}": "an LGL file. Export it as GraphML",
    rb"[01] [^\d\s].*\n(\d+ [^\d\s].*\n)++#\r?\n\d+ \d+\s": "a TGF file. Export it as GraphML",
    rb"[-+\d.]+( \d+:[-+\d.e]+){2,}+ ?\r?\n[-+\d.]+ \d+:": (
        "a LIBSVM file. Save its features as .npz, and its labels as a table"
    ),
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


def refuse_by_extension(text: str, context: FileContext) -> NoReturn:
    raise _error(
        context,
        f"{'a TGF' if '.tgf' in context.file.lower() else 'an LGL'} file. Export it as GraphML",
    )


def other_zip_error(members: list[str], context: FileContext) -> InvalidInputError:
    if any(name.endswith(".pkl") for name in members):
        return _error(context, "a PyTorch pickle, which is never loaded. Save its arrays as .npz")
    if {"content.xml", "xl/workbook.bin", "Index/Document.iwa"} & set(members):
        return _error(context, "an .ods, .xlsb or Numbers workbook. Save it as .xlsx or CSV")
    return _error(context, "a zip archive. Unpack it, and send each file as its own part")


def _error(context: FileContext, advice: str | None) -> InvalidInputError:
    return InvalidInputError("unknown_format", f"{context.file} is {advice}.")
