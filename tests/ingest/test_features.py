import datetime
import json
from functools import partial

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import sparse

from tests.support.exports import saved
from tests.support.ingesting import columns_of, features_of, read, refusal, warnings_of


def column(*cells, delimiter="\t", **options):
    """The features of a table with these cells in its one column."""
    rows = [f"n{row}{delimiter}{cell}" for row, cell in enumerate(cells)]
    return read(options, nodes="\n".join([f"id{delimiter}x", *rows]))


def values_of(ingested):
    return list(features_of(ingested).values())


@pytest.mark.parametrize(
    "cells",
    [
        ("1234.5", "-2", "0.25"),
        ("1,234.5", " -2 ", ".25"),
        ("1.234,5", "-2", "0,25"),
        ("1\u00a0234,5", "−2", "0,25"),
        ("$1,234.50", "-２", "2.5E-1"),
    ],
)
def test_spellings_of_numbers_keep_their_values(cells):
    assert values_of(column(*cells, encoding="utf-8")) == [[1234.5], [-2], [0.25]]


def test_the_option_decimal_settles_what_the_file_does_not():
    assert refusal(nodes="id\tx\na\t1,250\nb\t2,500\n").code == "ambiguous_number"
    assert values_of(column("1,250", "2,500", decimal=".")) == [[1250], [2500]]
    assert values_of(column("1,250", "2,500", delimiter=";")) == [[1.25], [2.5]]


@pytest.mark.parametrize("gap", ["", "NA", "NaN", "n/a", "#DIV/0!", "?", "about 5"])
def test_one_missing_value_becomes_the_mean_with_a_warning(gap):
    ingested = column("1", gap, "5")
    assert values_of(ingested) == [[1], [3], [5]]
    assert "'x'" in warnings_of(ingested)["missing_values"]
    assert ("row 3" in warnings_of(ingested).get("unreadable_values", "")) == (gap == "about 5")


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (("2024-01-30", "2024-02-01T02:00:00+02:00", "2024-02-03 00:00:00 UTC"), {}),
        (("30/01/2024", "01/02/2024", "03/02/2024"), {}),
        (("1/30/24", "2/1/24", "2/3/24"), {}),
        (("Jan 30, 2024", "1 February 2024", "2024/02/03"), {}),
        (("01.02.2024", "03.02.2024", "05.02.2024"), {}),
        (("01/02/2024", "03/02/2024", "05/02/2024"), {"day_first": True}),
    ],
)
def test_evenly_spaced_dates_become_evenly_spaced_numbers(cells, options):
    assert np.allclose(values_of(column(*cells, **options)), np.sqrt(1.5) * np.c_[[-1, 0, 1]])


@pytest.mark.parametrize(
    "form", ["[{}, {}, {}]", "[{} {} {}]", "{};{};{}", "{},{},{}", "{{{},{},{}}}"]
)
def test_vectors_written_as_text(form):
    vectors = [[0.5, 2, -1], [3, 0, 4]]
    assert values_of(column(*(form.format(*vector) for vector in vectors))) == vectors


@pytest.mark.parametrize(
    ("lists", "expected"),
    [
        ({"a": [3, 0], "b": [1], "c": []}, [[1, 0, 0, 1], [0, 1, 0, 0], [0, 0, 0, 0]]),
        ({"a": [2, 0], "b": [1, 2]}, [[1, 0, 1], [0, 1, 1]]),
        ({"a": [0], "b": [0, 1], "c": [1]}, [[1, 0], [1, 1], [0, 1]]),
        ({"a": ["x"], "b": ["y", "x"]}, [[1, 0], [1, 1]]),
        ({"a": [1, 0, 0], "b": [0, 1, 0]}, [[1, 0, 0], [0, 1, 0]]),
        ({"a": [0.5, 2], "b": [3, 1]}, [[0.5, 2], [3, 1]]),
    ],
)
def test_json_that_maps_nodes_to_their_features(lists, expected):
    assert values_of(read(features=json.dumps(lists))) == expected


def test_a_mixed_table_is_encoded_by_kind_and_well_scaled():
    rows = range(30)
    table = {
        "id": [f"n{row}" for row in rows],
        "label": [f"c{row % 2}" for row in rows],
        "copy": [f"c{row % 2}" for row in rows],
        "split": ["train"] * 30,
        "customerId": [1000 + 7 * row for row in rows],
        "email": [f"user{row}@example.com" for row in rows],
        "income": [1e6 + 5e4 * row for row in rows],
        "member": [row % 3 == 0 for row in rows],
        "city": pa.array([["Oslo", "oslo ", "Rome"][row % 3] for row in rows]).dictionary_encode(),
        "joined": [datetime.datetime(2020, 1, 1 + row) for row in rows],
        "embedding": [[100.0 * row, -row] for row in rows],
        "bio": [f"likes w{row % 5} and w{row % 7}" for row in rows],
        "tags": [["x", "y"][: row % 3] for row in rows],
        "nothing": [None] * 30,
    }
    ingested = read(nodes=saved(partial(pq.write_table, pa.table(table))))
    assert columns_of(ingested) == {
        **dict.fromkeys(["copy", "customerId", "email", "nothing"], "ignored"),
        **{name: name for name in ("id", "label", "split")},
        **{"income": "number", "member": "boolean", "city": "category", "joined": "date"},
        **{"embedding": "vector", "bio": "text", "tags": "set"},
    }
    values = np.array(values_of(ingested))
    assert values.shape == (30, 1 + 1 + 2 + 1 + 2 + 9 + 2)
    assert np.allclose(values[:, [0, 4, 5, 6]].std(axis=0), 1)
    assert np.abs(values).max() < 2
    assert np.allclose(np.linalg.norm(values[:, 7:16], axis=1), 1)
    assert {"label", "copy", "split"}.isdisjoint(ingested.attributes.column_names)


def test_options_choose_the_features():
    nodes = "id,x,y,user_id\na,1,2,5\nb,3,4,6\n"
    assert values_of(read({"ignore_columns": ["X"]}, nodes=nodes)) == [[2], [4]]
    assert values_of(read({"feature_columns": [1, "user_id"]}, nodes=nodes)) == [[1, 5], [3, 6]]
    assert not read({"feature_columns": []}, nodes=nodes).dataset.views
    assert "'x', 'y'" in refusal({"label_column": "kind"}, nodes=nodes).detail
    assert refusal({"files": {"other.csv": {}}}, nodes=nodes).code == "unmatched_option"


def test_the_label_and_the_split_are_no_features_even_on_request():
    nodes = "id,label,split,x\na,0,train,1\nb,0,test,2\n"
    ingested = read({"feature_columns": ["x", "label", "split"]}, nodes=nodes)
    assert values_of(ingested) == [[1], [2]]
    assert ingested.dataset.labels.names() == ["0", "0"]


def test_labels_in_a_features_table_are_not_features():
    features = "id,x,label,split,kind\na,1,0,train,4\nb,2,1,test,5\n"
    ingested = read({"label_column": "kind"}, features=features, labels="id,kind\na,4\n")
    assert values_of(ingested) == [[1], [2]]


def test_a_node_without_a_row_gets_the_neutral_value():
    edges = "a,b\nb,c\n"
    dense = read(edges=edges, features="id,x,y\nb,1,2\na,3,6\n")
    assert features_of(dense) == {"b": [1, 2], "a": [3, 6], "c": [2, 4]}
    (view,) = read(edges=edges, features='{"a": [9], "b": [2, 3]}').dataset.views.values()
    assert sparse.issparse(view.values)
    assert view.missing.tolist() == [2]
    assert view.values[[2]].nnz == 0


def test_a_matrix_follows_the_order_of_nodes():
    matrix = np.array([[1, np.nan], [0, 0], [3, 4]], np.float32)
    ingested = read(
        nodes="id\nz\nAnn Lee\nx\n",
        features=saved(np.save, matrix),
        edges=saved(np.save, np.diag([0.1, 0.2], 1)),
    )
    assert features_of(ingested) == {"z": [1, 2], "Ann Lee": [0, 0], "x": [3, 4]}
    assert ingested.dataset.relations["edges"][2, 1] == np.float32(0.2)


def test_whole_numbers_are_ids_only_if_other_files_agree():
    table = "age,height\n31,1.5\n45,1.75\n"
    assert features_of(read(features=table, edges="0,1")) == {"0": [31, 1.5], "1": [45, 1.75]}
    assert features_of(read(features=table, edges="31,45")) == {"31": [1.5], "45": [1.75]}


def test_pandas_index_is_no_id_beside_named_nodes():
    ingested = read(nodes="id\nb\na\n", features=",x,y\n0,1,2\n1,3,4\n")
    assert features_of(ingested) == {"b": [1, 2], "a": [3, 4]}


def test_features_that_fit_no_other_file_are_a_warning():
    ingested = read(nodes="id\nb\na\n", features="id,x\nn1,1\nn2,3\n")
    assert "'n1'" in warnings_of(ingested)["unmatched_ids"]


def test_a_workbook_with_notes_first_and_numbers_typed_as_text():
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Table")
    for row in (["id", "x", "y", "z"], [7.0, "1.250", "0,5", 1.125], ["b", "2.500", "3", 2]):
        sheet.append(row)
    ingested = read(nodes=saved(book.save))
    assert features_of(ingested) == {"7": [1250, 0.5, 1.125], "b": [2500, 3, 2]}
    assert "'Table'" in warnings_of(ingested)["sheet_chosen"]
    assert refusal({"sheet": "Other"}, nodes=saved(book.save)).code == "unknown_sheet"


def test_years_as_column_names():
    ingested = read(nodes="country,2019,2020\nno,1,2\nit,3,5\n", edges="no,it")
    assert features_of(ingested) == {"no": [1, 2], "it": [3, 5]}


def test_lists_of_features_between_commas():
    assert values_of(column("2,0,1", "1", "0,2")) == [[1, 1, 1], [0, 1, 0], [1, 0, 1]]


def test_a_row_of_totals_is_not_a_node():
    ingested = read(nodes="id,x\na,1\nb,2\nTotal,3\n")
    assert ingested.dataset.node_ids == ["a", "b"]
    assert "row 4" in warnings_of(ingested)["totals_skipped"]


FIVE_ROWS = saved(np.save, np.ones((5, 2)))
HUGE = np.array([[1, 2], [3, 1e39]])


@pytest.mark.parametrize(
    ("parts", "code", "named"),
    [
        ({"nodes": "id,x\na,1\nb,-Infinity\n"}, "invalid_feature", "nodes.dat, row 3, column 'x'"),
        ({"nodes": "id,x\na,1e39\nb,1\n"}, "invalid_feature", "row 2"),
        ({"nodes": '{"id": "a", "x": [1, Infinity]}'}, "invalid_feature", "row 1"),
        ({"features": saved(np.save, HUGE)}, "invalid_feature", "row 1, column 1"),
        ({"features": saved(sparse.save_npz, sparse.csr_array(HUGE))}, "invalid_feature", "row 1"),
        ({"features": '{"a": [0.5, 1], "b": [1, 2], "c": [1]}'}, "ragged_row", "entry 3"),
        (
            {"features": json.dumps({"a": [*range(20)], "b": [np.inf]})},
            "invalid_feature",
            "entry 2",
        ),
        ({"nodes": "id,x\na,01/02/2024\nb,03/02/2024\n"}, "ambiguous_date", "day_first"),
        ({"nodes": "id,x\na,1\nb,2\na,3\n"}, "repeated_id", "row 4"),
        ({"nodes": "id,x,x\na,1,2\n"}, "repeated_column", "'x'"),
        ({"features": FIVE_ROWS, "edges": "0,1\n2,9\n"}, "unknown_id", "row 2, column '1'"),
        ({"features": FIVE_ROWS, "labels": "id,label\n0,x\n5,y"}, "unknown_id", "0 to 4"),
        ({"features": FIVE_ROWS, "nodes": "id\na\nb\n"}, "row_count_mismatch", "5 rows"),
        ({"features": saved(np.save, np.ones((2, 2, 2)))}, "invalid_matrix", "(2, 2, 2)"),
        ({"features": saved(np.save, np.ones((2, 2), complex))}, "invalid_matrix", "complex"),
        ({"features": "id\na\nb\n"}, "no_features", "features.dat"),
        ({"nodes": FIVE_ROWS}, "wrong_part", "as features"),
        ({"nodes": "id,x\n0,1\n", "features": "id,y\n0,1\n"}, "repeated_name", "'features'"),
    ],
)
def test_refusals_name_the_cause(parts, code, named):
    error = refusal(**parts)
    assert error.code == code
    assert named in error.detail


@pytest.mark.parametrize(("last", "is_copy"), [("B", True), ("A", False)])
def test_a_feature_that_equals_the_labels_of_another_file_is_warned_of(last, is_copy):
    nodes = [{"id": node, "club": "AB"[node // 3]} for node in range(6)]
    graph = json.dumps({"nodes": nodes, "links": [{"source": 0, "target": 5}]})
    ingested = read(graph=graph, labels=f"id,label\n0,A\n3,B\n5,{last}\n")
    assert ("labels_in_features" in warnings_of(ingested)) == is_copy


def test_negative_numbers_as_ledgers_write_them():
    ingested = read(features='id,x\na,(3.5)\nb,2-\nc,"($1,200.50)"\nd,4\n')
    assert features_of(ingested) == {"a": [-3.5], "b": [-2], "c": [-1200.5], "d": [4]}
    assert columns_of(read(features='id,x\na,"(3,5)"\nb,"(1,200)"\n'))["x"] != "number"
