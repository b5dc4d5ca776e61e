"""A graph that came in pieces is the graph that came at once."""

from dataclasses import replace

import numpy as np
import pytest

from graphlabel import core, ingest
from graphlabel.core.arrays import to_dense
from graphlabel.ingest.columns.encoders import Encoding
from tests.support.growing import Growing
from tests.support.ingesting import cells_of, edges_of, read

NODES = "id,text,plan,age,joined,active,tags,place,label"
EDGES = "source,target,weight,kind,amount"


def drawn(rng, ids, words, kinds):
    """Rows of nodes, and edges from them to any node so far."""
    nodes = [
        f"n{node},{' '.join(rng.choice(words, 5))},{rng.choice(kinds)},{rng.integers(90)},"
        f"2024-03-{rng.integers(10, 28)},{rng.choice(['true', 'false'])},"
        f'"[{",".join(rng.choice(kinds, rng.integers(1, 3), replace=False))}]",'
        f'"[{rng.random():.2f},{rng.random():.2f}]",{"ab"[node % 2] if node % 5 < 2 else ""}'
        for node in ids
    ]
    edges = [
        f"n{rng.integers(max(ids))},n{rng.integers(6)},{rng.integers(1, 4)},{rng.choice(kinds)},"
        f"{rng.random():.2f}"
        for _ in range(2 * len(ids))
    ]
    return nodes, [*edges, f"n{ids[-1]},n0,1,{kinds[0]},0.5"]


def as_files(nodes, edges):
    return {"nodes": "\n".join([NODES, *nodes]), "edges": "\n".join([EDGES, *edges])}


def named_features(ingested):
    """Each feature that is not 0 throughout, by its column and its word, category or place."""
    (view,) = ingested.dataset.views.values()
    (encoding,) = Encoding.model_validate(ingested.encoding).views.values()
    names = [
        (each.column, name)
        for each in encoding.encoders
        for name in getattr(each, "words", getattr(each, "values", range(each.dimensions)))
    ]
    return {
        name: own for name, own in zip(names, to_dense(view.values).T, strict=True) if own.any()
    }


@pytest.fixture(params=range(3))
def in_pieces(request):
    """A graph that grew by three batches, one of which replaced rows, and the same at once."""
    rng = np.random.default_rng(request.param)
    words, kinds = [f"word{each}" for each in range(30)], ["mid", "top", "low", "all"]
    nodes, edges = drawn(rng, range(40), words[:20], kinds[:2])
    growing = Growing(read(**as_files(nodes, edges)))
    rows = dict(enumerate(nodes))
    for ids in (range(40, 41), range(41, 60), [3, 40, 7, 60]):
        nodes, more_edges = drawn(rng, ids, words[10:], kinds)
        growing.add(**as_files(nodes, more_edges))
        rows, edges = rows | dict(zip(ids, nodes, strict=True)), edges + more_edges
    return growing, read(**as_files(rows.values(), edges))


def test_columns_and_edges_are_those_of_one_upload(in_pieces):
    growing, at_once = in_pieces
    grown = growing.grown()
    assert grown.dataset.node_ids == at_once.dataset.node_ids
    assert edges_of(grown) == edges_of(at_once)
    (view,), (wanted_view,) = (each.dataset.views.values() for each in (grown, at_once))
    assert cells_of(view.columns) == cells_of(wanted_view.columns)
    (rows,), (wanted,) = (each.dataset.edge_rows.values() for each in (grown, at_once))
    assert (rows.directed, cells_of(rows.columns)) == (True, cells_of(wanted.columns))
    for part in ("sources", "targets", "weights"):
        assert getattr(rows, part).tolist() == getattr(wanted, part).tolist()


def test_a_patch_counts_new_words_and_categories_in_the_same_nodes(in_pieces):
    growing, at_once = in_pieces
    grown, wanted = named_features(growing.grown()), named_features(at_once)
    assert grown.keys() == wanted.keys() > {("plan", "all"), ("text", "word25"), ("tags", "low")}
    for name in (name for name in wanted if name[0] in ("text", "plan", "tags")):
        assert ((grown[name] > 0) == (wanted[name] > 0)).all(), name


def test_encoding_again_gives_the_features_of_one_upload(in_pieces):
    growing, at_once = in_pieces
    grown, wanted = named_features(growing.grown(encoded_again=True)), named_features(at_once)
    assert grown.keys() == wanted.keys()
    # A list of numbers keeps its first scale.
    for name in (name for name in wanted if name[0] != "place"):
        np.testing.assert_allclose(grown[name], wanted[name], atol=1e-5, err_msg=str(name))


def test_added_nodes_reach_a_model_as_predict_would_send_them():
    start = read(
        nodes="id,size,plan,label\na,1,x,small\nb,2,x,\nc,8,y,large\nd,9,y,\n",
        edges="source,target\na,b\nc,d\n",
    )
    growing, sent = Growing(start), {"e": {"size": 1, "plan": "z"}, "f": {"size": 7}, "g": {}}
    edges = [["e", "a"], ["f", "d"], ["g", "f"]]
    nodes = [{"id": node, "attributes": attributes} for node, attributes in sent.items()]
    growing.add_json(nodes=[{"id": "e", "attributes": {"size": 99}}], edges=[["a", "d"]])
    growing.add_json(nodes=nodes, edges=edges)
    assert ingest.named_nodes(growing.additions[:1]).tolist() == [0, 3, 4]

    model = core.label(start.dataset, {"method": "label_propagation"}).model
    predictor = core.Predictor(start.dataset, model)
    body = ingest.NewNodesBody(nodes=nodes, edges=edges)
    wanted = ingest.read_new_nodes(body, start.dataset, start.encoding)
    pending = start.dataset, start.encoding, growing.additions
    ((new, places),) = ingest.arrivals(*pending, np.array([4, 5, 6]))
    (view,), (wanted_view,) = new.views.values(), wanted.views.values()
    np.testing.assert_array_equal(to_dense(view.values), to_dense(wanted_view.values))
    assert view.missing.tolist() == wanted_view.missing.tolist() == [2]
    assert predictor.predict(new).labels == ["small", "large", "large"]

    ((new, places),) = ingest.arrivals(*pending, np.array([6]))
    assert (new.node_ids, places.tolist()) == (["5", "6"], [1])
    assert predictor.predict(new).labels[1] == "large"


def test_a_request_beside_added_nodes_is_answered_as_if_it_had_been_added_too():
    rng, words = np.random.default_rng(0), [f"word{each}" for each in range(30)]
    start = read(**as_files(*drawn(rng, range(40), words[:20], ["mid", "top"])))
    growing, known = Growing(start), (start.dataset, start.encoding)
    growing.add(**as_files(*drawn(rng, range(40, 43), words[10:], ["mid", "top", "low"])))
    ((added, _),) = ingest.arrivals(*known, growing.additions, np.arange(40, 43))
    added = replace(added, node_ids=["n40", "n41", "n42"])
    nodes = [{"id": "new", "attributes": {"text": "word3 word25", "plan": "top", "age": 30}}]
    cells = {"kind": "top", "amount": 0.2}
    edges = [{"source": "new", "target": end, "attributes": cells} for end in ("n42", "n1")]
    body = ingest.NewNodesBody(nodes=nodes, edges=edges, rescore=["n42"])

    beside, asked = ingest.read_beside_added(body, *known, ingest.Limits(), added)

    growing.add_json(nodes=nodes, edges=edges)
    ((together, _),) = ingest.arrivals(*known, growing.additions, np.arange(40, 44))
    predictor = core.Predictor(start.dataset, core.label(start.dataset, {"effort": "fast"}).model)
    wanted = predictor.predict(together, novelty=False)
    assert (ingest.known_ids_in(body), np.isnan(wanted.novelty).all()) == (["n42", "n1"], True)
    found = predictor.predict(beside).probabilities[asked]
    np.testing.assert_allclose(found, wanted.probabilities[[3, 2]], atol=1e-5)
