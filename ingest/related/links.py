"""A link between two tables, and the rows that it joins."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphlabel.core.arrays import Ints
from graphlabel.core.data.related import NO_ROW
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content.cells import is_among, positions
from graphlabel.ingest.messages import quote
from graphlabel.ingest.related.keys import KeyValues, loosened
from graphlabel.ingest.related.sent_tables import SentTable
from graphlabel.ingest.schemas.report import LinkReport


@dataclass(frozen=True, eq=False)
class TableLink:
    source: SentTable
    columns: tuple[str, ...]
    parent: SentTable | None = None
    """None for a key with no table behind it."""
    to_columns: tuple[str, ...] = ()
    declared: bool = False
    absent: str | None = None
    """The table that a database declares for this key, which counts if there is no `parent`."""

    @property
    def name(self) -> str:
        return self.source.describe(self.columns)

    @property
    def to(self) -> str | None:
        return self.parent.describe(self.to_columns) if self.parent else None

    @property
    def values(self) -> KeyValues:
        return self.source.values(self.columns)

    @cached_property
    def rows(self) -> Ints:
        """The parent's row for each of the source's, both in the order in which they were sent."""
        if self.parent is None:
            return self.values.codes
        use = f"{quote(self.name)} cannot refer to it"
        check_unique(self.parent, self.to_columns, use, "or change the option links")
        return self.values.rows_in(self.parent.values(self.to_columns))

    @property
    def matched(self) -> float:
        found = int(np.count_nonzero(self.rows != NO_ROW))
        return found / self.values.filled if self.values.filled else 1.0

    def respelled(self) -> tuple[str, str] | None:
        """A key that is found only in another case or with other zeros, and the key that it is."""
        if self.parent is None:
            return None
        own, theirs = self.values.distinct, self.parent.values(self.to_columns)
        missed = own.filter(~is_among(own, theirs.distinct))
        found = positions(loosened(missed), theirs.loose) if len(missed) else np.empty(0)
        if not (found >= 0).any():
            return None
        first = int((found >= 0).argmax())
        return missed[first].as_py(), theirs.distinct[int(found[first])].as_py()

    def report(self, used: bool = True) -> LinkReport:
        return LinkReport.model_validate(
            {"from": self.name, "to": self.to, "declared": self.declared}
            | {"matched": self.matched, "used": used}
        )


def check_unique(sent: SentTable, columns: Sequence[str], use: str, otherwise: str) -> None:
    values = sent.values(columns)
    if values.is_unique:
        return
    times = np.bincount(values.codes[values.codes != NO_ROW])
    repeated = int((times > 1).argmax())
    first, second = (sent.table.row(int(i)) for i in np.flatnonzero(values.codes == repeated)[:2])
    raise InvalidInputError(
        "key_not_unique",
        f"The key {quote(sent.describe(columns))} is not unique, so {use}: "
        f"{quote(values.distinct[repeated])} is in {first} and {second} of {sent.context.file}. "
        f"Keep one row for each key, {otherwise}.",
    )
