import io
import os

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

from graphlabel import InvalidInputError
from tests.support.api import PROPAGATE
from tests.support.chains import EDGES, FEATURES, GIVEN, IDS, TRUTH, labels_of, write_chains

PAIRS = np.array([[IDS.index(end) for end in edge] for edge in EDGES])
ADJACENCY = sparse.coo_array((np.ones(len(PAIRS)), PAIRS.T), shape=(6, 6))
IN_ORDER = [GIVEN.get(node) for node in IDS]
EDGE_FRAME = pd.DataFrame(EDGES, columns=["source", "target"])
NODE_FRAME = pd.DataFrame(FEATURES, columns=["x", "y"]).assign(id=IDS, label=IN_ORDER)


def with_labels(graph):
    nx.set_node_attributes(graph, GIVEN, "kind")
    return graph


CHAINS = {
    "pairs and a mapping": {"edges": EDGES, "labels": GIVEN},
    "iterators of pairs": {"edges": iter(EDGES), "labels": GIVEN.items()},
    "records": {
        "nodes": [
            {"id": node, "label": GIVEN.get(node), "features": row}
            for node, row in zip(IDS, np.array(FEATURES), strict=True)
        ],
        "edges": EDGE_FRAME.to_dict("records"),
    },
    "records of labels": {
        "edges": EDGES,
        "labels": [{"id": node, "label": label} for node, label in GIVEN.items()],
    },
    "mappings by id": {
        "edges": nx.to_dict_of_lists(nx.Graph(EDGES)),
        "features": dict(zip(IDS, np.array(FEATURES), strict=True)),
        "labels": GIVEN,
    },
    "open files": {
        "edges": io.BytesIO(EDGE_FRAME.to_parquet()),
        "labels": io.StringIO("id,label\n007,NA\n=1+1,01\n"),
    },
    "an array of text and a series": {"edges": np.array(EDGES), "labels": pd.Series(GIVEN)},
    "frames": {"edges": EDGE_FRAME, "labels": NODE_FRAME[["id", "label"]].dropna()},
    "frames without titles": {"edges": pd.DataFrame(EDGES), "labels": pd.DataFrame(GIVEN.items())},
    "shuffled frames": {"edges": EDGE_FRAME[::-1], "nodes": NODE_FRAME.iloc[[4, 2, 0, 5, 1, 3]]},
    "ids as the index": {"edges": EDGE_FRAME, "nodes": NODE_FRAME.set_index("id")},
    "an index without a name": {
        "edges": EDGES,
        "features": pd.DataFrame(FEATURES, index=IDS),
        "labels": pd.Series(GIVEN).to_frame("label"),
    },
    "a column of a frame": {
        "edges": EDGES,
        "nodes": NODE_FRAME.drop(columns="label"),
        "labels": NODE_FRAME["label"].astype("category"),
    },
    "an Arrow table": {"edges": pa.table(EDGE_FRAME), "labels": GIVEN},
    "an adjacency frame": {"edges": nx.to_pandas_adjacency(nx.Graph(EDGES)), "labels": GIVEN},
    "scipy": {
        "nodes": IDS,
        "edges": ADJACENCY.todok(),
        "features": sparse.lil_matrix(FEATURES),
        "labels": pd.array(IN_ORDER, "string"),
    },
    "numpy": {"nodes": np.array(IDS), "edges": ADJACENCY.toarray(), "labels": np.array(IN_ORDER)},
    "networkx": {"graph": nx.MultiDiGraph(EDGES), "labels": GIVEN},
    "networkx as a relation": {"edges": {"knows": nx.Graph(EDGES)}, "labels": GIVEN},
    "networkx's edges": {"edges": nx.Graph(EDGES).edges, "labels": GIVEN},
    "networkx's edges with data": {"edges": nx.Graph(EDGES).edges(data=True), "labels": GIVEN},
    "networkx with labels": {
        "graph": with_labels(nx.Graph(EDGES)),
        "options": {"label_column": "kind"},
    },
}


@pytest.mark.parametrize("data", CHAINS.values(), ids=CHAINS)
def test_every_form_keeps_ids_and_labels_exactly(client, data):
    result = client.label(**data, spec=PROPAGATE)

    assert labels_of(result.labels()) == TRUTH
    assert (result.dataset.edges, result.dataset.labeled.train) == (4, 2)
    assert [view.dimensions for view in result.dataset.views] in ([], [2])
    assert "unmatched_ids" not in [warning.code for warning in result.warnings]


def test_paths_and_pipes(client, tmp_path):
    files = write_chains(tmp_path)
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb") as pipe:
        pipe.write(files["edges"].read_bytes())
    with os.fdopen(reading):
        result = client.label(edges=f"/dev/fd/{reading}", labels=files["labels"], spec=PROPAGATE)

    assert labels_of(result.labels()) == TRUTH


def test_typed_names_are_spelled_as_the_service_spells_them(client):
    edges = [(np.int64(1), 2.0), ((0, 1), "x", 2.5), (2**70, True)]
    labels = {1: 1.0, (0, 1): np.True_, 2**70: "z", "x": np.nan, 2: pd.NA}

    rows = client.label(edges=edges, labels=labels, spec=PROPAGATE).labels()

    assert labels_of(rows) == {
        **{"1": "1", "2": "1", "(0, 1)": "true", "x": "true"},
        **{str(2**70): "z", "true": "z"},
    }


def test_a_column_of_several_types_is_text(client):
    edges = pd.DataFrame({"source": [1, "a"], "target": ["007", 2.0]})
    result = client.label(edges=edges, labels={1: "x", "a": "y"}, spec=PROPAGATE)
    assert labels_of(result.labels()) == {"1": "x", "007": "x", "a": "y", "2": "y"}


def test_views_and_relations_keep_their_names(client, tmp_path):
    np.save(tmp_path / "stored.npy", FEATURES)
    views = {"text.v2": FEATURES, "image": np.eye(6), "file": tmp_path / "stored.npy"}

    named = client.upload(
        features=views, edges={"cites": PAIRS, "likes": PAIRS.T[:, :2].T.tolist()}
    )
    listed = client.upload(features=[np.eye(6), tmp_path / "stored.npy"])

    assert {view.name: view.dimensions for view in named.views} == {
        "text.v2": 2,
        "image": 6,
        "file": 2,
    }
    assert named.edges == 6
    assert [view.name for view in listed.views] == ["features1", "stored"]


def test_splits_by_id_and_by_position(client):
    by_id = client.upload(edges=EDGES, labels=TRUTH, splits={"NA": "test", "7": "val"})
    in_order = client.upload(
        edges=PAIRS, labels=list("aaabbb"), splits=["train", "val", "test"] * 2
    )

    assert dict(by_id.labeled) == {"train": 4, "val": 1, "test": 1}
    assert dict(in_order.labeled) == {"train": 2, "val": 2, "test": 2}


def test_networkx_attributes_weights_and_lone_nodes(client):
    graph = nx.Graph()
    graph.add_nodes_from((node, {"x": np.array(row)}) for node, row in enumerate(FEATURES))
    graph.nodes[0]["id"] = "not the node's id"
    graph.add_weighted_edges_from([(0, 1, np.float32(1)), (1, 2, 9)])

    result = client.label(graph, labels={0: "light", 2: "heavy"}, spec=PROPAGATE)

    assert list(labels_of(result.labels())) == list("012345")
    assert result.labels()[1].label == "heavy"
    assert result.dataset.views[0].dimensions >= 2


def test_pyg_data_and_tensors(client):
    import torch
    from torch_geometric.data import Data

    x, edge_index = torch.tensor(FEATURES, requires_grad=True), torch.tensor(PAIRS.T)
    y, is_given = torch.tensor([0, 0, 0, 1, 1, 1]), torch.arange(6) % 3 == 0
    data = Data(x, edge_index, y=y, train_mask=is_given, test_mask=torch.arange(6) % 3 == 2)

    result = client.label(data, spec=PROPAGATE)
    relabeled = client.upload(Data(x, edge_index), labels={0: "a", 3: "b"})
    tensors = client.upload(features=x.bfloat16().to_sparse(), edges=edge_index, labels=y)

    assert [row.label for row in result.labels()] == list("000111")
    assert dict(result.dataset.labeled) == {"train": 2, "val": 0, "test": 2}
    assert relabeled.classes == ["a", "b"]
    assert (tensors.nodes, tensors.edges, tensors.classes) == (6, 4, ["0", "1"])


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ({}, "no data"),
        ({"graph": EDGES}, "`graph` cannot be a list"),
        ({"edges": 7}, "`edges` cannot be"),
        ({"edges": [("a", "b"), "ab"]}, r"edges\[1\]"),
        ({"features": [[1, 2], [3]]}, "equally many numbers"),
        ({"features": [["a"], ["b"]]}, "equally many numbers"),
        ({"labels": {"a": [["x", "y"]]}}, "one value"),
        ({"labels": [[0, 0, 1], [0, 1, 0]]}, r"\(id, label\)"),
        ({"features": {"a/b": FEATURES}}, "no name may"),
        ({"labels": ["a", "b"], "splits": ["test"]}, "same length"),
        ({"labels": GIVEN, "splits": {"7": "test"}}, "`labels` lacks"),
        ({"labels": "labels.csv", "splits": ["test"]}, "column named split"),
    ],
)
def test_what_cannot_be_sent_is_named(client, data, words):
    with pytest.raises(InvalidInputError, match=words):
        client.upload(**data)
