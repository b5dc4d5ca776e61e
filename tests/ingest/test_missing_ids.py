"""Tables in which no column is named id."""

import pytest

from tests.support.ingesting import columns_of, labels_of, read, refusal, warnings_of

SENTENCES = "text,x\nthe cat sat down,10\na dog ran off,20\nthe cat ate fish,30\n"


@pytest.mark.parametrize(
    "parts",
    [
        {"nodes": "a,b,label\n0.1,0.5,x\n0.2,0.7,y\n0.9,0.1,x\n"},
        {"nodes": "age,city,label\n45,P,x\n45,Q,y\n30,P,x\n"},
        {"nodes": "age,b,label\n45,0.5,x\n46,0.7,y\n30,0.1,x\n", "edges": "0,1\n1,2\n"},
        {"features": SENTENCES, "labels": "id,label\n0,x\n1,y\n2,x\n"},
        {"features": SENTENCES, "labels": "label\nx\ny\nx\n"},
    ],
)
def test_a_feature_is_not_taken_for_the_ids(parts):
    ingested = read(**parts)
    assert list(ingested.dataset.node_ids) == ["0", "1", "2"]
    assert labels_of(ingested) == {"0": "x", "1": "y", "2": "x"}


def test_whole_numbers_that_nothing_confirms_as_ids_are_warned_of():
    ingested = read(features="age,height\n30,1.5\n40,1.6\n")
    assert columns_of(ingested)["age"] == "id"
    assert "'age'" in warnings_of(ingested)["id_guessed"]


def test_a_repeat_among_the_ids_that_edges_use_is_refused():
    error = refusal(nodes="paper,year\n0,1\n2,5\n1,3\n1,4\n", edges="0,1\n1,2\n")
    assert error.code == "repeated_id"


def test_an_empty_row_that_would_shift_the_nodes_is_warned_of():
    assert "rows_skipped" in warnings_of(read(features="a,b\n0.5,1.5\n,\n0.7,1.7\n"))
