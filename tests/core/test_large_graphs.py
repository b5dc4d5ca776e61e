"""What only a very large job does, tried on small ones by lowering the sizes at which it starts."""

import tempfile

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphlabel.core import label, shelf
from graphlabel.core.admission.memory import estimate_memory
from graphlabel.core.data.dataset import DatasetShape, EdgeRowsShape, ViewShape
from graphlabel.core.data.edges import build_adjacency, unreached_nodes
from graphlabel.core.engine import diffusion
from graphlabel.core.engine.cpu.large_diffusion import LargeDiffusion
from graphlabel.core.engine.devices import ops_for
from graphlabel.core.methods.auto.candidates import self_trained_ridge
from graphlabel.core.specs.methods import parse_spec
from tests.support.graphs import planted_dataset


def random_ends(nodes, edges):
    return np.random.default_rng(0).integers(nodes, size=(2, edges))


@pytest.mark.parametrize("columns", [1, 10, 17, 33, 70])
@pytest.mark.parametrize(("hops", "teleport"), [(0, 0), (1, 0), (4, 0.1)])
def test_large_diffusion_gives_the_usual_values(columns, hops, teleport):
    random = np.random.default_rng(0)
    adjacency = build_adjacency(*random_ends(60, 80), random.random(80), 60).matrix
    values = random.standard_normal((60, columns), np.float32)
    usual = diffusion.Diffusion(adjacency, ops_for("cpu"), 1)(values, hops, teleport)
    assert LargeDiffusion(adjacency)(values, hops, teleport) == pytest.approx(usual, abs=1e-5)


@pytest.mark.parametrize("repeated", ["sum", "max"])
def test_edges_without_weights_give_the_graph_of_edges_that_weigh_one(repeated):
    ends = random_ends(20, 300)
    plain, weighed = (build_adjacency(*ends, each, 21, repeated) for each in (None, np.ones(300)))
    assert (plain.matrix != weighed.matrix).nnz == 0
    assert vars(plain) | {"matrix": None} == vars(weighed) | {"matrix": None}


@pytest.mark.parametrize("edges", [0, 100, 200, 2000])
def test_unreached_nodes_are_those_of_components_without_a_start(edges):
    path = sparse.eye_array(300, k=1).tocoo()
    ends = np.c_[random_ends(300, edges), np.array(path.coords)[:, :50]]
    adjacency, starts = build_adjacency(*ends, None, 300).matrix, np.arange(300) == 0
    count, component = connected_components(adjacency)
    nodes, parts = unreached_nodes(adjacency, starts)
    assert (nodes.tolist(), parts) == (
        np.flatnonzero(component != component[0]).tolist(),
        count - 1,
    )


def test_a_job_that_is_treated_as_very_large_gives_nearly_the_same_labels(monkeypatch):
    dataset = planted_dataset(dense=True)
    usual = label(dataset, {"effort": "fast"}, device="cpu")
    monkeypatch.setattr(shelf, "BYTES_WORTH_A_FILE", 0)
    monkeypatch.setattr(diffusion, "NODES_BEYOND_CACHES", 0)
    large = label(dataset, {"effort": "fast"}, device="cpu")
    assert large.probabilities == pytest.approx(usual.probabilities, abs=0.05)
    monkeypatch.setattr(self_trained_ridge, "MOST_SELF_TRAINED_ROWS", dataset.nodes * 3 // 4)
    sampled = label(dataset, {"effort": "fast"}, device="cpu")
    assert (sampled.targets == usual.targets).mean() > 0.9


@pytest.mark.parametrize("has_room", [True, False])
def test_a_shelved_array_stays_in_memory_only_if_no_file_can_be_made(
    has_room, monkeypatch, tmp_path
):
    monkeypatch.setattr(shelf, "BYTES_WORTH_A_FILE", 0)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path if has_room else tmp_path / "missing"))
    array = np.arange(6.0).reshape(3, 2)
    shelved = shelf.Shelved(array)
    assert shelved.read().tolist() == shelved.read().tolist() == array.tolist()
    assert (shelved.read() is array) != has_room


def test_the_largest_upload_is_admitted_at_fast_in_sixteen_gibibytes():
    nodes, edges = 10**7, 10**8
    shape = DatasetShape(
        nodes=nodes,
        edges=edges,
        relations=1,
        views=(ViewShape(name="features", dimensions=32, nonzeros=32 * nodes),),
        edge_rows=(EdgeRowsShape(relation="edges", rows=edges, directed=True, columns=()),),
        train_classes=10,
        train=nodes // 100,
        val=0,
        test=0,
    )
    assert 14 * 2**30 < estimate_memory(shape, parse_spec({"effort": "fast"})) < 16 * 2**30
