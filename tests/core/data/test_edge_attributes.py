import datetime

import numpy as np
import pytest

from graphlabel import core

EDGES = [[1, 0], [2, 2], [1, 2]]
ATTRIBUTES = {
    "rating": [-1, 5, None],
    "paid": np.array([True, True, False]),
    "day": [datetime.date(1970, 1, 3), None, None],
    "via": ["web", "post", float("nan")],
}


def dataset_with(**more):
    return core.from_arrays(edges=EDGES, labels={0: "cat", 2: "dog"}, **more)


def test_edges_are_undirected_unless_said_otherwise():
    assert not dataset_with().edge_rows
    directed = dataset_with(directed=True)
    rows = directed.edge_rows["edges"]
    assert (rows.sources.tolist(), rows.targets.tolist(), rows.weights) == ([1, 1], [0, 2], None)
    assert (directed.relations["edges"] != dataset_with().relations["edges"]).nnz == 0


def test_attributes_are_typed_by_their_values():
    rows = dataset_with(edge_attributes=ATTRIBUTES).edge_rows["edges"]
    *numbers, via = rows.columns
    assert not rows.directed
    assert [column.kind for column in numbers] == ["number", "boolean", "date"]
    np.testing.assert_equal([each.values for each in numbers], [[-1, np.nan], [1, 0], [2, np.nan]])
    assert (via.categories, via.codes.tolist()) == (("post", "web"), [1, -1])


def test_new_edges_keep_their_direction_and_take_the_datasets_columns():
    dataset = dataset_with(directed=True, edge_attributes=ATTRIBUTES)
    attributes = {"via": ["web", "fax"], "rating": [2, 3]}
    new = core.new_nodes(dataset, edges=[[0, 3], [3, 1]], edge_attributes=attributes).edges["edges"]
    assert (new.sources.tolist(), new.targets.tolist()) == ([0, 3], [3, 1])
    rating, paid, _, via = new.columns
    assert (rating.values.tolist(), via.codes.tolist()) == ([2, 3], [1, -1])
    assert np.isnan(paid.values).all()


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [
        ({"ratng": [1]}, "no column 'ratng'"),
        ({"rating": [1, 2]}, "one value for each"),
        ({"rating": [np.inf]}, "finite"),
        ({"rating": ["good"]}, "number"),
    ],
)
def test_refused_attributes(attributes, cause):
    dataset = dataset_with(edge_attributes=ATTRIBUTES)
    with pytest.raises(core.InvalidInputError, match=cause):
        core.new_nodes(dataset, edges=[[3, 0]], edge_attributes=attributes)
