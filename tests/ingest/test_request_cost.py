"""A refusal comes at the first fault, and what is read costs no more than its size calls for."""

import gzip
import json
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest import (
    DatasetBody,
    LabelsBody,
    Limits,
    NewNodesBody,
    Options,
    check_outline,
    merge_labels,
    read_json,
    read_new_nodes,
)
from graphlabel.ingest.content.records import to_table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.formats import json_outline
from tests.support.ingesting import cells_of, labels_of, read, refusal, warnings_of

TRICKY_TEXT = st.text('"\\[]{},a', max_size=6)
VALUES = st.recursive(
    TRICKY_TEXT | st.integers(0, 9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TRICKY_TEXT, inner, max_size=3),
    max_leaves=8,
)


def depth_of(value):
    if not isinstance(value, list | dict):
        return 0
    return 1 + max(map(depth_of, value.values() if isinstance(value, dict) else value), default=0)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(other=VALUES, nodes=st.lists(VALUES, min_size=2, max_size=4), block=st.integers(1, 30))
def test_the_outline_is_exact_wherever_a_block_ends(other, nodes, block):
    document = {"before": other, "nodes": nodes, "after": [other] * 5}
    exact = {"max_nesting": depth_of(document), "max_nodes": len(nodes)}

    def check(limits):
        check_outline(json.dumps(document).encode(), Limits(**limits), "It", {"nodes": "nodes"})

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_outline, "_BLOCK_BYTES", block)
        check(exact)
        for name in exact:
            with pytest.raises(InvalidInputError, match=name):
                check(exact | {name: exact[name] - 1})


@pytest.mark.parametrize(
    "text",
    ["[" + "{}, " * 50_000 + "{}]", "{}\n" * 50_000, "," * 200_000, ";;\n" * 50_000],
    ids=["records", "lines", "commas", "rows"],
)
def test_a_file_of_empty_rows_is_refused_unparsed(text):
    assert "nothing but separators" in refusal(nodes=gzip.compress(text.encode())).detail


def test_so_are_empty_records_after_a_good_one():
    assert "empty records" in refusal(nodes='[{"id": 1}' + ", {}" * 60_000 + "]").detail


def test_records_with_few_of_the_keys_give_the_same_table():
    values = [1, 2.5, "x", True, [1, 2], None] * 5
    records = [{f"k{row}": value} for row, value in enumerate(values)]
    whole = [{f"k{row}": None for row in range(len(values))} | record for record in records]
    context = FileContext("nodes", "nodes", Options(), Limits())
    assert to_table(records, context).cells == to_table(whole, context).cells


def test_an_endless_row_is_named_in_our_own_words():
    assert "row 3, is past the limit max_columns" in str(
        refusal(nodes="id,label\n1,a\n" + "," * 99_000)
    )
    assert "a row is longer than" in refusal(nodes="id,label\n1,a\n2," + "b" * (9 << 20)).detail


def test_commas_inside_a_cell_are_not_columns():
    table = 'id,label,note\n1,a,"x\n' + "y," * 40 + '"\n2,b,"' + "z," * 40 + '"\n'
    assert labels_of(read({"label_column": "label"}, Limits(max_columns=5), nodes=table)) == {
        "1": "a",
        "2": "b",
    }


ROWS = [{"id": "a", "label": "NULL"}, {"id": "b", "label": "\\N"}, {"id": "c", "label": None}]
CLASSES = {"a": "NULL", "b": "\\N"}


@pytest.mark.parametrize(
    "part",
    [
        {"labels": json.dumps(ROWS)},
        {"labels": "\n".join(map(json.dumps, ROWS))},
        {"labels": json.dumps(CLASSES | {"c": None})},
        {"graph": json.dumps({"nodes": ROWS, "links": []})},
    ],
    ids=["records", "lines", "object", "graph"],
)
def test_null_as_text_is_a_class_in_a_json_file(part):
    assert labels_of(read(edges="a,b\nb,c\n", **part)) == CLASSES
    chosen = read({"missing_labels": ["NULL"]}, edges="a,b\nb,c\n", **part)
    assert labels_of(chosen) == {"b": "\\N"}


def test_null_as_text_is_a_class_in_a_json_body():
    ingested = read_json(DatasetBody(nodes=ROWS, edges=[["a", "b"], ["b", "c"]]))
    assert labels_of(ingested) == CLASSES
    changed = merge_labels(ingested.dataset, LabelsBody(labels=[{"id": "c", "label": "NULL"}]))
    assert list(changed.labels.names()) == ["NULL", "\\N", "NULL"]


def described(rows):
    return [{"id": f"{row}", "attributes": attributes} for row, attributes in enumerate(rows)]


def new_nodes(trained_on, nodes):
    ingested = read_json(DatasetBody(nodes=described(trained_on)))
    body = NewNodesBody(nodes=[node | {"id": f"new {row}"} for row, node in enumerate(nodes)])
    return lambda: read_new_nodes(body, ingested.dataset, ingested.encoding)


def test_columns_that_new_nodes_leave_out_cost_no_more_than_their_numbers():
    columns, count = 200, 2000
    values = np.random.default_rng(0).normal(size=(6, columns))
    table = [{f"c{i}": value for i, value in enumerate(row)} for row in values.tolist()]
    read_them = new_nodes(table, described({f"c{i % columns}": 9} for i in range(count)))
    tracemalloc.start()
    new = read_them()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    expected = np.tile(values.mean(axis=0), (count, 1))
    expected[np.arange(count), np.arange(count) % columns] = 9
    assert np.allclose(new.views["features"].values, expected, atol=1e-6)
    assert peak < 4 * new.views["features"].values.nbytes
    assert "'new 4', … left out of 'c0'" in warnings_of(new)["missing_values"]


def test_a_list_of_features_is_told_that_it_holds_no_text():
    table = [{"size": size, "note": f"the {size} little pigs went out"} for size in range(9)]
    dimensions = read_json(DatasetBody(nodes=described(table))).dataset.shape().views[0].dimensions
    new = new_nodes(table, [{"features": [0.5] * dimensions}, {"attributes": table[0]}])()
    assert "no 'note' to read for 'new 0'." in warnings_of(new)["missing_text"]
    assert cells_of(new.views["features"].columns)["note"] == ["", table[0]["note"]]
