import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from torch_geometric.data import Data

from graphlabel import InvalidInputError
from tests.support.api import PROPAGATE
from tests.support.chains import labels_of

POINTS = pd.DataFrame({"x": [9, 8, 1, 2], "y": [1, 2, 9, 8], "paper": list("abcd")})
NEW = pd.DataFrame({"y": [1.5, 8.5], "x": [8.5, 1.5], "paper": ["p", "q"]})
CHAINS = [(0, 1), (2, 3)]


@pytest.fixture(scope="module")
def by_columns(client):
    data = {"features": POINTS, "labels": {"a": "A", "c": "C"}, "options": {"id_column": "paper"}}
    return client.label(**data, spec=PROPAGATE, neighbors=1)


@pytest.fixture(scope="module")
def by_edges(client):
    edges = pd.DataFrame(CHAINS, columns=["citing", "cited"]).assign(times=1)
    options = {"weight_column": "times"}
    return client.label(edges=edges, labels={0: "A", 2: "C"}, options=options, spec=PROPAGATE)


def test_frames_are_read_by_their_titles_and_ids(by_columns):
    assert labels_of(by_columns.predict(NEW)) == {"p": "A", "q": "C"}
    assert labels_of(by_columns.predict(["q", "p"], features=NEW)) == {"p": "A", "q": "C"}
    by_id = {"q": [1, 9], "p": {"x": 9, "y": 1}}
    assert labels_of(by_columns.predict(["p", "q"], features=by_id)) == {"p": "A", "q": "C"}


def test_a_feature_is_not_taken_for_the_ids(by_columns):
    with pytest.raises(InvalidInputError, match="no ids"):
        by_columns.predict(NEW[["x", "y"]])


@pytest.mark.parametrize(
    "edges",
    [
        pd.DataFrame({"times": [1, 9], "cited": [1, 3], "citing": [7, 7]}),
        pd.DataFrame({"src": [7, 7, 7], "dst": [1, 2, 3], "year": [2024, 1, 1]}, index=[0, 1, 9]),
        pd.DataFrame([(7, 0), (7, 3)])[1:],
        torch.tensor([[7, 7], [2, 3]]),
        np.array([[7, 7, 7, 7], [1, 2, 3, 3]]),
    ],
)
def test_edges_are_read_as_an_upload_reads_them(by_edges, edges):
    assert labels_of(by_edges.predict(7, edges=edges)) == {"7": "C"}


def test_a_grown_graph_brings_its_new_nodes(by_edges):
    grown = [*CHAINS, (4, 1), (3, 5)]
    for graph in nx.Graph(grown), Data(edge_index=torch.tensor(grown).T, num_nodes=6):
        assert labels_of(by_edges.predict(graph)) == {"4": "A", "5": "C"}
    with pytest.raises(InvalidInputError, match="already has every node"):
        by_edges.predict(nx.Graph(CHAINS))


def test_lists_of_features_may_be_uneven(client, tmp_path):
    (path := tmp_path / "words.json").write_text('{"a": [0], "b": [0, 4], "c": [2], "d": [2, 3]}')
    result = client.label(features=path, labels={"a": "A", "c": "C"}, spec=PROPAGATE)
    assert labels_of(result.predict(["p", "q"], features=[[4], [2, 3]])) == {"p": "A", "q": "C"}
