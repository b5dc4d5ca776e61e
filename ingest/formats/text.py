"""Bytes to text."""

import re
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
from charset_normalizer import from_bytes

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content.cells import matches
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings

# Among all code pages, a table's few letters fit a wrong one more often than the right one.
_USUAL_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_SET_ENCODING = "set the option encoding, for instance to utf-8, cp1252 or cp1251."


def read_text(file: IO[bytes], context: FileContext) -> tuple[str, Findings]:
    """The whole file, with `\\n` between its lines."""
    data, findings = file.read(), NO_FINDINGS
    if context.options.encoding:
        text = _decode_as_told(data, context.options.encoding, context)
    else:
        best = from_bytes(data, cp_isolation=_USUAL_ENCODINGS).best()
        if best is None:
            raise _unknown_encoding(data, context)
        text = str(best)
        if best.encoding == "cp1252" and not text.isascii():
            detail = f"it was read as Windows-1252. If letters look wrong, {_SET_ENCODING}"
            findings = context.warning("encoding_guessed", detail)
    text = _with_plain_line_ends(text.lstrip("\ufeff"))
    if "\0" in text:
        raise _nul_character(line_at(text, text.index("\0")), context)
    return text, findings


def _decode_as_told(data: bytes, encoding: str, context: FileContext) -> str:
    try:
        return data.decode(encoding)
    except (UnicodeDecodeError, LookupError) as error:
        row = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InvalidInputError(
            "unknown_format",
            f"{context.file}, row {row}: there is a byte that the encoding {encoding} does not "
            "have. Correct it, or name another encoding in the option encoding.",
        ) from error


def _unknown_encoding(data: bytes, context: FileContext) -> InvalidInputError:
    if b"\0" in data:
        return _nul_character(data.count(b"\n", 0, data.index(b"\0")) + 1, context)
    return InvalidInputError(
        "unknown_format",
        f"{context.file} is in no format that can be read, has a damaged byte, or is text whose "
        f"encoding is not clear. If it is text, {_SET_ENCODING}",
    )


def _nul_character(row: int, context: FileContext) -> InvalidInputError:
    return InvalidInputError(
        "nul_character",
        f"{context.file}, row {row}: there is a NUL character, which text cannot hold. "
        "Take it out, or save the data as UTF-8 CSV. For UTF-16 without a byte-order mark, "
        "set the option encoding to utf-16-le.",
    )


def _with_plain_line_ends(text: str) -> str:
    """A carriage return in a quoted cell is the cell's own, unless the file's lines end so."""
    if "\r" not in text:
        return text
    ending = re.search(r"\r\n|\r|\n", text)
    text = text.replace(ending[0], "\n") if ending and ending[0] != "\n" else text
    if "\r" not in text:
        return text
    quoted = r"""((?<![^\n\r,;|\t ])"(?:[^"]++|"")*+"(?![^\n\r,;|\t ]))"""
    return re.sub(rf"{quoted}|\r\n?", lambda found: found[1] or "\n", text)


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def numbered_lines(text: str, context: FileContext, comment: str = r"#([ #].*)?") -> Table:
    """The column `line`, without empty lines and comments."""
    every = pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten().cast(pa.string())
    return Table(context.file, {"line": every}).only_rows(~matches(every, rf"^\s*({comment})?$"))
