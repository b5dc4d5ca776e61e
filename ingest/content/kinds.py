"""What a file can hold, whatever its format: a table, matrices or a graph."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from numpy.typing import NDArray

from graphlabel.core.arrays import Sparse
from graphlabel.ingest.content.tables import Table

AnyMatrix: TypeAlias = NDArray[Any] | Sparse


@dataclass(frozen=True, eq=False)
class Array:
    """A matrix or a vector, whose rows have no ids of their own."""

    file: str
    values: AnyMatrix

    @property
    def rows(self) -> int:
        return int(self.values.shape[0]) if self.values.ndim else 0


@dataclass(frozen=True, eq=False)
class NamedArrays:
    """The variables of an .npz or MATLAB file, before it is known what each is for."""

    by_name: Mapping[str, AnyMatrix]
    skipped: tuple[str, ...] = ()
    """The names of those that are pickled."""


@dataclass(frozen=True, eq=False)
class MatrixBundle:
    """Matrices over the same nodes, and a table of their labels and splits."""

    views: list[Array] = field(default_factory=list)
    edges: Array | Table | None = None
    labels: Table | None = None


@dataclass(frozen=True, eq=False)
class Graph:
    """The first column of `nodes` holds the ids, and the first two of `edges` the ends."""

    nodes: Table
    edges: Table
    name_column: str | None = None
    """Where the exporting tool put the user's own ids, having numbered the nodes itself."""


Content: TypeAlias = Table | Array | NamedArrays | MatrixBundle | Graph
