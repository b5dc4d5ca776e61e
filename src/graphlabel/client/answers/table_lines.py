"""Related tables and their links as text, so that a wrong guess is seen."""

import math
from collections.abc import Sequence

from graphlabel.client.answers.records import Link, Table
from graphlabel.client.terminal import printable


def table_lines(tables: Sequence[Table], links: Sequence[Link]) -> list[str]:
    """Nothing for data that did not come as tables."""
    about_tables = [
        [table.name, f"{table.rows:,}", table.id_column or "(none)", "target" * table.target]
        for table in tables
    ]
    about_links = [
        [
            link.source,
            link.to or "(no table)",
            # Rounded down, so that 100% means every value.
            "" if link.to is None else f"{math.floor(round(1000 * link.matched, 6)) / 1000:.1%}",
            ("declared" if link.declared else "inferred") + ("" if link.used else ", not used"),
        ]
        for link in links
    ]
    return [
        *_aligned(["table", "rows", "key", ""], about_tables, numbers=1),
        *_aligned(["link from", "to", "matched", ""], about_links, numbers=2),
    ]


def _aligned(titles: list[str], rows: list[list[str]], numbers: int) -> list[str]:
    """With an empty line after them. `numbers` is the column to align on the right."""
    if not rows:
        return []
    lines = [list(map(printable, row)) for row in (titles, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return [
        "  ".join(
            cell.rjust(widths[at]) if at == numbers else cell.ljust(widths[at])
            for at, cell in enumerate(line)
        ).rstrip()
        for line in lines
    ] + [""]
