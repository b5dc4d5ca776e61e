"""Unpack a file, find its format in the registry, and have that format read it."""

import gzip
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import IO

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.formats.format import (
    Clue,
    Data,
    Format,
    ParsedFile,
    ParsedTable,
    TableFilter,
)
from graphlabel.ingest.formats.raw_bytes import GZIP, ZIP, file_head, file_size
from graphlabel.ingest.formats.registry import BINARY_FORMATS, TEXT_FORMATS, ZIP_FORMATS
from graphlabel.ingest.formats.tables.sqlite import is_sqlite, read_sqlite
from graphlabel.ingest.formats.tables.xlsx import is_xlsx, read_every_sheet
from graphlabel.ingest.formats.text import read_text
from graphlabel.ingest.formats.unsupported import other_zip_error
from graphlabel.ingest.messages import library_errors

_LONGEST_VOID = 100_000
# A run of opening brackets is left to the limit on nesting.
_VOID = re.compile(rf'(?!\[{{8}})[\s,;|"\[\]{{}}]{{{_LONGEST_VOID}}}')


def parse_file(file: IO[bytes], context: FileContext) -> ParsedFile:
    with _unpacked(file, context) as plain:
        return _parse_plain(plain, context)


def parse_tables(
    file: IO[bytes], context: FileContext, is_wanted: TableFilter
) -> list[ParsedTable]:
    """The tables of a database, the sheets of a workbook, or the one table of any other file."""
    with _unpacked(file, context) as plain:
        head = file_head(plain)
        if is_sqlite(head):
            return read_sqlite(plain, context, is_wanted)
        if head.startswith(ZIP):
            members, unpacked = _zip_members(plain, context)
            if is_xlsx(members):
                context.limits.check("document_bytes", unpacked, context.file)
                return read_every_sheet(plain, context, is_wanted)
        parsed = _parse_plain(plain, context)
    if not isinstance(parsed.content, Table):
        raise InvalidInputError(
            "wrong_part",
            f"{context.file} holds a matrix or a graph, and the part tables takes tables.",
        )
    return [ParsedTable(None, parsed.format, parsed.content, parsed.findings)]


def is_database(file: IO[bytes]) -> bool:
    head = file_head(file)
    if head.startswith(GZIP):
        with suppress(zlib.error):
            head = zlib.decompressobj(wbits=31).decompress(head, max_length=len(head))
    return is_sqlite(head)


def count_sheets(file: IO[bytes]) -> int:
    """0 for anything but a workbook."""
    if file_head(file).startswith(ZIP):
        with suppress(zipfile.BadZipFile, OSError, ValueError), zipfile.ZipFile(file) as archive:
            return sum(bool(re.match(r"xl/worksheets/[^/]+$", name)) for name in archive.namelist())
    return 0


@contextmanager
def _unpacked(file: IO[bytes], context: FileContext) -> Iterator[IO[bytes]]:
    size = file_size(file)
    if not file_head(file).startswith(GZIP):
        context.limits.check("bytes", size, context.file)
        yield file
        return
    with tempfile.TemporaryFile() as plain:
        with library_errors(context.file, "gzip"), gzip.GzipFile(fileobj=file, mode="rb") as packed:
            while block := packed.read(4 << 20):
                plain.write(block)
                context.limits.check_expansion(min(file.tell(), size), plain.tell(), context.file)
        yield plain


def _parse_plain(file: IO[bytes], context: FileContext) -> ParsedFile:
    size, head = file_size(file), file_head(file)
    if head.startswith(ZIP):
        return _parse_zip(file, context)
    for candidate in BINARY_FORMATS:
        if candidate.fits(head, context):
            return _read_as(candidate, file, size, context)
    return _parse_text(file, context)


def _zip_members(file: IO[bytes], context: FileContext) -> tuple[list[str], int]:
    """Their names, and their size once unpacked."""
    size = file_size(file)
    with library_errors(context.file, "a zip archive"), zipfile.ZipFile(file) as archive:
        members = archive.namelist()
        unpacked = sum(member.file_size for member in archive.infolist())
    context.limits.check_expansion(size, unpacked, context.file)
    return members, unpacked


def _parse_zip(file: IO[bytes], context: FileContext) -> ParsedFile:
    members, unpacked = _zip_members(file, context)
    for candidate in ZIP_FORMATS:
        if candidate.fits(members, context):
            return _read_as(candidate, file, unpacked, context)
    raise other_zip_error(members, context)


def _parse_text(file: IO[bytes], context: FileContext) -> ParsedFile:
    text, decoding = read_text(file, context)
    if not text or text.isspace():
        raise InvalidInputError("empty_file", f"{context.file} is empty. Export it again.")
    # Each empty cell or row is a byte or two to send, and far more to parse.
    if _VOID.match(text.lstrip()):
        raise InvalidInputError(
            "empty_file",
            f"{context.file} has nothing but separators and brackets in its first "
            f"{_LONGEST_VOID:,} characters. Remove its empty rows, or export it again.",
        )
    found = next(candidate for candidate in TEXT_FORMATS if candidate.fits(text, context))
    parsed = _read_as(found, text, len(text), context)
    return replace(parsed, findings=decoding + parsed.findings)


def _read_as(found: Format[Clue, Data], data: Data, size: int, context: FileContext) -> ParsedFile:
    if found.is_document:
        context.limits.check("document_bytes", size, context.file)
    return found.read(data, context)
