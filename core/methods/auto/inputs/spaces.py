"""The descriptions of the nodes that `auto`'s candidates learn from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.random import Generator
from scipy import linalg

from graphlabel.core.arrays import Floats, Ints, Matrix, Sparse, count_nonzero, to_dense
from graphlabel.core.data.dataset import View
from graphlabel.core.data.edges import mean_weight
from graphlabel.core.features.joining import side_by_side
from graphlabel.core.features.normalization import unit_rows
from graphlabel.core.features.products import product
from graphlabel.core.methods.auto.inputs.features import text_columns
from graphlabel.core.offloading import ELEMENTWISE, offloadable
from graphlabel.core.resources import NODES_BEYOND_CACHES
from graphlabel.core.saved.records import Record

if TYPE_CHECKING:
    from graphlabel.core.engine.diffusion import Diffusion
    from graphlabel.core.engine.graph import Graph

Space = Literal[
    "features", "words", "compact", "blended", "smoothed", "convolved", "neighborhood", "position"
]


class Geometry(Record):
    """How the spaces are drawn from the graph. The defaults are format 1's: tune `GEOMETRY`."""

    hops: int = 10
    teleport: float = 0.1
    blending_teleport: float = 0.3
    convolutions: int = 3
    degree_bins: Sequence[float] = tuple(step / 2 for step in range(15))
    """The centres of soft bins of log(1 + degree)."""
    degree_sharpness: float = 4
    degree_weight: float = 0.5


GEOMETRY = Geometry()
_ROWS_AT_ONCE = 2**16


def edge_unit(adjacency: Sparse) -> float:
    """The weight of a node's own voice: the mean edge's, unless a few heavy edges make the mean."""
    if not adjacency.nnz:
        return 1.0
    typical = min(mean_weight(adjacency), 3 * float(np.median(adjacency.data)))
    if adjacency.shape[0] >= NODES_BEYOND_CACHES and abs(typical - 1) < 1e-3:
        return 1.0  # A few repeated edges are not worth a copy of all the weights.
    # The floors keep every weight finite in float32 once it is divided by the unit.
    return max(typical, 1e-30 * float(adjacency.data.max()), 1e-37)


def positions(diffuse: "Diffusion", nodes: int, dimensions: int, random: Generator) -> Floats:
    """Coordinates in which well-connected nodes lie close: the graph's smoothest directions."""
    values: Floats = random.standard_normal((nodes, min(nodes, dimensions)), np.float32)
    for _ in range(3):
        values = diffuse(values, GEOMETRY.hops, GEOMETRY.teleport)
        values = orthonormal(values)
    return diffuse(values, 3, 0)


@offloadable("orthonormal", lambda values: 4 * values.size * values.shape[1])
def orthonormal(values: Floats) -> Floats:
    basis: Floats = linalg.qr(values, mode="economic", overwrite_a=True)[0]
    return basis


@offloadable("directions_from_center", lambda values, _: 3 * ELEMENTWISE * values.size)
def directions_from_center(values: Floats, center: Floats | None) -> tuple[Floats, Floats]:
    """Also the centre, by default the mean direction. A row that says nothing stays zero."""
    values = unit_rows(values)
    center = values.mean(0, np.float64).astype(np.float32) if center is None else center
    np.subtract(values, center, out=values, where=values.any(1, keepdims=True))
    # In place, a block at a time: on a large graph one more copy would set the job's peak.
    for first in range(0, len(values), _ROWS_AT_ONCE):
        values[first : first + _ROWS_AT_ONCE] = unit_rows(values[first : first + _ROWS_AT_ONCE])
    return values, center


@dataclass(eq=False)
class Spaces:
    """Each is made when it is first asked for, and kept if several candidates use it."""

    views: Mapping[str, View]
    joined_views: Matrix | None
    axes: Floats | None
    find_positions: Callable[[], Floats]
    adjacency: Sparse
    diffuse: "Diffusion"
    geometry: Geometry
    centers: dict[str, Floats]
    """The mean of each space. It gains those that it lacks."""
    first_rows: int | None = None
    """If set, `views` and the spaces that are drawn from a node's surroundings hold only those."""
    class_names: Floats | None = None
    """[classes, columns of `joined_views`]."""
    is_symmetric: bool = True
    """Whether `adjacency` is. Stand-ins for known nodes have one-way edges."""
    _graphs: dict[Space, "Graph"] = field(default_factory=dict)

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
        return self.find_positions()

    @property
    def positions_if_used(self) -> Floats | None:
        return vars(self).get("positions")

    @cached_property
    def compact(self) -> Floats:
        """The features in few dimensions, or without features, the positions."""
        if self.joined_views is None or self.axes is None:
            return unit_rows(self.positions)
        if self.axes.shape[0] == self.axes.shape[1]:
            return to_dense(self.joined_views)
        return product(self.joined_views, self.axes)

    @property
    def features(self) -> Matrix:
        return self.compact if self.joined_views is None else self.joined_views

    @property
    def words(self) -> Matrix:
        return side_by_side([counts for _, counts in text_columns(self.views)])

    def class_names_in(self, space: Space) -> Floats | None:
        """Each class's name as a row of a space, if it has a place there."""
        if self.class_names is None or space == "features":
            return self.class_names
        if space in ("words", "neighborhood", "position"):
            return None
        assert self.axes is not None
        if space not in ("compact", *self.centers):
            self[space]  # The space's centre must come from the nodes.
        compact: Floats = self.class_names @ self.axes
        return compact if space == "compact" else self._centered(space, compact)

    @property
    def for_networks(self) -> Space:
        """Sparse features as they are; otherwise the compact ones, which are faster."""
        return "features" if count_nonzero(self.features) <= self.compact.size else "compact"

    @cached_property
    def smoothed(self) -> Floats:
        return self._centered("smoothed", self._smooth(self.compact))

    @cached_property
    def blended(self) -> Floats:
        """Smoothed less, so that a node keeps more of what sets it apart from its neighbours."""
        hops, teleport = self.geometry.hops, self.geometry.blending_teleport
        return self._centered("blended", self._spread(self.compact, hops, teleport))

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
        edges = self.adjacency if self.first_rows is None else self.adjacency[: self.first_rows]
        width, bins = self.compact.shape[1], len(self.geometry.degree_bins)
        neighbors = self._centered("neighbors", product(edges, self.compact))
        space = np.empty((len(neighbors), 2 * width + bins), np.float32)
        space[:, width : 2 * width] = neighbors
        del neighbors  # This is the widest space, so its parts are made one at a time.
        space[:, :width] = self._centered("own", self.compact[: self.first_rows])
        degrees, of_node = np.unique(np.diff(edges.indptr), return_inverse=True)
        space[:, 2 * width :] = self._in_bins(degrees)[of_node]
        return space

    def _in_bins(self, degrees: Ints) -> Floats:
        bins = np.array(self.geometry.degree_bins, np.float32)
        distances = np.minimum(np.log1p(degrees, dtype=np.float32)[:, None], bins[-1]) - bins
        nearness = np.exp(-self.geometry.degree_sharpness * distances**2)
        binned: Floats = unit_rows(nearness) * self.geometry.degree_weight
        return binned

    def _smooth(self, values: Floats) -> Floats:
        return self._spread(values, self.geometry.hops, self.geometry.teleport)

    def _spread(self, values: Floats, hops: int, teleport: float) -> Floats:
        if self.first_rows is None or self.first_rows >= values.shape[1] or not self.is_symmetric:
            return self.diffuse(values, hops, teleport)[: self.first_rows]
        # Propagation is symmetric, so what reaches a node is what would spread from it.
        reach = self.diffuse(np.eye(len(values), self.first_rows, dtype=np.float32), hops, teleport)
        spread: Floats = np.einsum("nr,nc->rc", reach, values)
        return spread

    def _centered(self, name: str, values: Floats) -> Floats:
        directions, self.centers[name] = directions_from_center(values, self.centers.get(name))
        return directions
