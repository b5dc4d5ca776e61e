"""How much of the related tables a job reads, and the memory that it takes, from sizes alone."""

from dataclasses import dataclass
from functools import cached_property

from graphlabel.core.data.related import RelatedShape
from graphlabel.core.methods.auto.related.paths import Path, paths_of

_FEWEST_SUMMARIES, _MOST_SUMMARIES = 48, 300
_SUMMARY_CELLS = 64_000_000


@dataclass(frozen=True)
class RelatedSizes:
    shape: RelatedShape
    nodes: int
    dimensions: int
    """Of the embedding."""

    @cached_property
    def paths(self) -> list[Path]:
        return paths_of(self.shape)

    @property
    def summaries(self) -> int:
        """The most columns that they may have together."""
        return min(max(_SUMMARY_CELLS // self.nodes, _FEWEST_SUMMARIES), _MOST_SUMMARIES)

    @property
    def text_dimensions(self) -> int:
        return min(max(32_000_000 // self.nodes, 16), 192)

    @property
    def summary_columns(self) -> int:
        """About as many as they will have."""
        columns = {table.name: table.columns for table in self.shape.tables}
        return min(self.summaries, sum(8 + 6 * columns.get(each.table, 4) for each in self.paths))

    def memory(self) -> int:
        """The bytes of the tables, their indexes and the blocks."""
        shape, tables = self.shape, {table.name: table for table in self.shape.tables}
        rows = {name: table.rows for name, table in tables.items()} | {shape.target: self.nodes}
        held = sum(t.rows * (60 + 8 * t.columns + 150 * t.text_columns) for t in shape.tables)
        held += sum(12 * rows[link.source] for link in shape.links)
        longest = 0
        for path in self.paths:
            pairs = max([self.nodes, *(rows[step.table] for step in path.steps if not step.is_up)])
            longest, table = max(longest, pairs), tables.get(path.table)
            # Each column is taken to be of categories, of which a node has a few.
            held += 8 * pairs * path.ends_in_shared_rows
            held += 8 * min(pairs, 3 * self.nodes) * (table.columns if table else 2)
            texts = table.text_columns if table else 0
            held += texts * (min(200 * pairs, 160_000_000) + 4 * self.nodes * self.text_dimensions)
        return (
            held
            + 60 * longest
            + 4 * self.nodes * (2 * self.summary_columns + 3 * self.dimensions // 2)
        )
