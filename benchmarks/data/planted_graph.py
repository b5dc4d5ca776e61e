"""Generated graphs of any size, whose classes are known."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from graphlabel.core import Dataset, from_arrays

# This share of the edges join two nodes of a class, and the rest join any two.
EDGES_WITHIN_CLASS = 0.5
# The length of each class's mean, beside noise of deviation 1 in every column.
SIGNAL = 1.5


@dataclass(frozen=True)
class PlantedGraph:
    truth: np.ndarray
    labeled: np.ndarray
    edges: np.ndarray
    features: np.ndarray

    def dataset(self) -> Dataset:
        return from_arrays(
            labels={node: self.truth[node] for node in self.labeled},
            edges=self.edges,
            features=self.features if self.features.size else None,
            node_ids=range(len(self.truth)),
        )

    def write(self, folder: Path) -> dict[str, Path]:
        """The files to upload, by the name of their part."""
        import pyarrow as pa
        from pyarrow import csv

        tables = {
            "edges": {"source": self.edges[:, 0], "target": self.edges[:, 1]},
            "labels": {"id": self.labeled, "label": self.truth[self.labeled]},
        }
        paths = {part: folder / f"{part}.csv" for part in tables}
        for part, columns in tables.items():
            csv.write_csv(pa.table(columns), paths[part])
        np.save(folder / "features.npy", self.features)
        return paths | {"features": folder / "features.npy"}


def planted_graph(nodes, edges_per_node=10, dimensions=64, classes=10, labeled_share=0.01, seed=0):
    """A node's number says nothing of its class or its neighbours, so no cache is favoured."""
    random = np.random.default_rng(seed)
    by_class = random.permutation(nodes)
    truth = np.empty(nodes, int)
    truth[by_class] = np.arange(nodes) % classes

    sources, targets = random.integers(nodes, size=(2, edges_per_node * nodes))
    classmates = by_class[targets % (nodes // classes) * classes + truth[sources]]
    targets = np.where(random.random(len(targets)) < EDGES_WITHIN_CLASS, classmates, targets)

    means = random.standard_normal((classes, dimensions), np.float32)
    means *= SIGNAL / np.linalg.norm(means, axis=1, keepdims=True).clip(1e-6)
    features = random.standard_normal((nodes, dimensions), np.float32) + means[truth]
    labeled = np.sort(by_class[: max(classes, round(labeled_share * nodes))])
    return PlantedGraph(truth, labeled, np.c_[sources, targets], features)
