"""Directions and columns of edges, from whatever holds them."""

import igraph
import networkx as nx
import pandas as pd
import pytest

from graphlabel import ApiError
from graphlabel.client.inputs.frames import Columns
from graphlabel.client.inputs.new_nodes import grown_graph_body, new_nodes_body
from tests.support.api import PROPAGATE

RATED = [("a", "b", {"rating": -2}), ("c", "d", {"rating": 4})]
FRAME = pd.DataFrame({"source": ["a", "c"], "target": ["b", "d"], "rating": [-2, 4]})
LABELS = {"a": "red", "c": "blue"}


def described(dataset):
    (relation,) = dataset.relations
    return relation.directed, relation.columns


def from_igraph(directed):
    rows = [("a", "b", -2), ("c", "d", 4)]
    return igraph.Graph.TupleList(rows, directed=directed, edge_attrs=["rating"])


@pytest.mark.parametrize(
    ("data", "directed"),
    [
        ({"graph": nx.DiGraph(RATED)}, True),
        ({"graph": nx.Graph(RATED)}, False),
        ({"graph": from_igraph(True)}, True),
        ({"edges": from_igraph(False)}, False),
        ({"edges": RATED}, True),
        ({"edges": [{"source": u, "target": v, "attributes": a} for u, v, a in RATED]}, True),
        ({"edges": FRAME}, True),
        ({"edges": FRAME, "options": {"directed": False}}, False),
    ],
)
def test_edges_keep_their_direction_and_columns(client, data, directed):
    dataset = client.upload(**data, labels=LABELS)
    assert (dataset.nodes, described(dataset)) == (4, (directed, ["rating"]))


def test_a_pyg_graph_is_directed_unless_every_edge_has_its_reverse(client):
    import torch
    from torch_geometric.data import Data

    def pyg(edges, **more):
        return Data(edge_index=torch.tensor(edges).T, num_nodes=3, **more)

    both_ways = [[0, 1], [1, 0]]
    assert described(client.upload(pyg(both_ways))) == (False, [])
    with_columns = pyg(both_ways, edge_attr=torch.ones(2, 1))
    assert described(client.upload(with_columns)) == (False, ["edge_attr_0"])
    dataset = client.upload(pyg([[0, 1], [1, 2]]))
    assert described(dataset) == (True, [])
    body = grown_graph_body(pyg([[0, 1], [1, 2]]), {"0", "1"}, Columns(lambda: dataset))
    assert body["edges"] == [["1", "2"]]


def test_new_edges_bring_their_attributes(client):
    result = client.label(edges=FRAME, labels=LABELS, spec=PROPAGATE, progress=False)
    columns = Columns(lambda: result.dataset)
    frame = pd.DataFrame({"rating": [3], "target": ["new"], "source": ["d"]})
    grown = nx.DiGraph([*RATED, ("d", "new", {"rating": 3})])
    sent = [{"source": "d", "target": "new", "weight": None, "attributes": {"rating": 3}}]

    for edges in (frame, [("d", "new", {"rating": 3})], sent):
        assert new_nodes_body("new", None, edges, columns)["edges"] == sent
    assert grown_graph_body(grown, set("abcd"), columns)["edges"] == sent
    assert result.predict("new", edges=frame)[0].label == "blue"
    with pytest.raises(ApiError, match="ratng"):
        result.predict("new", edges=frame.rename(columns={"rating": "ratng"}))
