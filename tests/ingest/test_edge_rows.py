"""Edges keep their direction and their columns, beside the undirected matrix."""

import io
import json

import networkx as nx
import numpy as np
import pytest
import scipy.io
from scipy import sparse

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest import (
    DatasetBody,
    NewNodesBody,
    Options,
    read_files,
    read_json,
    read_new_nodes,
)
from tests.support.ingesting import cells_of, columns_of, edges_of, read, upload, warnings_of

RATINGS = """source,target,weight,rating,day,paid,kind
a,b,2,-3,1970-01-02,yes,Sale
b,b,1,9,1970-01-09,no,gift
b,a,1,,,no,gift
c,a,0,9,1970-01-09,no,gift
a,b,1,1.5,1970-01-04,,
"""


def rows_of(ingested):
    return next(iter(ingested.dataset.edge_rows.values()), None)


def is_directed(ingested):
    return rows_of(ingested) is not None and rows_of(ingested).directed


def new_edges(ingested, *edges):
    body = NewNodesBody(nodes=[{"id": "new"}], edges=list(edges))
    encoding = json.loads(json.dumps(ingested.encoding))
    return read_new_nodes(body, ingested.dataset, encoding).edges["edges"]


def test_each_row_is_kept_with_its_columns_and_the_matrix_is_undirected():
    ingested = read(edges=RATINGS)
    rows = rows_of(ingested)
    assert (rows.sources.tolist(), rows.targets.tolist()) == ([0, 1, 0], [1, 0, 1])
    assert (rows.weights.tolist(), rows.directed) == ([2, 1, 1], True)
    assert cells_of(rows.columns) == {
        "rating": [-3, None, 1.5],
        "day": [1, None, 3],
        "paid": [1, 0, None],
        "kind": ["sale", "gift", None],
    }
    assert edges_of(ingested) == {("a", "b"): 3}
    assert "each direction by itself" in warnings_of(ingested)["reciprocal_edges_merged"]


@pytest.mark.parametrize(
    ("content", "options", "directed"),
    [
        ("source,target\na,b\nb,c\n", {}, False),
        ("source,target,weight\na,b,1\nb,a,2\n", {}, False),
        ("source,target\na,b\nb,a\nb,c\n", {}, True),
        ("source,target\na,b\nb,a\nb,c\n", {"directed": False}, False),
        ("source,target\na,b\n", {"directed": True}, True),
        ("source,target,rating\na,b,1\n", {}, True),
        ("source,target,rating\na,b,1\n", {"directed": False}, False),
        ("source,target,rating\na,b,1\n", {"ignore_columns": ["rating"]}, False),
        ("source,target,rating\na,b,\n", {}, False),
        (",source,target\n0,a,b\n1,b,c\n", {}, False),
        ("Source,Target,Type,Year\na,b,Undirected,1999\n", {}, False),
        ("Source,Target,Type\na,b,Directed\n", {}, True),
    ],
)
def test_whether_a_table_is_directed(content, options, directed):
    ingested = read(options, edges=content)
    assert is_directed(ingested) == directed
    assert rows_of(ingested) is None or directed or rows_of(ingested).columns


def test_each_file_has_its_own_direction():
    files = [upload("edges", "source,target\na,b\n", name) for name in ("pays.csv", "knows.csv")]
    options = Options(files={"pays.csv": {"directed": True}})
    assert list(read_files(files, options).dataset.edge_rows) == ["pays"]


def write_node_link(graph, file):
    file.write(json.dumps(nx.node_link_data(graph, edges="links")).encode())


@pytest.mark.parametrize("write", [nx.write_graphml, nx.write_gexf, nx.write_gml, write_node_link])
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_a_graph_file_declares_its_direction(write, kind):
    graph = kind([("a", "b", {"rating": -2, "via": "web"}), ("b", "c", {"rating": 5})])
    write(graph, file := io.BytesIO())
    ingested = read(graph=file.getvalue())
    assert is_directed(ingested) == graph.is_directed()
    assert cells_of(rows_of(ingested).columns) == {"rating": [-2, 5], "via": ["web", None]}


def test_a_networkx_edge_list_has_columns():
    content = (
        "a b {'via': 'web, shop', 'weight': 2, 'day': datetime.date(1970, 1, 3)}\n"
        "b c {'rating': np.float64(-1.5), 'via': \"Al's\"}\n"
    )
    assert cells_of(rows_of(read(edges=content)).columns) == {
        "via": ["web, shop", "al's"],
        "day": [2, None],
        "rating": [None, -1.5],
    }


@pytest.mark.parametrize(("back", "directed"), [(2, False), (1, True), (0, True)])
def test_a_matrix_is_directed_unless_it_is_symmetric(back, directed):
    matrix = sparse.coo_array(np.array([[0, 2, 0], [back, 0, 1], [0, 1, 0]]))
    scipy.io.mmwrite(file := io.BytesIO(), matrix)
    assert is_directed(read(edges=file.getvalue())) == directed


def test_signed_weights_become_a_column():
    ingested = read(edges="source,target,weight\na,b,-2\nb,c,0\nc,d,\n")
    rows = rows_of(ingested)
    assert (rows.weights, cells_of(rows.columns)) == (None, {"weight": [-2, 0, None]})
    assert set(edges_of(ingested).values()) == {1}
    assert "1 negative weight" in warnings_of(ingested)["signed_weights"]

    new = new_edges(ingested, ["a", "new", -4], ["new", "b"])
    assert (new.weights.tolist(), cells_of(new.columns)) == ([1, 1], {"weight": [-4, None]})


@pytest.mark.parametrize(
    ("title", "cell", "cause"),
    [
        ("memo", "thanks for lunch number {}", "free text"),
        ("payment_id", "{}", "ids"),
        ("tags", '"[{}, 1]"', "lists"),
        ("day", "0{}/02/2024", "day_first"),
        ("sum", "{}e99", "too large"),
    ],
)
def test_a_column_that_cannot_be_used_is_a_warning(title, cell, cause):
    rows = "".join(f"n{row},n0,{cell.format(row)}\n" for row in range(1, 9))
    ingested = read(edges=f"source,target,{title}\n{rows}")
    assert cause in warnings_of(ingested)["edge_column_unused"]
    assert (columns_of(ingested)[title], rows_of(ingested).columns) == ("ignored", ())
    assert new_edges(ingested, {"source": "new", "target": "n0", "attributes": {title: 1}})


def test_a_rarely_filled_column_of_a_long_table_is_found():
    rows = "".join(f"{row},{row + 1},,x\n" for row in range(30_000))
    ingested = read(edges=f"source,target,day,same\n{rows}0,2,1970-01-02T12:00Z,x\n")
    (day,) = rows_of(ingested).columns
    assert (day.kind, day.values[-1]) == ("date", 1.5)
    assert "edge_column_unused" not in warnings_of(ingested)


def test_json_edges_may_be_objects():
    edges = [
        {"source": "a", "target": "b", "weight": 2, "attributes": {"rating": -1}},
        {"source": "c", "target": "b", "attributes": {"weight": 4}},
        ["c", "a", 3],
    ]
    rows = rows_of(read_json(DatasetBody(edges=edges)))
    assert (rows.directed, rows.weights.tolist()) == (True, [2, 4, 3])
    assert cells_of(rows.columns) == {"rating": [-1, None, None]}


@pytest.mark.parametrize(
    ("stated", "directed"),
    [
        ({}, []),
        ({"directed": True}, ["pays", "knows"]),
        ({"directed": {"pays": True}}, ["pays"]),
        ({"options": {"directed": True}}, ["pays", "knows"]),
    ],
)
def test_a_json_body_declares_its_direction(stated, directed):
    body = DatasetBody(edges={"pays": [["a", "b"]], "knows": [["a", "b"]]}, **stated)
    assert list(read_json(body).dataset.edge_rows) == directed


def test_new_edges_keep_their_direction_and_get_the_relations_columns():
    ingested = read(edges=RATINGS)
    new = new_edges(
        ingested,
        {"source": "b", "target": "new", "attributes": {"kind": "SALE", "day": "1970-01-06"}},
        {"source": "new", "target": "new", "attributes": {"rating": 1}},
        {"source": "new", "target": "a", "attributes": {"kind": "loan", "rating": 4, "weight": 2}},
    )
    assert (new.sources.tolist(), new.targets.tolist()) == ([1, 3], [3, 0])
    assert new.weights.tolist() == [1, 2]
    assert cells_of(new.columns) == {
        "rating": [None, 4],
        "day": [5, None],
        "paid": [None, None],
        "kind": ["sale", None],
    }
    assert new.columns[3].categories == rows_of(ingested).columns[3].categories


@pytest.mark.parametrize(
    ("content", "attributes", "code", "named"),
    [
        (RATINGS, {"ratng": 1}, "unknown_attribute", "'ratng'"),
        (RATINGS, {"rating": "good"}, "invalid_feature", "'good'"),
        (RATINGS, {"day": "soon"}, "invalid_feature", "'soon'"),
        ("source,target\na,b\n", {"rating": 1}, "unknown_attribute", "'rating'"),
    ],
    ids=["misspelled", "no number", "no date", "no columns"],
)
def test_refused_attributes_of_new_edges(content, attributes, code, named):
    with pytest.raises(InvalidInputError, match=named) as caught:
        new_edges(read(edges=content), {"source": "new", "target": "a", "attributes": attributes})
    assert caught.value.code == code
