"""A small synthetic upload of every kind, each with new nodes for `predict`."""

import io
import json
from dataclasses import dataclass, field

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from tests.support.requirements import ROOT

NODES = 30
CLASSES = ("red", "grün", "=blue")
# Texts that a careless reader or writer would turn into something else.
IDS = ["007", "NA", "=1+1", "naïve 名", 'say "a,b"', *(f"n{node}" for node in range(5, NODES))]
CLASS_OF_NODE = np.arange(NODES) * len(CLASSES) // NODES
SPLITS = [*["train"] * 4, "val", "test", "test", None, None, None] * len(CLASSES)
TOPICS = ("rivers and lakes", "forest trails", "mountain snow")


@dataclass
class Upload:
    request: dict
    """Keywords for httpx."""
    new_nodes: list = field(default_factory=list)
    """Bodies for `predict`."""


def uploads():
    kinds = (karate, weighted, dense, sparse_words, wide, views, table, graph_file, json_body)
    kinds += (overflowing,)
    return {kind.__name__: kind(np.random.default_rng(seed)) for seed, kind in enumerate(kinds)}


def karate(_):
    folder = ROOT / "examples" / "karate"
    files = [
        (part, f"{part}.csv", (folder / f"{part}.csv").read_bytes()) for part in ("edges", "labels")
    ]
    new_edges = [["a", "1"], ["a", "2"], ["b", "33"], ["b", "a"]]
    return Upload(_form("karate", *files), [_new_nodes(edges=new_edges)])


def weighted(random):
    files = _edge_file(random, weighted=True), _label_file()
    return Upload(_form("weighted", *files), [_new_nodes(edges=_new_edges())])


def dense(random):
    """Features and no edges, with a node that has no row."""
    frame = pd.DataFrame(_measurements(random, 4), columns=list("wxyz")).assign(id=IDS)
    files = ("features", "sizes.csv", _csv(frame.drop(index=6))), _label_file()
    far_outside = [[1e6] * 4, [1.0, None, 0.5, 0.0]]
    new = [_new_nodes(features=_new_measurements(random, 4)), _new_nodes(features=far_outside)]
    return Upload(_form("dense", *files), new)


def sparse_words(random):
    matrix = io.BytesIO()
    sparse.save_npz(matrix, sparse.csr_matrix(_word_weights(random)))
    files = ("features", "words.npz", matrix.getvalue()), _id_file(), _edge_file(random)
    rows = _word_weights(random)[[3, 24]].tolist()
    return Upload(_form("sparse_words", *files, _label_file()), _with_and_without_edges(rows))


def wide(random):
    """So many columns that `auto` gives its networks their principal axes."""
    values = _measurements(random, 130).round()
    files = _array_file("wide", values), _id_file(), _edge_file(random), _label_file()
    rows = _new_measurements(random, 130)
    return Upload(_form("wide", *files), _with_and_without_edges(rows))


def views(random):
    """Several views and no edges."""
    matrices = {"shape": _measurements(random, 3), "words": _word_weights(random)}
    files = [_array_file(name, values) for name, values in matrices.items()]
    shapes, words = _new_measurements(random, 3), _word_weights(random)[[3, 24]].tolist()
    rows = [{"shape": shapes[0], "words": words[0]}, {"shape": shapes[1]}]
    return Upload(_form("views", *files, _id_file(), _label_file()), [_new_nodes(features=rows)])


def table(random):
    """A column of every kind, with missing cells."""
    people = pd.DataFrame([_attributes(random, node) for node in range(NODES)])
    people = people.assign(id=IDS, team=_labels(), split=SPLITS)
    for row, column in enumerate(("age", "price", "city", "joined", "bio", "member")):
        people.loc[3 + 4 * row, column] = None
    nodes = people.to_json(orient="records", lines=True).encode()
    files = ("nodes", "people.jsonl", nodes), _edge_file(random, weighted=True)
    usual = [_attributes(random, node) for node in (3, 24)]
    unusual = [usual[0] | {"city": "Atlantis", "age": None, "tags": ["new"]}, {"bio": TOPICS[1]}]
    new = [_new_nodes(attributes=usual, edges=_new_edges()), _new_nodes(attributes=unusual)]
    return Upload(_form("table", *files, options=json.dumps({"label_column": "team"})), new)


def graph_file(random):
    graph = nx.Graph()
    for node_id, label, (size, age) in zip(IDS, _labels(), _measurements(random, 2), strict=True):
        graph.add_node(node_id, size=size, age=age, **({"class": label} if label else {}))
    graph.add_weighted_edges_from(_edges(random))
    file = "graph", "network.graphml", "\n".join(nx.generate_graphml(graph)).encode()
    attributes = [{"size": size, "age": age} for size, age in _new_measurements(random, 2)]
    return Upload(
        _form("graph_file", file), [_new_nodes(attributes=attributes, edges=_new_edges())]
    )


def json_body(random):
    """Several views and several relations."""
    shapes, colors = _measurements(random, 3).tolist(), _measurements(random, 2).tolist()
    nodes = [
        {"id": node_id, "label": label, "split": split, "features": {"shape": a, "color": b}}
        for node_id, label, split, a, b in zip(IDS, _labels(), SPLITS, shapes, colors, strict=True)
    ]
    edges = {"knows": _edges(random), "follows": [edge[:2] for edge in _edges(random)[::2]]}
    pairs = zip(_new_measurements(random, 3), _new_measurements(random, 2), strict=True)
    rows = [{"shape": shape, "color": color} for shape, color in pairs]
    new_edges = {"knows": _new_edges(), "follows": [["a", IDS[1]]]}
    new = [_new_nodes(features=rows, edges=new_edges), _new_nodes(features=rows)]
    return Upload({"json": {"name": "json_body", "nodes": nodes, "edges": edges}}, new)


def overflowing(random):
    """Values on which training diverges."""
    values = np.sign(_measurements(random, 8)) * 3e38
    files = _array_file("huge", values), _id_file(), _edge_file(random), _label_file()
    return Upload(_form("overflowing", *files))


def _labels():
    return [split and CLASSES[own] for own, split in zip(CLASS_OF_NODE, SPLITS, strict=True)]


def _edges(random):
    """A path with shortcuts. It is long, so that the number of hops shows in the answers."""
    pairs = [(node, node + 1) for node in range(NODES - 1)]
    pairs += [(node, node + int(random.integers(2, 4))) for node in range(0, NODES - 3, 2)]
    return [[IDS[a], IDS[b], round(random.uniform(0.5, 4), 2)] for a, b in pairs]


def _new_edges():
    return [["a", IDS[2], 2.0], ["a", IDS[9], 0.5], ["b", IDS[19], 1.0], ["b", IDS[27], 1.5]]


def _measurements(random, columns):
    centers = np.arange(columns) % len(CLASSES) == CLASS_OF_NODE[:, None]
    return (1.5 * centers + random.normal(size=(NODES, columns))).round(2)


def _new_measurements(random, columns):
    return _measurements(random, columns)[[3, 24]].tolist()


def _word_weights(random):
    """Not 0 and 1: equal distances would let another CPU choose other neighbours."""
    on_topic = np.arange(18) % len(CLASSES) == CLASS_OF_NODE[:, None]
    present = random.random(on_topic.shape) < np.where(on_topic, 0.6, 0.15)
    return (present * random.uniform(0.5, 3, present.shape)).round(2)


def _attributes(random, node):
    own = int(CLASS_OF_NODE[node])
    return {
        "age": int(random.integers(20, 40)) + 10 * own,
        "price": f"${random.uniform(900, 3000):,.2f}",
        "member": ("yes", "no")[int(random.integers(2))],
        "joined": f"{2020 + own}-{random.integers(1, 13):02}-{random.integers(1, 29):02}",
        "city": ("Oslo", "Lima", "Pune", "Graz")[own + int(random.integers(2))],
        "bio": f"Writes about {TOPICS[own]} on day {node + 10} of the long summer",
        "tags": [("hiker", "swimmer", "skier")[own], ("early", "late")[node % 2]],
        "position": random.normal(own, 1, 2).round(2).tolist(),
    }


def _new_nodes(edges=(), **described):
    """The nodes `a` and `b`, and one of which nothing is known."""
    nodes = [
        {"id": node_id, **{name: values[row] for name, values in described.items()}}
        for row, node_id in enumerate("ab")
    ]
    return {"nodes": [*nodes, {"id": "stranger"}], "edges": edges}


def _with_and_without_edges(features):
    edges = _new_edges()
    return [
        _new_nodes(features=features, edges=edges),
        _new_nodes(features=features),
        _new_nodes(edges=edges),
    ]


def _form(name, *files, **fields):
    parts = [(part, (file_name, content)) for part, file_name, content in files]
    return {"files": parts, "data": {"name": name, **fields}}


def _csv(frame):
    return frame.to_csv(index=False).encode()


def _edge_file(random, weighted=False):
    frame = pd.DataFrame(_edges(random), columns=["source", "target", "weight"])
    return "edges", "links.csv", _csv(frame if weighted else frame.drop(columns="weight"))


def _label_file():
    frame = pd.DataFrame({"id": IDS, "label": _labels(), "split": SPLITS})
    return "labels", "labels.csv", _csv(frame.dropna())


def _id_file():
    return "nodes", "ids.csv", _csv(pd.DataFrame({"id": IDS}))


def _array_file(name, values):
    file = io.BytesIO()
    np.save(file, values)
    return "features", f"{name}.npy", file.getvalue()
