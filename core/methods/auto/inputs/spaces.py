"""The descriptions of the nodes that `auto`'s candidates learn from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal, Self

import numpy as np
from numpy.random import Generator
from scipy import linalg, sparse

from graphlabel.core.arrays import Floats, Matrix, Sparse, count_nonzero, density, to_dense
from graphlabel.core.data.dataset import View
from graphlabel.core.data.edges import mean_weight
from graphlabel.core.features.joining import side_by_side
from graphlabel.core.features.normalization import Scaler, unit_rows
from graphlabel.core.saved.records import Record
from graphlabel.core.specs.methods import Normalize

if TYPE_CHECKING:
    from graphlabel.core.engine.diffusion import Diffusion
    from graphlabel.core.engine.graph import Graph

Space = Literal["features", "compact", "smoothed", "convolved", "neighborhood", "position"]


class Geometry(Record):
    """How the spaces are drawn from the graph. The defaults are format 1's: tune `GEOMETRY`."""

    hops: int = 10
    teleport: float = 0.1
    convolutions: int = 3
    degree_bins: Sequence[float] = tuple(step / 2 for step in range(15))
    """The centres of soft bins of log(1 + degree)."""
    degree_sharpness: float = 4
    degree_weight: float = 0.5


GEOMETRY = Geometry()


def edge_unit(adjacency: Sparse) -> float:
    """The weight of a node's own voice: the mean edge's, unless a few heavy edges make the mean."""
    if not adjacency.nnz:
        return 1.0
    typical = min(mean_weight(adjacency), 3 * float(np.median(adjacency.data)))
    # The floors keep every weight finite in float32 once it is divided by the unit.
    return max(typical, 1e-30 * float(adjacency.data.max()), 1e-37)


@dataclass(frozen=True, eq=False)
class Encoder:
    """All views as one matrix of unit rows, in which each view has the same say."""

    scalers: Mapping[str, Scaler]

    @classmethod
    def fit(cls, views: Mapping[str, View], mode: Normalize) -> Self:
        return cls({name: Scaler.fit(view, mode) for name, view in views.items()})

    def apply(self, views: Mapping[str, View]) -> Matrix:
        parts = [_directions(scaler, views[name]) for name, scaler in self.scalers.items()]
        joined = parts[0] if len(parts) == 1 else unit_rows(side_by_side(parts))
        # The values decide the storage, so that a file's format cannot change a result.
        return to_dense(joined) if density(joined) >= 0.5 else sparse.csr_array(joined)


def _directions(scaler: Scaler, view: View) -> Matrix:
    values = scaler.apply(view)
    if scaler.standardizes:
        # With a constant beside them, measurements keep their size in their direction.
        constant = np.ones((len(values), 1), np.float32)
        constant[view.missing] = 0
        values = np.hstack([values, constant])
    return unit_rows(values)


def principal_axes(features: Matrix, dimensions: int, random: Generator) -> Floats:
    """[columns, dimensions], turned at random so that dropout never hits a whole axis."""
    if features.shape[1] <= dimensions:
        return np.eye(features.shape[1], dtype=np.float32)
    # scikit-learn takes a second to import, and most other jobs never need it.
    from sklearn.utils.extmath import randomized_svd

    seed = int(random.integers(2**31))
    rank = min(dimensions, *features.shape)
    _, _, axes = randomized_svd(features, rank, n_iter=3, random_state=seed)
    turn = np.linalg.qr(random.standard_normal((len(axes), len(axes))))[0]
    turned: Floats = (axes.T @ turn).astype(np.float32)
    return turned


def positions(diffuse: "Diffusion", nodes: int, dimensions: int, random: Generator) -> Floats:
    """Coordinates in which well-connected nodes lie close: the graph's smoothest directions."""
    values: Floats = random.standard_normal((nodes, min(nodes, dimensions)), np.float32)
    for _ in range(3):
        values = diffuse(values, GEOMETRY.hops, GEOMETRY.teleport)
        values = linalg.qr(values, mode="economic", overwrite_a=True)[0]
    return diffuse(values, 3, 0)


class Spaces:
    """Each is made when it is first asked for, and kept if several candidates use it."""

    def __init__(
        self,
        features: Matrix | None,
        axes: Floats | None,
        positions: Callable[[], Floats],
        adjacency: Sparse,
        diffuse: "Diffusion",
        geometry: Geometry,
        centers: dict[str, Floats],
        first_rows: int | None = None,
    ) -> None:
        """`centers` holds the mean of each space, and gains those that it lacks.

        With `first_rows`, the spaces that are drawn from a node's surroundings hold only those.
        """
        self._rows, self.geometry = first_rows, geometry
        self._features, self.axes, self._positions = features, axes, positions
        self.adjacency, self.diffuse, self.centers = adjacency, diffuse, centers
        self._graphs: dict[Space, Graph] = {}

    def __getitem__(self, space: Space) -> Matrix:
        return getattr(self, space)

    def graph(self, space: Space) -> "Graph":
        """A space and the adjacency, as networks read them."""
        from graphlabel.core.engine.graph import Graph

        if space not in self._graphs:
            self._graphs[space] = Graph(self[space], self.adjacency, self.diffuse.ops)
        return self._graphs[space]

    @cached_property
    def positions(self) -> Floats:
        return self._positions()

    @property
    def positions_if_used(self) -> Floats | None:
        return vars(self).get("positions")

    @cached_property
    def compact(self) -> Floats:
        """The features in few dimensions, or without features, the positions."""
        if self._features is None or self.axes is None:
            return unit_rows(self.positions)
        if self.axes.shape[0] == self.axes.shape[1]:
            return to_dense(self._features)
        return self._features @ self.axes

    @property
    def features(self) -> Matrix:
        return self.compact if self._features is None else self._features

    @property
    def for_networks(self) -> Space:
        """Sparse features as they are; otherwise the compact ones, which are faster."""
        return "features" if count_nonzero(self.features) <= self.compact.size else "compact"

    @cached_property
    def smoothed(self) -> Floats:
        return self._centered("smoothed", self._smooth(self.compact))

    @property
    def convolved(self) -> Floats:
        """As in SGC. With no teleport, a node's own noise averages out among many neighbours."""
        convolved = self._spread(self.compact, self.geometry.convolutions, teleport=0)
        return self._centered("convolved", convolved)

    @property
    def position(self) -> Floats:
        return self._centered("position", self._smooth(self.positions))

    @property
    def neighborhood(self) -> Floats:
        """A node's features, its neighbours' and its degree, kept apart.

        Smoothing assumes that neighbours are alike. This space leaves the model to find out.
        """
        edges = self.adjacency if self._rows is None else self.adjacency[: self._rows]
        sizes = np.log1p(np.diff(edges.indptr), dtype=np.float32)[:, None]
        bins = np.array(self.geometry.degree_bins, np.float32)
        distances = np.minimum(sizes, bins[-1]) - bins
        degrees = np.exp(-self.geometry.degree_sharpness * distances**2)
        parts: Sequence[Floats] = [
            self._centered("own", self.compact[: self._rows]),
            self._centered("neighbors", edges @ self.compact),
            unit_rows(degrees) * self.geometry.degree_weight,
        ]
        return np.hstack(parts)

    def _smooth(self, values: Floats) -> Floats:
        return self._spread(values, self.geometry.hops, self.geometry.teleport)

    def _spread(self, values: Floats, hops: int, teleport: float) -> Floats:
        if self._rows is None or self._rows >= values.shape[1]:
            return self.diffuse(values, hops, teleport)[: self._rows]
        # Propagation is symmetric, so what reaches a node is what would spread from it.
        reach = self.diffuse(np.eye(len(values), self._rows, dtype=np.float32), hops, teleport)
        spread: Floats = np.einsum("nr,nc->rc", reach, values)
        return spread

    def _centered(self, name: str, values: Floats) -> Floats:
        """Directions from the mean direction. A row that says nothing stays zero."""
        values = unit_rows(values)
        center = self.centers.setdefault(name, values.mean(0, np.float64).astype(np.float32))
        np.subtract(values, center, out=values, where=values.any(1, keepdims=True))
        return unit_rows(values)
