"""The flags for related tables, and for writing labels into a database."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphlabel.cli.exit_status import Exit
from graphlabel.cli.operating.startup import fail
from graphlabel.cli.printing import say

if TYPE_CHECKING:
    from graphlabel.client import Project, Result
    from graphlabel.client.databases.writing import Destination


def _flag(description: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=description, rich_help_panel="Tables and databases", **more)


Tables = Annotated[
    list[Path] | None,
    _flag("A table, a folder of them, a SQLite file or a workbook. May repeat.", "--tables"),
]
TargetTable = Annotated[str | None, _flag("The table whose rows get labels.", metavar="NAME")]
Links = Annotated[
    list[str] | None,
    _flag(
        "As in paper.venue_id=venue.id, in place of all other links. May repeat.",
        "--link",
        metavar="FROM=TO",
    ),
]
IgnoreTables = Annotated[
    list[str] | None, _flag("A table to leave out. May repeat.", "--ignore-table", metavar="NAME")
]
DatabaseUrl = Annotated[
    str | None,
    _flag(
        "Your database. Other users can see a flag, so give the password in PGPASSWORD.",
        "--database",
        metavar="URL",
    ),
]
Schemas = Annotated[
    list[str] | None, _flag("A schema of that database. May repeat.", "--schema", metavar="NAME")
]
WriteTable = Annotated[
    str | None, _flag("A new table of that database to write the labels to.", metavar="NAME")
]
Overwrite = Annotated[bool, _flag("Replace that table if it exists.", "--overwrite")]


def table_options(
    target_table: str | None, links: Sequence[str] | None, ignore_tables: Sequence[str] | None
) -> dict[str, Any]:
    """The options of an upload that the flags stand for."""
    flags = {"target_table": target_table, "ignore_tables": ignore_tables}
    return {k: v for k, v in (flags | {"links": [*map(_link, links or ())]}).items() if v}


def check_somewhere_to_write(
    output: Path | None,
    url: str | None,
    schemas: Sequence[str] | None,
    table: str | None,
    overwrite: bool,
) -> None:
    if output is None and table is None:
        fail("Give --output FILE, or --database URL and --write-table NAME.", Exit.BAD_INPUT)
    if url is None and (table is not None or schemas):
        fail("--write-table and --schema need --database.", Exit.BAD_INPUT)
    if overwrite and table is None:
        fail("--overwrite is for --write-table. A file is replaced without it.", Exit.BAD_INPUT)


def download_destination(
    output: Path | None,
    rows: str,
    url: str | None,
    schemas: Sequence[str] | None,
    table: str | None,
    overwrite: bool,
) -> "Destination | None":
    """For the commands that fetch rows, to which a database is only a place to write."""
    from graphlabel.client import Database
    from graphlabel.client.answers.output import check_writable
    from graphlabel.client.databases.database import destination_of

    check_somewhere_to_write(output, url, schemas, table, overwrite)
    if output:
        check_writable(output)
    if url is None:
        return None
    if table is None or rows != "labels":
        fail("--database needs --write-table, and is for --rows labels.", Exit.BAD_INPUT)
    return destination_of(Database(url, schemas or ()), table, overwrite)


def download(
    owner: "Result | Project",
    rows: Any,
    output: Path | None,
    destination: "Destination | None",
    **options: Any,
) -> None:
    """A table always has the real labels, and never the columns that only a file can take."""
    if output:
        owner.save(output, rows, **options)
    if destination:
        options.update(keep_given=True, probabilities=False, attributes=False)
        database, table = destination.database, destination.table
        count = owner.write_labels(database, table, overwrite=destination.overwrite, **options)
        say(written(count, table))


def written(count: int, table: str) -> str:
    return f"Wrote {count:,} labels to the table {table!r}."


def _link(text: str) -> dict[str, str | None]:
    source, sign, to = (part.strip() for part in text.partition("="))
    if not (source and sign):
        fail(
            f"--link takes FROM=TO, as in paper.venue_id=venue.id, not {text!r}. For a key with "
            "no table behind it, leave out TO.",
            Exit.BAD_INPUT,
        )
    return {"from": source, "to": to or None}
