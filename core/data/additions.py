"""Rows and edges that were added to a graph, before they are encoded."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True, eq=False)
class Addition:
    """`ingest` makes and reads the tables, and the store keeps them without looking inside."""

    views: Mapping[str, "pa.Table"]
    relations: Mapping[str, "pa.Table"]
    tables: Mapping[str, "pa.Table"] = field(default_factory=dict)
    """Rows of related tables, and the keys of the target table's."""
