"""Bytes to text."""

from typing import IO

from charset_normalizer import from_bytes

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings, note

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_text(file: IO[bytes], context: FileContext) -> tuple[str, Findings]:
    """The whole file, with `\\n` between its lines."""
    encodings = [context.options.encoding] if context.options.encoding else _ENCODINGS
    # Tables are not prose, so the first encoding that fits is surer than the likeliest-looking.
    match = from_bytes(
        file.read(),
        cp_isolation=encodings,
        steps=1,
        chunk_size=1,
        threshold=100,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InvalidInputError(
            "unknown_format",
            f"{context.file} is in no format that can be read, or is text in an unknown encoding. "
            "Save it as UTF-8, or name its encoding in the option encoding.",
        )
    text = str(match).lstrip("\ufeff")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        raise InvalidInputError(
            "nul_character",
            f"{context.file}, row {line_at(text, text.index(chr(0)))}: there is a NUL character. "
            "Take it out, or save the data as UTF-8 CSV. For UTF-16 without a byte-order mark, "
            "set the option encoding to utf-16-le.",
        )
    if match.encoding == "cp1252":
        return text, note("Read as Windows-1252. If letters look wrong, set the option encoding.")
    return text, NO_FINDINGS


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
