"""A spectral embedding: where each node lies among the graph's communities.

It is drawn from the leading eigenvectors of (A + I), scaled on both sides by (degree + τ)^-½.
Without τ, the leading ones would describe a few nodes that dangle from the rest (Qin and Rohe's
regularised spectral clustering). DeepWalk factorises a function of much the same matrix.
"""

from typing import Self

import numpy as np
from numpy.random import Generator

from graphlabel.core.arrays import Floats, Sparse
from graphlabel.core.features.products import product
from graphlabel.core.methods.auto.candidate import Vicinity
from graphlabel.core.methods.auto.inputs.spaces import Spaces, directions_from_center, orthonormal
from graphlabel.core.saved.records import Array, Record

_SHARE_OF_MEAN_DEGREE = 0.25
_FILTER_DEGREES = (4, 8, 8)
_POWER = 2


class Structure(Record):
    coordinates: Array
    """What each of the dataset's nodes passes to its neighbours."""
    added_degree: float
    """τ."""
    center: Array

    @classmethod
    def fit(cls, spaces: Spaces, dimensions: int, random: Generator) -> tuple[Self, Floats]:
        """Also each node's row."""
        degrees = _degrees(spaces.adjacency)
        added = 1 + _SHARE_OF_MEAN_DEGREE * float(degrees.mean(dtype=np.float64))
        scales = np.sqrt((degrees + 1) / (degrees + added))
        basis, values, turn = _leading_subspace(spaces, scales, dimensions, random)
        # The first eigenvector says little but a node's degree, so it counts as the second does.
        second = max(float(values[-2:][0]), 1e-6)
        # A row is its neighbours' sum, which multiplies by the eigenvalues once more.
        weights = (values.clip(0, second) / second) ** _POWER / values.clip(1e-3)
        coordinates = product(basis, (turn * weights) @ turn.T)
        coordinates /= np.sqrt(degrees + added)
        rows, center = directions_from_center(product(spaces.adjacency, coordinates), None)
        return cls(coordinates=coordinates, added_degree=added, center=center), rows

    def rows_of_new_nodes(self, vicinity: Vicinity) -> Floats:
        """From their neighbours, as for the dataset's own nodes."""
        count = vicinity.new.count
        edges = vicinity.spaces.adjacency[:count]
        from_old = edges[:, count:] @ self.coordinates[vicinity.old_nodes]
        sums, among_new, sizes = from_old, edges[:, :count], _degrees(edges) + self.added_degree
        for _ in range(vicinity.data.rules.settling_steps if among_new.nnz else 0):
            sums = from_old + among_new @ (sums / sizes)
        return directions_from_center(sums, self.center)[0]


def _degrees(adjacency: Sparse) -> Floats:
    degrees: Floats = adjacency.sum(1, np.float32)[:, None]
    return degrees


def _leading_subspace(
    spaces: Spaces, scales: Floats, dimensions: int, random: Generator
) -> tuple[Floats, Floats, Floats]:
    """An orthonormal basis, and the eigenvalues and eigenvectors of the matrix within it.

    Each round applies a Chebyshev polynomial that is small up to the least eigenvalue found so far,
    and steep beyond. That takes far fewer products than plain powers of the matrix.
    """

    def times_matrix(values: Floats) -> Floats:
        spread = spaces.diffuse(values * scales, 1, 0)
        spread *= scales
        return spread

    basis: Floats = random.standard_normal((len(scales), min(len(scales), dimensions)), np.float32)
    cut = 0.0
    for degree in _FILTER_DEGREES:
        middle, reach = (cut - 1) / 2, (cut + 1) / 2
        before, basis = basis, (times_matrix(basis) - middle * basis) / reach
        for _ in range(degree - 1):
            after = times_matrix(basis)
            after -= middle * basis
            after *= 2 / reach
            after -= before
            before, basis = basis, after
        basis = orthonormal(basis)
        values, turn = np.linalg.eigh(product(basis.T, times_matrix(basis)))
        cut = max(0.0, float(values[0]))
    return basis, values, turn
