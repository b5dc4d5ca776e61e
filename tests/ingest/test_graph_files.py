import json

import numpy as np
import pytest

from graphlabel.core.data.labels import Split
from tests.support.exports import saved
from tests.support.ingesting import edges_of, labels_of, read, refusal, warnings_of

GRAPHML = """<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="k" for="node" attr.name="class" attr.type="double"><default>1.0</default></key>
<key id="w" for="edge" attr.name="Weight" attr.type="double"/>
<key id="r" for="node" attr.type="int"/><key id="x" for="node" attr.type="float"/>
<key id="g" for="node" attr.type="int"/><key id="y" for="node" attr.type="float"/>
<key id="b" for="node" attr.type="int"/>
<graph edgedefault="directed">
<node id="é"><data key="r">255</data></node><node id="b"/><node id="c"><data key="k">2</data></node>
<edge source="é" target="b"><data key="w">2</data></edge><edge source="c" target="b"/>
</graph></graphml>"""
OLD_GEXF = """<gexf><graph><attributes class="node">
<attribute id="0" title="class" type="integer"><default>1</default></attribute></attributes>
<nodes><node id="é" label="E"/><node id="b" label="B"/>
<node id="c" label="C"><attvalues><attvalue id="0" value="2"/></attvalues></node></nodes>
<edges><edge source="é" target="b" weight="2.0"/><edge source="c" target="b"/></edges>
</graph></gexf>"""
GML = """Creator "igraph version 1" Version 1 graph [ # a comment
node [ id 0 name "&eacute;" class 1 graphics [ x 1.5 ] ] node [ id 1 name "b" class 1 ]
node [ id 2 name "c" class 2 ] edge [ source 0 target 1 ] edge [ source 0 target 1 ]
edge [ source 2 target 1 ] ]"""
NODES = [{"id": "é", "class": 1}, {"id": "b", "class": 1}, {"id": "c", "class": 2}]
LINKS = [{"source": "é", "target": "b", "weight": 2}, {"source": "c", "target": "b"}]
D3 = {
    "nodes": [{"name": node["id"], "class": node["class"]} for node in NODES],
    "links": [{"source": 0, "target": 1, "weight": 2}, {"source": 2, "target": 1}],
}
CYTOSCAPE = {
    "elements": {"nodes": [{"data": n} for n in NODES], "edges": [{"data": e} for e in LINKS]}
}
APOC = "_id,class,_start,_end,weight\né,1,,,\nb,1,,,\nc,2,,,\n,,é,b,2\n,,c,b,\n"


ONE_GRAPH = [
    GRAPHML,
    GRAPHML.replace("UTF-8", "UTF-16").encode("utf-16"),
    GRAPHML.replace("UTF-8", "windows-1252").encode("cp1252"),
    OLD_GEXF,
    GML,
    json.dumps(D3),
    json.dumps(CYTOSCAPE),
    json.dumps({"nodes": NODES, "edges": [["é", "b", 2], ["c", "b"]]}).encode("utf-16"),
    APOC,
]


@pytest.mark.parametrize("graph", ONE_GRAPH, ids=range(len(ONE_GRAPH)))
def test_one_graph_from_many_tools(graph):
    ingested = read(graph=graph)
    assert edges_of(ingested) == {("b", "é"): 2, ("b", "c"): 1}
    assert labels_of(ingested) == {"é": "1", "b": "1", "c": "2"}
    assert not ingested.dataset.views


def test_any_attribute_can_be_the_id():
    assert edges_of(read({"id_column": "label"}, graph=OLD_GEXF)) == {("B", "E"): 2, ("B", "C"): 1}
    assert read(graph=GML, labels="0,x\n2,y\n").dataset.node_ids == ["0", "1", "2"]


def test_an_npz_set_keeps_its_splits_and_leaves_pickles_alone():
    arrays = {"x": np.eye(4), "edge_index": np.array([[0, 1], [2, 3]]), "y": np.arange(4) % 2}
    splits = {"idx_train": np.array([0, 1]), "test_mask": np.array([False, False, True, False])}
    ingested = read(graph=saved(np.savez, **arrays, **splits, notes=np.array([{}], object)))
    assert edges_of(ingested) == {("0", "2"): 1, ("1", "3"): 1}
    assert labels_of(ingested) == {"0": "0", "1": "1", "2": "0"}
    assert ingested.dataset.labels.in_split(Split.TEST).tolist() == [False, False, True, False]
    assert "'notes'" in warnings_of(ingested)["pickled_skipped"]


@pytest.mark.parametrize(
    ("parts", "code"),
    [
        ({"graph": GRAPHML[:-30]}, "unreadable_file"),
        ({"graph": GRAPHML.replace("<edge ", "<hyperedge/><edge ")}, "unreadable_file"),
        ({"graph": GRAPHML.replace('source="c" ', "")}, "missing_id"),
        ({"graph": GML[:-1]}, "unreadable_file"),
        ({"graph": json.dumps({"nodes": NODES, "links": [{"source": "b"}]})}, "unreadable_file"),
        ({"graph": json.dumps({"nodes": NODES + NODES})}, "repeated_id"),
        ({"graph": saved(np.savez, a1=np.eye(2), b1=np.eye(2))}, "unknown_arrays"),
        ({"graph": "<?xml version='1.0'?><svg/>"}, "unknown_format"),
        ({"labels": GRAPHML}, "wrong_part"),
    ],
)
def test_refusals(parts, code):
    assert refusal(**parts).code == code
