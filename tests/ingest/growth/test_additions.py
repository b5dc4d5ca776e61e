import io
import json

import networkx as nx
import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet
from scipy import sparse

from graphlabel import ingest
from graphlabel.core.errors import InvalidInputError
from tests.support.growing import Growing
from tests.support.ingesting import cells_of, edges_of, features_of, read, warnings_of

TICKETS = """Ticket ID,text,channel,hours,name,topic
t1,my card is lost,mail,1.5,Ann,card
t2,the card was stolen,chat,2,Bo,card
t3,where is my refund,mail,4,Cy,refund
t4,refund has not come,chat,3,Di,
t5,please send a refund,chat,3,Ed,
"""
LINKS = "from,to\nt1,t2\nt3,t4\n"


@pytest.fixture
def tickets():
    return Growing(read({"label_column": "topic"}, nodes=TICKETS, edges=LINKS))


def saved(write, *arguments, **named):
    file = io.BytesIO()
    write(file, *arguments, **named)
    return file.getvalue()


def labels_in(added):
    return [tuple(row.values()) for row in added.labels.to_pylist()]


def row_of(growing, node_id):
    dataset = growing.grown().dataset
    (view,) = dataset.views.values()
    position = dataset.node_ids.index(node_id)
    return {name: cells[position] for name, cells in cells_of(view.columns).items()}


ROW = {"text": "new pin please", "channel": "phone", "hours": 2.5}
RECORD = {"Ticket ID": "t6", **ROW, "name": "Flo", "topic": "pin"}


@pytest.mark.parametrize(
    "content",
    [
        "Ticket ID,text,channel,hours,name,topic\nt6,new pin please,phone,2.5,Flo,pin\n",
        "topic;Name;HOURS;Channel;Text;ticket_id\r\npin;Flo;2,5;phone;new pin please;t6\r\n",
        json.dumps([RECORD]),
        saved(lambda file: parquet.write_table(pa.Table.from_pylist([RECORD]), file)),
    ],
    ids=["csv", "another spelling", "json file", "parquet"],
)
def test_a_single_row_is_read_by_the_roles_of_the_first_upload(tickets, content):
    added = tickets.add(nodes=content, edges=("today.csv", "from,to\nt6,t1\n"))
    assert (added.node_ids.to_pylist(), added.replaced, added.warnings) == (["t6"], 0, [])
    assert labels_in(added) == [("t6", 5, "pin", None)]
    shown = {cell["column"]: cell["text"] for cell in added.attributes.to_pylist()}
    assert (shown["name"], shown["text"], "topic" in shown) == ("Flo", "new pin please", False)
    assert row_of(tickets, "t6") == ROW
    assert edges_of(tickets.grown()) == {("t1", "t2"): 1, ("t3", "t4"): 1, ("t1", "t6"): 1}


def test_a_json_body_replaces_rows_and_joins_known_nodes(tickets):
    added = tickets.add_json(
        nodes=[
            {"id": "t1", "attributes": {"text": "found it"}},
            {"id": "t2", "label": "theft", "split": "test"},
            {"id": 7, "attributes": ROW, "label": "pin", "source": "predicted"},
        ],
        edges=[["t1", "t3", 2], ["t1", "t2"], [7, 7]],
    )
    assert (added.node_ids.to_pylist(), added.replaced) == (["7"], 1)
    assert labels_in(added) == [("t2", 1, "theft", "test")]
    assert row_of(tickets, "t1") == {"text": "found it", "channel": None, "hours": None}
    assert row_of(tickets, "t2")["text"] == "the card was stolen"
    assert edges_of(tickets.grown()) == {("t1", "t2"): 1, ("t3", "t4"): 1, ("t1", "t3"): 2}


@pytest.mark.parametrize(
    ("parts", "code", "named"),
    [
        ({"nodes": "Ticket ID,text,colour\nt6,hi there,red\n"}, "unknown_attribute", "'colour'"),
        ({"nodes": "id,price,size\nt6,1,2\n"}, "unknown_attribute", "'price', 'size'"),
        ({"nodes": "Ticket ID,hours\nt6,soon\n"}, "invalid_feature", "'soon'"),
        ({"nodes": "Ticket ID,hours\nt6,1\nt6,2\n"}, "repeated_id", "'t6'"),
        ({"nodes": "Ticket ID,hours\n,1\n"}, "missing_id", "row 2"),
        ({"nodes": "Ticket ID,hours\n"}, "empty_dataset", "nothing to add"),
        ({"edges": "from,to\nt1,t9\n"}, "unknown_id", "'t9'"),
        ({"edges": "from,to,since\nt1,t3,4\n"}, "unknown_attribute", "'since'"),
        ({"edges": "from,to,weight\nt1,t3,-1\n"}, "invalid_weight", "-1"),
        ({"labels": "id,label\nt9,card\n"}, "unknown_id", "'t9'"),
        ({"features": saved(np.save, np.ones((2, 3)))}, "unknown_view", "'channel'"),
    ],
)
def test_what_does_not_fit_is_refused_by_name(tickets, parts, code, named):
    with pytest.raises(InvalidInputError) as caught:
        tickets.add(**parts)
    assert (caught.value.code, named in caught.value.detail) == (code, True), caught.value.detail


def test_other_columns_can_be_ignored_and_lacking_ones_are_named(tickets):
    added = tickets.add({"ignore_columns": ["colour"]}, nodes="id,hours,colour\nt6,1,red\n")
    assert "'text', 'channel'" in warnings_of(added)["missing_values"]
    assert row_of(tickets, "t6") == {"text": "", "channel": None, "hours": 1}


def test_an_unknown_column_is_never_taken_for_the_ids_nor_a_feature_for_the_labels():
    first = "text,class,topic\nmy card is lost,1st,card\nsend a refund now,2nd,refund\n"
    options = {"label_column": "topic", "feature_columns": ["text", "class"]}
    growing = Growing(read(options, nodes=first))
    with pytest.raises(InvalidInputError, match="no column 'colour'"):
        growing.add(nodes="colour,text\nred,another card\n")
    added = growing.add(nodes=",text,class\n0,another card,1st\n1,and one more,1st\n")
    assert (added.node_ids.to_pylist(), labels_in(added)) == (["2", "3"], [])
    assert row_of(growing, "3")["class"] == "1st"


def test_without_a_header_columns_keep_their_places():
    growing = Growing(read({"label_column": 2, "header": False}, nodes="7,0.5,a\n8,1.5,b\n"))
    assert labels_in(growing.add(nodes="9,2.5,c\n")) == [("9", 2, "c", None)]
    assert features_of(growing.grown())["9"] == [2.5]


def test_a_row_index_that_starts_again_replaces_nothing_unasked():
    growing, again = Growing(read(nodes=",size,label\n0,1.5,a\n1,2.5,\n")), ",size\n0,9\n"
    with pytest.raises(InvalidInputError, match="from the start again"):
        growing.add(nodes=again)
    assert growing.add({"ignore_columns": [0]}, nodes=again).node_ids.to_pylist() == ["2"]
    assert growing.add({"id_column": 0}, nodes=again).replaced == 1
    assert growing.add(nodes=",size\n3,9\n").node_ids.to_pylist() == ["3"]


def test_a_column_that_was_all_alike_is_named_once_it_varies():
    growing = Growing(read(nodes="id,size,plan\na,1,free\nb,2,free\n"))
    assert growing.add(nodes="id,size,plan\nc,1,free\n").warnings == []
    added = growing.add(nodes="id,size,plan\nd,1,free\ne,1,paid\n")
    assert "'plan'" in warnings_of(added)["column_unused"]


def test_rows_without_ids_never_take_a_known_one():
    growing = Growing(read(nodes="text,label\nmy card is lost,card\nsend a refund now,\n"))
    assert growing.add(nodes="text\nanother card is lost\n").node_ids.to_pylist() == ["2"]
    growing.add_json(nodes=[{"id": 5, "attributes": {"text": "five"}}])
    added = growing.add(nodes="text,label\nfirst of two,a\nsecond of two,b\n")
    assert (added.node_ids.to_pylist(), added.first_assigned_id) == (["6", "7"], "6")
    assert added.labels["node_id"].to_pylist() == ["6", "7"]
    assert row_of(growing, "0") == {"text": "my card is lost"}


@pytest.mark.parametrize(
    "send",
    [
        lambda growing: growing.add(features=saved(np.save, np.array([[0.5, 7]]))),
        lambda growing: growing.add(features=saved(sparse.save_npz, sparse.csr_array([[0.5, 7]]))),
        lambda growing: growing.add(features="0.5,7\n"),
        lambda growing: growing.add(features="id,a,b\n3,0.5,7\n"),
        lambda growing: growing.add(graph=saved(np.savez, x=np.array([[0.5, 7]]), y=np.ones(1))),
        lambda growing: growing.add_json(nodes=[{"id": 3, "features": [0.5, 7]}]),
    ],
    ids=["npy", "sparse", "bare csv", "csv", "bundle", "json"],
)
@pytest.mark.parametrize(
    "first", [saved(np.save, np.arange(6.0).reshape(3, 2)), "id,a,b\n0,0,1\n1,2,3\n2,4,5\n"]
)
def test_plain_numbers_fit_whatever_form_they_first_came_in(first, send):
    growing = Growing(read(features=first))
    send(growing)
    assert features_of(growing.grown()) == {"0": [0, 1], "1": [2, 3], "2": [4, 5], "3": [0.5, 7]}
    with pytest.raises(InvalidInputError, match="3 features"):
        growing.add(features=saved(np.save, np.ones((1, 3))))


def test_a_graph_file_brings_rows_edges_and_labels():
    def graphml(ages, edges):
        graph = nx.Graph(edges)
        graph.add_nodes_from((node, {"age": age, "label": "x"}) for node, age in ages.items())
        return saved(lambda file: nx.write_graphml(graph, file))

    growing = Growing(read(graph=graphml({"a": 1, "b": 2, "c": 3}, [("a", "b")])))
    added = growing.add(graph=graphml({"d": 9}, [("d", "a")]))
    assert added.labels["node_id"].to_pylist() == ["d"]
    assert features_of(growing.grown())["d"] == [9]
    assert edges_of(growing.grown()) == {("a", "b"): 1, ("a", "d"): 1}


def test_edges_alone_add_nodes_where_nodes_have_no_rows():
    growing = Growing(read(edges="a b\nb c\n"))
    assert growing.add(edges="c d\n").node_ids.to_pylist() == ["d"]
    with pytest.raises(InvalidInputError, match="'f'"):
        growing.add_json(nodes=[{"id": "e"}], edges=[["e", "f"]])


def test_an_adjacency_matrix_covers_the_added_rows_or_all():
    growing = Growing(read(features=saved(np.save, np.eye(3)), edges="0 1\n"))
    growing.add(features=saved(np.save, np.eye(2, 3)), edges=saved(np.save, 1 - np.eye(2)))
    growing.add(edges=saved(np.save, np.eye(5, k=4)))
    assert set(edges_of(growing.grown())) == {("0", "1"), ("3", "4"), ("0", "4")}


def test_each_of_several_relations_is_found_by_its_name():
    body = ingest.DatasetBody(edges={"calls": [["a", "b"]], "pays": [["b", "c"]]})
    growing = Growing(ingest.read_json(body))
    growing.add(edges=("pays-2024.csv", "source,target\na,c\n"))
    growing.add_json(edges={"calls": [["c", "d"], ["a", "d"]]})
    relations = growing.grown().dataset.shape().relation_shapes
    assert [(each.name, each.edges) for each in relations] == [("calls", 3), ("pays", 2)]
    with pytest.raises(InvalidInputError, match="'calls', 'pays'"):
        growing.add_json(edges=[["a", "c"]])


def test_a_table_gets_its_first_edges():
    growing = Growing(read({"label_column": "topic"}, nodes=TICKETS))
    growing.add(edges=("replies.csv", "source,target,minutes\nt1,t2,5\nt2,t3,7\n"))
    growing.add_json(edges=[{"source": "t5", "target": "t1", "attributes": {"minutes": 1}}])
    rows = growing.grown().dataset.edge_rows["replies"]
    assert (rows.directed, rows.sources.tolist()) == (True, [0, 1, 4])
    assert cells_of(rows.columns) == {"minutes": [5, 7, 1]}
