"""Which view each raw attribute of a new node belongs to."""

from collections.abc import Mapping

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.columns.encoders import Encoder, ViewEncoding
from graphlabel.ingest.content.records import Record
from graphlabel.ingest.messages import examples, quote

AttributeRecords = dict[int, Record]
"""The attributes of the nodes that have some, by the position of the node."""


def attributes_by_view(
    records: AttributeRecords, encodings: Mapping[str, ViewEncoding]
) -> dict[str, AttributeRecords]:
    """A column is named as it is, or as `view.column`."""
    users: dict[str, dict[str, Encoder]] = {}
    for view, encoding in encodings.items():
        for encoder in encoding.encoders:
            users.setdefault(encoder.column, {})[view] = encoder
    columns = list(users)
    for view, encoding in encodings.items():
        users = {f"{view}.{each.column}": {view: each} for each in encoding.encoders} | users
    unused = {
        prefix + name
        for view, encoding in encodings.items()
        for name in encoding.unused
        for prefix in ("", f"{view}.")
    }
    by_view: dict[str, AttributeRecords] = {}
    checked: set[str] = set()
    for row, record in records.items():
        if unknown := [name for name in record if name not in users and name not in unused]:
            mend = (
                f"Its columns are {examples(columns, 20)}." if users else "Send features instead."
            )
            raise InvalidInputError(
                "unknown_attribute",
                f"nodes, row {row + 1}: the dataset has no column {examples(unknown)}. {mend}",
            )
        for name in (name for name in record if name in users and name not in checked):
            _check_unambiguous(name, users[name], row)
            checked.add(name)
        for name, value in record.items():
            for view, encoder in users.get(name, {}).items():
                by_view.setdefault(view, {}).setdefault(row, {})[encoder.column] = value
    return by_view


def _check_unambiguous(name: str, users: dict[str, Encoder], row: int) -> None:
    """Views that fitted a column alike hold copies of one column."""
    first, *others = users.values()
    if any(other != first for other in others):
        raise InvalidInputError(
            "ambiguous_attribute",
            f"nodes, row {row + 1}: several views have a column {quote(name)}. Say which is "
            f"meant, as in {examples(f'{view}.{name}' for view in users)}.",
        )
