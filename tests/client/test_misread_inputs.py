"""Python objects that could be misread in silence, as the service's own readers receive them."""

import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from torch_geometric.data import Data, HeteroData
from torch_geometric.transforms import ToDense, ToSparseTensor

from graphlabel import InvalidInputError, core, ingest
from graphlabel.client.inputs.uploads import upload_of

X = np.array([[0.0], [1.0], [2.0], [3.0]])
Y = pd.Series(["a", "a", "b", "b"])
ORDER = [2, 0, 3, 1]
WEIGHTS = torch.tensor([2.0, 3.0, 4.0])


def read(**parts):
    with upload_of(parts, None) as (files, _):
        uploads = [ingest.Upload(*file) for file in files]
        return ingest.read_files(uploads, ingest.Options(), ingest.Limits())


def weights(dataset):
    (relation,) = dataset.relations.values()
    entries, ids = relation.tocoo(), dataset.node_ids
    found = zip(entries.row, entries.col, entries.data, strict=True)
    return {(ids[u], ids[v]): weight for u, v, weight in found if ids[u] < ids[v]}


def chain(**more):
    edge_index = torch.tensor([[2, 0, 1], [3, 1, 2]])
    return Data(x=torch.eye(4), edge_index=edge_index, y=torch.tensor([0, -1, -1, 1]), **more)


@pytest.fixture(params=["client", "core"])
def from_pyg(request):
    return core.from_pyg if request.param == "core" else lambda data: read(graph=data).dataset


@pytest.mark.filterwarnings("ignore:Sparse")
@pytest.mark.parametrize(
    "make",
    [
        lambda: ToSparseTensor()(chain(edge_weight=WEIGHTS)),
        lambda: ToSparseTensor(layout=torch.sparse_coo)(chain(weight=WEIGHTS)),
        lambda: ToDense()(chain(edge_attr=WEIGHTS)),
        lambda: chain(weight=WEIGHTS),
        lambda: chain(edge_weight=WEIGHTS[:, None].bfloat16()),
    ],
)
def test_a_pyg_graph_keeps_its_edges_and_weights(from_pyg, make):
    dataset = from_pyg(make())
    assert weights(dataset) == {("2", "3"): 2, ("0", "1"): 3, ("1", "2"): 4}
    (rows,) = dataset.edge_rows.values()
    assert (rows.sources < rows.targets).all()


def test_a_pyg_graph_keeps_whatever_else_its_edges_have(from_pyg):
    data = chain(edge_attr=WEIGHTS[:, None], time=WEIGHTS * 2, edge_type=torch.tensor([0, 1, 0]))
    (rows,) = from_pyg(data).edge_rows.values()
    assert {column.name for column in rows.columns} == {"edge_attr_0", "time", "edge_type"}


def test_a_pyg_graph_of_several_kinds_is_refused(from_pyg):
    with pytest.raises(InvalidInputError, match="to_homogeneous"):
        from_pyg(HeteroData({"paper": {"x": torch.eye(2)}}))


@pytest.mark.parametrize(
    "parts",
    [
        {"features": X[ORDER], "labels": Y[ORDER]},
        {"features": X[ORDER].tolist(), "labels": Y[ORDER].to_frame("label")},
        {"features": pd.DataFrame({"x": X[:, 0]}).iloc[ORDER], "labels": Y[ORDER].to_numpy()},
        {"features": {"one": X[1:]}, "labels": Y[1:]},
        {"features": [X[ORDER], pd.DataFrame(X).iloc[ORDER]], "labels": {0: "a"}},
    ],
)
def test_a_shuffled_index_beside_a_matrix_is_in_doubt(parts):
    with pytest.raises(InvalidInputError, match="by position or by index"):
        read(**parts)


@pytest.mark.parametrize(
    "parts",
    [
        {"features": X, "labels": Y[[3, 0, 2]]},
        {"features": X[ORDER], "labels": Y[ORDER], "nodes": ORDER},
        {"features": pd.DataFrame({"x": X[:, 0]}).iloc[ORDER], "labels": Y[ORDER]},
        {"features": pd.DataFrame({"x": X[:, 0]}).iloc[ORDER], "labels": Y},
    ],
)
def test_an_index_that_leaves_no_doubt_is_followed(parts):
    dataset = read(**parts).dataset
    labels = dict(zip(dataset.node_ids, dataset.labels.names(), strict=True))
    assert [labels[node] for node in "023"] == ["a", "b", "b"]


def test_the_library_has_the_same_doubt():
    with pytest.raises(InvalidInputError, match="by position or by index"):
        core.from_arrays(features=X, labels=Y[ORDER])
    together = core.from_arrays(features=pd.DataFrame(X).iloc[ORDER], labels=Y[ORDER])
    assert together.labels.names() == Y[ORDER].tolist()


@pytest.mark.parametrize("kind", [nx.MultiGraph, nx.MultiDiGraph])
def test_a_multigraphs_keys_are_no_weights(kind):
    graph = kind([("a", "b"), ("a", "b"), ("a", "b"), ("b", "c")])
    wanted = weights(read(edges=list(graph.edges())).dataset)
    for edges in (graph.edges, graph.edges(keys=True), graph.edges(keys=True, data=True)):
        assert weights(read(edges=edges).dataset) == wanted


def test_a_mapping_of_neighbours_keeps_their_weights():
    neighbors = {"a": {"b": {"weight": 1e20}, "c": 3}}
    assert weights(read(edges=neighbors).dataset) == pytest.approx(
        {("a", "b"): 1e20, ("a", "c"): 3}
    )


def test_a_graph_that_networkx_read_keeps_its_files_defaults():
    graph = nx.Graph(node_default={"town": "Rome"}, edge_default={"weight": 5.0})
    graph.add_nodes_from([("a", {"town": "Oslo"}), "b", "c"])
    graph.add_edges_from([("a", "b", {"weight": 2.0}), ("b", "c")])
    file = "\n".join(nx.generate_graphml(graph)).encode()
    for source in (io.BytesIO(file), nx.read_graphml(io.BytesIO(file))):
        found = read(graph=source)
        assert found.attributes["town"].to_pylist() == ["Oslo", "Rome", "Rome"]
        assert weights(found.dataset) == {("a", "b"): 2, ("b", "c"): 5}


@pytest.mark.parametrize(
    "parts",
    [
        {"edges": [(2.0**53, 1.0), (2, 3)]},
        {"edges": np.array([[2.0**60, 1], [2, 3], [3, 4]])},
        {"edges": pd.DataFrame({"source": [2.0**60, 1], "target": [2, 3]})},
        {"labels": {2.0**60: "a", 1: "b"}},
        {"nodes": pd.Series([2**24 + 1, 1], dtype="float32")},
        {"nodes": [{"id": 2.0**60}, {"id": 1}]},
        {"graph": nx.Graph([(2.0**60, 1)])},
    ],
)
def test_float_ids_that_may_have_been_rounded_are_refused(parts):
    with pytest.raises(InvalidInputError) as refusal:
        read(**parts)
    assert refusal.value.code == "rounded_ids"


def test_the_library_refuses_rounded_ids_too():
    with pytest.raises(InvalidInputError, match="too large to be exact"):
        core.from_arrays(labels=["a", "b"], node_ids=[2.0**60, 1.0])
