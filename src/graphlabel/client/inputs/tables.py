"""Related tables: their names, the options that describe them, and new rows for `predict`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from graphlabel.client.answers.records import Link
from graphlabel.client.databases.cells import cell
from graphlabel.client.inputs import values
from graphlabel.core.errors import InvalidInputError

_TABLE_ENDINGS = (".csv", ".tsv", ".parquet", ".feather", ".arrow", ".json", ".jsonl", ".xlsx")


def named_tables(tables: Any) -> list[tuple[str | None, Any]]:
    """A file that is given no name keeps its own."""
    if isinstance(tables, Mapping):
        return [(str(name), _as_table(str(name), table)) for name, table in tables.items()]
    if values.is_path(tables):
        return [(None, path) for path in _files_at(tables)]
    if hasattr(tables, "read"):
        name = getattr(tables, "name", None)
        return [(Path(name).name.partition(".")[0] if isinstance(name, str) else None, tables)]
    if values.is_frame(tables) or not hasattr(tables, "__iter__"):
        raise InvalidInputError(
            "invalid_input",
            '`tables` takes paths, or a mapping that names each frame, as in {"track": frame}.',
        )
    return [each for several in tables for each in named_tables(several)]


def with_table_options(
    options: Mapping[str, Any] | None,
    target_table: str | None,
    links: Any,
    ignore_tables: str | Sequence[str] | None,
) -> dict[str, Any]:
    """The keywords win over options of the same name."""
    keywords = {"target_table": target_table, "links": links, "ignore_tables": ignore_tables}
    merged = {**(options or {}), **{k: v for k, v in keywords.items() if v is not None}}
    if isinstance(ignored := merged.get("ignore_tables"), str):
        merged["ignore_tables"] = [ignored]
    elif ignored is not None:
        merged["ignore_tables"] = values.plain(ignored)
    links = merged.get("links")
    if isinstance(links, Mapping):
        links = [links] if "from" in links else list(links.items())
    if isinstance(links, list | tuple):
        merged["links"] = [_link(each) for each in links]
    return merged


def new_rows(tables: Any) -> dict[str, list[dict[str, Any]]]:
    """The `tables` of a request to `predict`."""
    if not isinstance(tables, Mapping):
        raise InvalidInputError(
            "invalid_input", '`tables` must name each table\'s new rows, as in {"track": frame}.'
        )
    return {str(name): _rows(str(name), rows) for name, rows in tables.items()}


def _rows(name: str, rows: Any) -> list[dict[str, Any]]:
    if values.is_frame(rows):
        table = values.frame_table(rows)
        # Filtering leaves gaps in pandas' row numbers, and that does not make them a column.
        is_only_index = "index" in table.column_names and "index" not in map(str, rows.columns)
        if values.is_a(rows, "pandas", "DataFrame") and is_only_index:
            table = table.drop_columns("index")
        rows = table.to_pylist()
    rows = [rows] if isinstance(rows, Mapping) else rows
    if not isinstance(rows, list | tuple) or not all(isinstance(row, Mapping) for row in rows):
        detail = f"The new rows of {name!r} must be a data frame or a list of dicts."
        raise InvalidInputError("invalid_input", detail)
    return [{str(title): _json_cell(value) for title, value in row.items()} for row in rows]


def _json_cell(value: Any) -> Any:
    """What JSON has no type for is spelled as it is when a database is read."""
    plain = values.plain(value)
    return cell(value) if isinstance(plain, str) and not hasattr(value, "tolist") else plain


def _link(link: Any) -> Any:
    """Anything else is left for the service to refuse."""
    if isinstance(link, Link):
        return {"from": link.source, "to": link.to}
    is_pair = isinstance(link, list | tuple) and len(link) == 2
    return {"from": link[0], "to": link[1]} if is_pair else link


def _as_table(name: str, table: Any) -> Any:
    if values.is_path(table) or hasattr(table, "read") or values.is_frame(table):
        return table
    if isinstance(table, Mapping):
        try:
            return pa.table({str(title): cells for title, cells in table.items()})
        except (pa.ArrowException, TypeError) as error:
            detail = f"The columns of the table {name!r} make no table: {error}."
            raise InvalidInputError("invalid_input", detail) from None
    if values.is_list_of(table, Mapping):
        return _rows(name, table)
    raise InvalidInputError(
        "invalid_input", f"The table {name!r} must be a path, a data frame or a list of dicts."
    )


def _files_at(given: Any) -> list[Any]:
    folder = Path(given).expanduser()
    if not folder.is_dir():
        return [given]
    files = [
        file
        for file in sorted(folder.iterdir())
        if file.name.lower().removesuffix(".gz").endswith(_TABLE_ENDINGS)
        and not file.name.startswith((".", "~$"))
    ]
    if not files:
        endings = ", ".join(_TABLE_ENDINGS)
        raise InvalidInputError("no_tables", f"No file in {str(folder)!r} ends in {endings}.")
    return files
