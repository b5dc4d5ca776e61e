import json
import pickle

import numpy as np
import pytest

from graphlabel.core.arrays import to_dense
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest import (
    DatasetBody,
    NewNodesBody,
    Options,
    read_files,
    read_json,
    read_new_nodes,
)
from tests.support.ingesting import edges_of, features_of, labels_of, read, upload, warnings_of

PEOPLE = [
    {"age": 20, "city": "Oslo", "bio": "likes long walks", "born": "2004-01-30", "tags": ["x"]},
    {"age": 40, "city": "Rome", "bio": "likes short naps", "born": "1984-05-01", "tags": []},
    {"age": None, "city": "Oslo", "bio": "naps and walks", "born": None, "tags": ["x", "y"]},
]


def dataset_from(**body):
    return read_json(DatasetBody(**body))


def predict(ingested, nodes, edges=()):
    encoding = json.loads(json.dumps(ingested.encoding))
    return read_new_nodes(NewNodesBody(nodes=nodes, edges=edges), ingested.dataset, encoding)


def rows_of(new_nodes):
    (view,) = new_nodes.views.values()
    return to_dense(view.values).tolist()


def test_a_body_reads_as_the_files_would():
    ingested = dataset_from(
        nodes=[
            {"id": "007", "label": "NA", "features": [1, 8]},
            {"id": 7.0, "label": True, "split": "test", "features": [3, None]},
            {"id": "alone"},
        ],
        edges=[["007", 7], [7, "007", 2.5]],
    )
    assert features_of(ingested) == {"007": [1, 8], "7": [3, 8], "alone": [2, 8]}
    assert edges_of(ingested) == {("007", "7"): 2.5}
    assert labels_of(ingested) == {"007": "NA", "7": "true"}
    assert warnings_of(ingested).keys() >= {"missing_values", "missing_features"}
    assert pickle.loads(pickle.dumps(ingested)).report == ingested.report


def test_views_and_relations_by_name():
    nodes = [{"id": "a", "features": {"text": [1], "image": [1, 2]}}]
    dataset = dataset_from(
        nodes=nodes, edges={"cites": [["a", "b"]], "likes": [["a", "c"]]}
    ).dataset
    assert {name: view.values.shape for name, view in dataset.views.items()} == {
        "text": (3, 1),
        "image": (3, 2),
    }
    assert list(dataset.relations) == ["cites", "likes"]


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ({}, "empty_dataset"),
        ({"edges": [["a", "b", -1e39]]}, "invalid_weight"),
        ({"edges": [["a", "b", float("inf")]]}, "invalid_weight"),
        ({"edges": [["a", ""]]}, "missing_id"),
        ({"edges": {"": [["a", "b"]]}}, "invalid_name"),
        ({"nodes": [{"id": "a\0"}]}, "nul_character"),
        ({"nodes": [{"id": "a" * 1001}]}, "limit_exceeded"),
        ({"nodes": [{"id": 7}, {"id": "7"}]}, "repeated_id"),
        ({"nodes": [{"id": 7, "label": "x"}, {"id": 7, "label": "y"}]}, "conflicting_labels"),
        ({"nodes": [{"id": 1, "features": [1]}, {"id": 2, "features": [1, 2]}]}, "invalid_feature"),
        ({"nodes": [{"id": 1, "features": [float("inf")]}]}, "invalid_feature"),
    ],
)
def test_refused_bodies(body, code):
    with pytest.raises(InvalidInputError) as caught:
        dataset_from(**body)
    assert caught.value.code == code


def test_new_nodes_are_encoded_as_the_old_ones_were():
    ingested = dataset_from(nodes=[{"id": at, "attributes": row} for at, row in enumerate(PEOPLE)])
    twins = [{"id": f"twin{at}", "attributes": row} for at, row in enumerate(PEOPLE)]
    assert rows_of(predict(ingested, twins)) == list(features_of(ingested).values())
    (stranger,) = rows_of(predict(ingested, [{"id": "s", "attributes": {"city": "Lima"}}]))
    assert not any(stranger)


def test_new_features_take_the_form_that_was_uploaded():
    lists = read(features='{"a": [3], "b": [0, 1]}')
    nodes = [{"id": "c", "features": [1, 3, 99]}, {"id": "d", "features": [0, 1, 0, 1]}]
    assert rows_of(predict(lists, nodes)) == [[0, 1, 0, 1]] * 2
    scaled = read(nodes="id,age,member\na,10,true\nb,30,false\n")
    assert rows_of(predict(scaled, [{"id": "c", "features": [40, 1]}])) == [[2, 1]]


@pytest.fixture(scope="module")
def pair():
    return read(nodes="id,x,y\na,1,2\nb,3,4\n", edges="a,b\n")


def test_new_edges_count_old_nodes_first(pair):
    new = predict(pair, [{"id": "c"}, {"id": "d", "features": [5, 6]}], [["d", "b", 2], ["c", "d"]])
    edges = new.edges["edges"]
    assert np.c_[edges.sources, edges.targets, edges.weights].tolist() == [[3, 1, 2], [2, 3, 1]]
    assert rows_of(new) == [[2, 3], [5, 6]]
    assert new.views["features"].missing.tolist() == [0]


@pytest.mark.parametrize(
    ("node", "edges", "code"),
    [
        ({"id": "a"}, [], "existing_id"),
        ({"features": [1]}, [], "invalid_feature"),
        ({"features": []}, [], "invalid_feature"),
        ({"features": ["x", "y"]}, [], "invalid_feature"),
        ({"features": {"other": [1, 2]}}, [], "unknown_view"),
        ({"attributes": {"z": 1}}, [], "unknown_attribute"),
        ({"attributes": {"x": "tall"}}, [], "invalid_feature"),
        ({}, [["c", "zz"]], "unknown_id"),
        ({}, [["a", "b"]], "invalid_edge"),
        ({}, [["c", "a", -1]], "invalid_weight"),
        ({}, {"other": [["c", "a"]]}, "unknown_relation"),
    ],
)
def test_refused_new_nodes(pair, node, edges, code):
    with pytest.raises(InvalidInputError) as caught:
        predict(pair, [{"id": "c"} | node], edges)
    assert caught.value.code == code


@pytest.mark.parametrize(
    "node", [{"features": [None, None]}, {"attributes": {"x": None, "y": "NA"}}]
)
def test_a_row_of_gaps_does_not_pass_for_an_average_node(pair, node):
    new = predict(pair, [{"id": "c"} | node])
    assert not new.views["features"].described().any()
    assert warnings_of(new).keys() == {"missing_features"}


def test_values_that_were_filled_in_or_never_seen_are_named():
    ingested = dataset_from(nodes=[{"id": at, "attributes": row} for at, row in enumerate(PEOPLE)])
    odd = PEOPLE[0] | {"city": "Olso", "age": None}
    nodes = [{"id": "plain", "attributes": PEOPLE[1]}, {"id": "odd", "attributes": odd}]
    warnings = warnings_of(predict(ingested, nodes))
    assert "'odd' left out of 'age'." in warnings["missing_values"]
    assert "the 'city' of 'odd'," in warnings["unseen_values"]


def test_new_numbers_as_text_have_the_decimal_mark_of_the_upload():
    ingested = read(nodes="id;x\na;1,5\nb;2,25\n")
    nodes = [{"id": at, "attributes": {"x": x}} for at, x in enumerate(["1,125", 1.125, "1.125"])]
    assert rows_of(predict(ingested, nodes)) == [[1.125], [1.125], [1125]]


def test_a_column_name_that_two_views_use_must_name_its_view():
    files = {"left.csv": "id,x\na,1\nb,2\n", "right.csv": "id,x\na,7\nb,9\n"}
    ingested = read_files(
        [upload("features", text, name) for name, text in files.items()], Options()
    )
    new = predict(ingested, [{"id": "c", "attributes": {"left.x": 3, "right": {"x": 8}}}])
    assert [view.values.item() for view in new.views.values()] == [3, 8]
    with pytest.raises(InvalidInputError, match=r"'left\.x', 'right\.x'"):
        predict(ingested, [{"id": "c", "attributes": {"x": 3}}])


def test_a_vector_of_huge_values_is_not_a_list_of_unknown_features():
    lists = read(features='{"a": [3], "b": [0, 1]}')
    assert rows_of(predict(lists, [{"id": "c", "features": [1e6] * 4}])) == [[1e6] * 4]
