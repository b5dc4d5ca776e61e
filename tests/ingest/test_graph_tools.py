"""What particular tools write into their graphs, beside the data."""

import json

import pytest

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest import read_files
from tests.support.ingesting import (
    columns_of,
    edges_of,
    features_of,
    labels_of,
    read,
    refusal,
    upload,
    warnings_of,
)

STAR = {("a", "b"): 1, ("a", "c"): 1}
VERTICES = '*Vertices 4\n1 "a" 0.1 0.2 0.5 ic Red\n2 b\n3 "c" box\n4 "d"\n'


@pytest.mark.parametrize("part", ["edges", "graph"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.sif", "a pp b c\nd\n"),
        ("g.sif", "a\tbinds to\tb\na\tpd\tc\nd\t\n"),
        ("g.adjlist", "# a comment\na b c\nb\nd\n"),
        ("g.adjlist", "a: b, c\nb: a, \nd:\n"),
        ("g.txt", "#script.py\n# GMT Mon Jan 1 00:00:00 2024\n# \na b c\nb\nc\nd\n"),
        ("g.net", f"% a comment\n*Network g\n{VERTICES}*Arcs\n1 2 1 c Blue\n*Edges\n1 3\n"),
        ("g.net", f"{VERTICES}*Edgeslist\n1 2 3\n"),
        ("g.net", f"{VERTICES}*Matrix\n0 1 1 0\n1 0 0 0\n1 0 0 0\n0 0 0 0\n"),
    ],
)
def test_lists_of_neighbors_keep_lone_nodes(part, name, text):
    ingested = read_files([upload(part, text, name)])
    assert edges_of(ingested) == STAR
    assert sorted(ingested.dataset.node_ids) == ["a", "b", "c", "d"]
    assert not ingested.dataset.views


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("g.sif", "a pp b\nb c\n", "row 2"),
        ("g.adjlist", "a 1\nb {}\n", "multiline"),
        ("g.net", f"{VERTICES}*Edges\n1 5\n", "row 7.*from 1 to 4"),
        ("g.net", f"{VERTICES}*Partition x\n", "one network"),
        ("g.net", "*Vertices 9000000\n", "declares 9,000,000"),
    ],
)
def test_faulty_lists_name_their_row(name, text, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read_files([upload("edges", text, name)])


def test_word2vec_opens_with_its_sizes():
    assert features_of(read(features="2 2\n7 1 2 \n3 4 5 \n")) == {"7": [1, 2], "3": [4, 5]}
    assert features_of(read(features="2 1\na 0.5\nb 1.5\n")) == {"a": [0.5], "b": [1.5]}
    assert "declares 3 rows" in refusal(features="3 2\n7 1 2\n3 4 5\n").detail


def market(entry, field="real"):
    return f"%%MatrixMarket matrix coordinate {field} general\n% a, note\n2 2 1\n{entry}\n"


@pytest.mark.parametrize(
    ("text", "weight"),
    [(market("1 2 1.5D+02"), 150), (market("1 2 15d1"), 150), (market("1 2 1.5", "integer"), 1.5)],
)
def test_matrix_market_reads_the_whole_of_a_number(text, weight):
    assert edges_of(read(edges=text)) == {("0", "1"): weight}


@pytest.mark.parametrize("entry", ["1 2 1,5", "1 2 1.5+02", "1 2 1.5kg", "1 2.5 1"])
def test_matrix_market_refuses_what_it_would_cut_short(entry):
    assert "row 4" in refusal(edges=market(entry)).detail


def test_matrix_market_warns_of_numbers_that_it_does_not_declare():
    assert "column_skipped" in warnings_of(read(edges=market("1 2 5", "pattern")))


def gexf(kind, *values_of_nodes):
    nodes = "".join(
        f'<node id="{at}"><attvalues>'
        + "".join(f'<attvalue for="0" {value}/>' for value in values)
        + "</attvalues></node>"
        for at, values in enumerate(values_of_nodes)
    )
    declared = f'<attributes class="node"><attribute id="0" title="x" type="{kind}"/></attributes>'
    return f"<gexf><graph>{declared}<nodes>{nodes}</nodes></graph></gexf>"


@pytest.mark.parametrize(
    ("late", "early"),
    [
        ('start="10"', 'start="9" end="10"'),
        ('timestamp="2021.5"', 'timestamp="2021"'),
        ('start="2021-01-02"', 'end="2021-01-01"'),
        ('startopen="2021-01-01T09:00:00Z"', 'start="2021-01-01T10:00:00+02:00"'),
        ('end="5"', 'end="3"'),
    ],
)
def test_gexf_takes_the_latest_value(late, early):
    ingested = read(graph=gexf("double", [f'value="2" {late}', f'value="1" {early}']))
    assert features_of(ingested) == {"0": [2]}
    assert "dynamic_graph" in warnings_of(ingested)


@pytest.mark.parametrize("form", ["{}|{}", "{};{}", "{}, {}", "[{}, '{}']"])
def test_gexf_lists_are_lists(form):
    graph = gexf("liststring", [f'value="{form.format("a", "b")}"'], ['value="b"'])
    assert features_of(read(graph=graph)) == {"0": [1, 1], "1": [0, 1]}


def graphml(**kinds):
    keys = "".join(
        f'<key id="{key}" for="node" attr.name="{key}" attr.type="{kind}"/>'
        for key, kind in kinds.items()
    )
    data = "".join(f'<data key="{key}">{at}</data>' for at, key in enumerate(kinds))
    return f'<graphml>{keys}<graph><node id="a">{data}</node></graph></graphml>'


@pytest.mark.parametrize("kind", ["int", "double"])
def test_features_named_as_colors_are_kept(kind):
    assert features_of(read(graph=graphml(r=kind, g=kind, b=kind, size=kind))) == {
        "a": [0, 1, 2, 3]
    }


def test_gephis_drawing_is_left_out_unless_it_is_asked_for():
    graph = graphml(r="int", g="int", b="int", x="float", y="float", age="int")
    assert features_of(read(graph=graph)) == {"a": [5]}
    assert features_of(read({"feature_columns": ["x", "y"]}, graph=graph)) == {"a": [3, 4]}


def test_yed_keeps_the_names_in_its_drawing():
    nodes = "".join(
        f'<node id="n{at}"><data key="d"><y:GenericNode><y:NodeLabel/>'
        f"<y:NodeLabel>{name}<y:LabelModel/></y:NodeLabel></y:GenericNode></data></node>"
        for at, name in enumerate("ab")
    )
    graph = f'<graphml xmlns:y="y"><graph>{nodes}<edge source="n0" target="n1"/></graph></graphml>'
    assert edges_of(read(graph=graph)) == {("a", "b"): 1}
    assert labels_of(read(graph=graph, labels="id,label\nn1,x\n")) == {"n1": "x"}


def test_other_files_may_know_a_graphs_nodes_by_their_names():
    graph = '<gexf><graph><node id="0" label="a"/><node id="1" label="b"/></graph></gexf>'
    assert labels_of(read(graph=graph, labels="id,label\nb,x\n")) == {"b": "x"}


SIMULATED = {"index": 0, "x": 1.5, "y": 2.5, "vx": 0.1, "vy": 0.2}
DRAWN = {"position": {"x": 1, "y": 2}, "selected": False, "locked": True, "group": "nodes"}


@pytest.mark.parametrize(
    "parts",
    [
        {"nodes": "SUID,name,selected,shared name,age\n60,a,false,a,7\n61,b,true,b,9\n"},
        {"graph": json.dumps({"nodes": [{"id": "a", "age": 7} | SIMULATED]})},
        {"graph": json.dumps({"elements": {"nodes": [{"data": {"id": "a", "age": 7}} | DRAWN]}})},
    ],
    ids=["cytoscape table", "d3", "cytoscape.js"],
)
def test_bookkeeping_is_no_feature(parts):
    columns = columns_of(read(edges='[["a", "b"]]', **parts))
    assert [name for name, kind in columns.items() if kind in ("number", "boolean")] == ["age"]


def test_links_by_position_where_some_positions_are_ids_too():
    nodes = [{"id": number} for number in (1, 2, 3)]
    by_position = read(graph=json.dumps({"nodes": nodes, "links": [[0, 1], [1, 2]]}))
    assert edges_of(by_position) == {("1", "2"): 1, ("2", "3"): 1}
    assert "positions" in warnings_of(by_position)["id_guessed"]
    assert edges_of(read(graph=json.dumps({"nodes": nodes, "links": [[1, 2]]}))) == {("1", "2"): 1}


def test_neo4js_nodes_and_relationships_may_share_a_property():
    ingested = read(
        graph="_id,weight,_start,_end,_type,weight\n0,70,,,,\n1,80,,,,\n,,0,1,KNOWS,2\n"
    )
    assert features_of(ingested) == {"0": [70], "1": [80]}
    assert edges_of(ingested) == {("0", "1"): 2}
