"""Vectors as word2vec, node2vec and fastText write them: a line of two sizes, then a row an id."""

import re
from dataclasses import replace

from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.formats.format import ParsedFile
from graphlabel.ingest.formats.tables.delimited import read_delimited
from graphlabel.ingest.messages import unreadable

_SIZES = re.compile(r"\s*(\d{1,10})[ \t]+(\d{1,7})[ \t]*\n\s*(.*)")


def is_word2vec(text: str) -> bool:
    """With one value a row, the sizes could as well be an id and its value."""
    sizes = _SIZES.match(text)
    if sizes and _lacks_ids(sizes):
        return bool(re.match(r"[+-]?\d*\.\d", sizes[3])) and text.strip().count("\n") == int(
            sizes[1]
        )
    if not sizes or len(sizes[3].split()) != int(sizes[2]) + 1:
        return False
    return int(sizes[2]) > 1 or ("." in sizes[3] and text.strip().count("\n") == int(sizes[1]))


def _lacks_ids(sizes: re.Match[str]) -> bool:
    return len(sizes[3].split()) == int(sizes[2])


def read_word2vec(text: str, context: FileContext) -> ParsedFile:
    sizes = _SIZES.match(text)
    assert sizes, "is_word2vec found them"
    spaced = replace(context, options=context.options.model_copy(update={"delimiter": " "}))
    # Empty lines keep the rows' numbers.
    rows = "\n" * text.count("\n", 0, sizes.start(3)) + text[sizes.start(3) :]
    parsed = read_delimited(rows, spaced)
    table = parsed.content
    assert isinstance(table, Table)
    if len(table) != int(sizes[1]):
        cause = f"its first line declares {int(sizes[1]):,} rows, and it has {len(table):,}"
        raise unreadable(context.file, "word2vec vectors", cause)
    if _lacks_ids(sizes):
        return replace(parsed, content=replace(table, header=False))
    cells = dict(zip(["id", *table.names[1:]], table.cells.values(), strict=True))
    return ParsedFile("word2vec", replace(table, cells=cells, header=True), parsed.findings)
