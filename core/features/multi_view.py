"""Any dataset as the multi-view methods read it: views to learn from, and graphs to mix."""

import itertools
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np

from graphlabel.core.arrays import Floats, Matrix, Sparse
from graphlabel.core.data.edges import in_unit, mean_weight, normalize_adjacency
from graphlabel.core.data.task import Task
from graphlabel.core.features.joining import joined_graph, normalized_views
from graphlabel.core.features.neighbors import NeighborRule, build_graph
from graphlabel.core.specs.methods import MethodSpec


@dataclass(frozen=True, eq=False)
class Sources:
    features: Mapping[str, Matrix]
    """Each uploaded view, normalised. Beside fewer than two, the adjacency's rows are one too."""
    graphs: Mapping[str, Sparse]
    """Each uploaded view's neighbour graph, then each relation."""
    rules: Mapping[str, NeighborRule]
    """How each uploaded view's graph was built."""

    @classmethod
    def of(cls, task: Task, spec: MethodSpec, threads: int | None = None) -> Self:
        views = normalized_views(task, spec)
        built = {name: build_graph(view, spec, threads) for name, view in views.items()}
        features = {name: view.values for name, view in views.items()}
        graphs = {name: graph.adjacency for name, graph in built.items()}
        rules = {name: graph.rule for name, graph in built.items()}
        edge_rows = None
        if len(views) < 2:
            rows = joined_graph(task, spec)
            edge_rows = in_unit(rows, mean_weight(rows))
        return cls.named(features, graphs, rules, task.relations, edge_rows)

    @classmethod
    def named(
        cls,
        features: Mapping[str, Matrix],
        graphs: Mapping[str, Sparse],
        rules: Mapping[str, NeighborRule],
        relations: Mapping[str, Sparse],
        edge_rows: Sparse | None,
    ) -> Self:
        """Adds the relations and the adjacency's rows, under names that no view has."""
        all_features, all_graphs = dict(features), dict(graphs)
        for name, adjacency in relations.items():
            all_graphs[_unused(name, all_graphs)] = adjacency
        if edge_rows is not None:
            all_features[_unused("edges", features)] = edge_rows
        return cls(all_features, all_graphs, rules)

    def own_graph(self, view: str) -> Sparse:
        """A view's graph when none is shared. Edges that are not a view join every view's own."""
        relations = [graph for name, graph in self.graphs.items() if name not in self.rules]
        if view not in self.rules:
            return union(relations)
        return union([self.graphs[view], *(relations if len(self.rules) > 1 else [])])

    def distances(self) -> Floats:
        """The paper's Figure 2: the Frobenius distance between each two graphs' D^-½ A D^-½."""
        matrices = [normalize_adjacency(graph, self_loops=False) for graph in self.graphs.values()]
        distances = np.zeros((len(matrices), len(matrices)))
        for first, second in itertools.combinations(range(len(matrices)), 2):
            differences = (matrices[first] - matrices[second]).data
            distances[first, second] = np.linalg.norm(differences.astype(np.float64))
        return distances + distances.T


def union(graphs: Iterable[Sparse]) -> Sparse:
    """The paper's combinative graph: each edge at the greatest weight that any graph gives it."""
    return reduce(lambda first, second: first.maximum(second), graphs)


def _unused(name: str, taken: Collection[str]) -> str:
    candidates = itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2)))
    return next(candidate for candidate in candidates if candidate not in taken)
