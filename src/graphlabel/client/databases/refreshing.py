"""How a database is read again, for a project that was made from it."""

from collections.abc import Mapping
from typing import Any

from graphlabel.client.answers.records import Dataset
from graphlabel.client.databases.catalog import closest_spelling
from graphlabel.client.databases.reading import ignored_tables
from graphlabel.core.errors import InvalidInputError, list_names
from graphlabel.ingest.roles.node_columns import NAMED_TO_IGNORE


def refresh_options(dataset: Dataset, options: Mapping[str, Any]) -> dict[str, Any]:
    """Every row comes again, so nothing may be sent that would count twice or undo a review."""
    ignored = ignored_tables(options)
    ends = [end for link in dataset.links if link.used for end in (link.source, link.to) if end]
    tables = {
        table.name: table
        for table in dataset.tables
        if table.target or any(end.startswith(f"{table.name}.") for end in ends)
        if not closest_spelling(table.name, ignored)
    }
    if keyless := [name for name, table in tables.items() if not table.key_columns]:
        raise InvalidInputError(
            "no_key",
            f"The rows of {list_names(keyless)} have no key, so those that the project has would "
            "be added again. Name them in ignore_tables, and send their new rows as tables.",
        )
    # The database's labels may be older than a reviewer's, and would be stored as the latest.
    wants_labels = "label_column" in options
    left_out = [
        f"{file['table']}.{column['name']}"
        for file in dataset.files
        if file.get("table") in tables
        for column in file["columns"]
        if _was_named_to_ignore(column) or (column["role"] == "label" and not wants_labels)
    ]
    given = options.get("ignore_columns") or []
    left_out += given if isinstance(given, list | tuple) else [given]
    return {**options, "ignore_columns": left_out}


def _was_named_to_ignore(column: Mapping[str, Any]) -> bool:
    return column.get("note") == NAMED_TO_IGNORE and " … " not in column["name"]
