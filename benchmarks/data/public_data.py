"""The public data sets that the benchmarks use, read from a folder beside the checkout."""

import csv
from pathlib import Path

import numpy as np
from scipy import sparse

from graphlabel.core import Dataset, from_arrays, from_pyg
from graphlabel.core.arrays import Ints
from graphlabel.core.specs.networks import APPNP, ARMA, GCN, SGC, ModelSpec

DEFAULT_FOLDER = Path(__file__).resolve().parents[3] / "shared" / "data"


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def read_truth(folder: Path) -> np.ndarray:
    return np.array([row["label"] for row in _rows(folder / "truth.csv")])


def read_dataset(folder: Path, splits: dict[str, Ints] | None = None) -> Dataset:
    """With the true labels of the nodes in `splits`. The default is the set's public split."""
    truth = read_truth(folder)
    if splits is None:
        by_node = {int(row["id"]): row["split"] for row in _rows(folder / "labels.csv")}
    else:
        by_node = {int(node): name for name, nodes in splits.items() for node in nodes}
    edges = folder / "edges.csv"
    return from_arrays(
        labels=[name if node in by_node else None for node, name in enumerate(truth)],
        splits=by_node,
        edges=np.loadtxt(edges, int, delimiter=",", skiprows=1) if edges.exists() else None,
        features={
            path.stem: sparse.load_npz(path) if path.suffix == ".npz" else np.load(path)
            for path in sorted(folder.glob("*.np[yz]"))
        },
    )


def read_citation_graph(data: Path, name: str) -> Dataset:
    """With its public split. If `data` has no such folder, PyG downloads it to a cache."""
    if (data / name / "labels.csv").exists():
        return read_dataset(data / name)
    from torch_geometric.datasets import Planetoid

    return from_pyg(Planetoid(str(Path.home() / ".cache" / "graphlabel"), name)[0])


def citation_models(name: str) -> dict[str, ModelSpec]:
    """The settings that PyG's citation benchmark has for this graph, as far as specs allow."""
    sgc, arma = {
        "cora": (SGC(), ARMA()),
        "citeseer": (SGC(hops=2, weight_decay=5e-3), ARMA(stacks=3)),
        "pubmed": (SGC(hops=2), ARMA()),
    }[name]
    return {"gcn": GCN(), "sgc": sgc, "arma": arma, "appnp": APPNP()}
