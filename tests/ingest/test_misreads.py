"""Tables that could be taken for something else: read rightly, or refused for the true cause."""

import json
import sqlite3
import uuid
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from graphlabel.core.data.labels import Split
from tests.support.exports import saved, workbook
from tests.support.ingesting import (
    columns_of,
    edges_of,
    features_of,
    labels_of,
    read,
    refusal,
    warnings_of,
)

PATH = {("ann", "bo"): 1, ("bo", "cy"): 1}
EDGES = "source,target\nann,bo\nbo,cy\n"


def parquet(**columns):
    return saved(partial(pq.write_table, pa.table(columns)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ann\tknows\tbo\nbo\tpays\tcy\n", PATH),
        ("subject,predicate,object\nann,knows,bo\nbo,pays,cy\n", PATH),
        ("One,Kind,Other\nann,knows,bo\nbo,knows,cy\nbo,pays,ann\n", PATH),
        ("head relation tail\nann knows bo\nbo pays cy\n", PATH),
        ('[["ann", "knows", "bo"], ["bo", "pays", "cy"]]', PATH),
        ("ann,knows,bo,2\nbo,knows,cy,3\n", {("ann", "bo"): 2, ("bo", "cy"): 3}),
        ("1 cites 2\n2 cites 3\n", {("1", "2"): 1, ("2", "3"): 1}),
        ("ann,saw,Up\nbo,saw,Jaws\n", {("Up", "ann"): 1, ("Jaws", "bo"): 1}),
        # These are not triples.
        ("ann,bo,knows\nbo,cy,pays\n", PATH),
        ("1,Up,2\n2,Jaws,1\n", {("1", "Up"): 2, ("2", "Jaws"): 1}),
        ("ann,Up,saw\nbo,Jaws,saw\n", {("Up", "ann"): 1, ("Jaws", "bo"): 1}),
    ],
)
def test_the_middle_of_a_triple_is_the_kind_of_edge(text, expected):
    assert edges_of(read(edges=text)) == expected


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("a b c\nb c d\nc d e\nd e a\ne a b\n", 10),
        ("0 1 2 3\n1 2 3 0\n2 3 0 1\n3 0 1 4\n4 0 1 2\n", 10),
    ],
)
def test_rows_of_nothing_but_ids_are_lists_of_neighbors(text, edges):
    ingested = read(edges=text)
    assert len(edges_of(ingested)) == edges
    assert "source_column" in warnings_of(ingested)["columns_guessed"]
    assert "columns_guessed" not in warnings_of(read({"source_column": 0}, edges=text))


def test_a_line_of_sizes_is_not_an_edge():
    text = "7 6\n" + "".join(f"{node} {node + 1}\n" for node in range(6))
    assert read(edges=text).dataset.nodes == 7
    assert read({"header": False}, edges=text).dataset.nodes == 8


@pytest.mark.parametrize(
    "labels",
    [
        '"id","label"\n"ann","NA"\n"bo",NA\n"cy","EU"\n',
        '"";"id";"label"\n"1";"ann";"NA"\n"2";"bo";NA\n"3";"cy";"EU"\n',
        '"id" "label"\n"1" "ann" "NA"\n"2" "bo" NA\n"3" "cy" "EU"\n',
        '"ann"\t"NA"\n"bo"\tNA\n"cy"\t"EU"\n',
    ],
)
def test_where_text_is_quoted_a_bare_na_is_missing(labels):
    assert labels_of(read(edges=EDGES, labels=labels)) == {"ann": "NA", "cy": "EU"}


@pytest.mark.parametrize("word", ["NA", "-", "--", "n.a.", "<NA>", "(blank)", "TBD", "#REF!", "—"])
def test_a_placeholder_stays_a_class_with_a_warning(word):
    ingested = read(labels=f"id,label\nann,{word}\nbo,cat\n")
    assert labels_of(ingested)["ann"] == word
    assert repr(word) in warnings_of(ingested)["placeholder_labels"]


@pytest.mark.parametrize(
    "parts",
    [
        {"labels": parquet(id=["a", "b"], label=["NULL", None])},
        {"graph": 'graph [ node [ id "a" class "NULL" ] node [ id "b" ] ]'},
        {"labels": "node_id,label,source\na,NULL,given\nb,,predicted\n"},
    ],
    ids=["parquet", "gml", "download"],
)
def test_where_a_format_has_its_own_null_the_word_is_a_class(parts):
    assert labels_of(read(**parts)) == {"a": "NULL"}


MASKS = np.eye(3, dtype=bool)[:, [0, 1, 2, 2]]
TWO = {
    name: np.array([MASKS[at], MASKS[at - 1]]) for at, name in enumerate(["train", "val", "test"])
}
ARRAYS = {"x": np.eye(4), "y": np.arange(4) % 2}


@pytest.mark.parametrize(
    "parts",
    [
        {"graph": saved(np.savez, **ARRAYS, **{f"{n}_masks": m for n, m in TWO.items()})},
        {"graph": saved(np.savez, **ARRAYS, **{f"{n}_mask": m.T for n, m in TWO.items()})},
        {
            "nodes": "id,label,split_0,split_1\na,x,train,val\nb,x,val,test\n"
            "c,y,test,train\nd,y,test,val"
        },
        {
            "nodes": "id,label,train_mask_0,train_mask_1,valid_mask_0,test_mask_0\n"
            "a,x,1,0,0,0\nb,x,0,1,1,0\nc,y,0,1,0,1\nd,y,0,0,0,1\n"
        },
    ],
    ids=["rows", "columns", "words", "masks"],
)
def test_of_several_splits_the_first_counts(parts):
    ingested = read(**parts)
    assert ingested.dataset.labels.splits.tolist() == [*Split, Split.TEST]
    assert "split_chosen" in warnings_of(ingested)
    assert "nodes" not in parts or not ingested.dataset.views


@pytest.mark.parametrize(
    "form",
    [
        "[np.float64({}), np.float64({})]",
        "(np.float32({}), np.float32({}))",
        "array([{}, {}], dtype=float32)",
        "tensor([{}, {}], device='cuda:0', grad_fn=<AddBackward0>)",
        "[tensor({}), tensor({})]",
        "[Decimal('{}'), Decimal('{}')]",
        "c({}, {})",
    ],
)
def test_printed_arrays_are_vectors(form):
    vectors = {"a": [0.5, -2], "b": [3, 0.25]}
    rows = [f"{id_}\t{form.format(*vector)}" for id_, vector in vectors.items()]
    assert features_of(read(nodes="\n".join(["id\tx", *rows]))) == vectors


def test_printed_scalars_are_their_values():
    ingested = read(nodes="id,label,x\na,tensor(1),np.float64(0.5)\nb,tensor(1),1.5D+02\n")
    assert features_of(ingested) == {"a": [0.5], "b": [150]}
    assert labels_of(ingested) == {"a": "1", "b": "1"}


@pytest.mark.parametrize(
    "parts",
    [
        {"edges": "source,target\n1.29403E+18,ann\n"},
        {"edges": "source;target\n1,29403E+11;ann\n"},
        {"edges": "1.23457e+06 5\n"},
        {"edges": "1.2345679e+08 5.0000000e+00\n"},
        {"nodes": "id,x\n1.2940312345678902e+18,1\n1.2940312345678902e+18,2\n"},
        {"labels": workbook(["id", "label"], [[1294031234567890120, "bot"]])},
        {"edges": parquet(source=[2.0**60], target=[1.0])},
        {"edges": saved(np.save, np.array([[2**25, 1]], np.float32))},
    ],
    ids=["excel", "comma", "printf", "matlab", "pandas", "xlsx", "parquet", "float32"],
)
def test_ids_that_lost_digits_are_refused(parts):
    assert refusal(**parts).code == "rounded_ids"


def test_rounded_ids_that_a_format_declares_text_are_a_warning():
    assert "rounded_ids" in warnings_of(read(edges='[["1.29403E+18", "ann"]]'))
    assert "rounded_ids" in warnings_of(read(graph='{"nodes": [{"id": 1.294031e18}]}'))


def test_a_round_id_with_an_exponent_is_the_whole_number():
    ingested = read(edges="from,to\n1e+05,1.2e+07\n100000,7\n", labels="id,label\n12000000,x\n")
    assert ingested.dataset.node_ids == ["7", "100000", "12000000"]
    assert read(edges="source,target\n1e+05,a\nb,a\n").dataset.node_ids == ["a", "b", "1e+05"]


@pytest.mark.parametrize("kind", [pa.uuid(), pa.binary(16), pa.binary()], ids=str)
def test_uuids_are_text(kind):
    ids = [uuid.UUID(int=2**127 + number) for number in range(2)]
    source, target = (pa.array([each.bytes], pa.binary(16)).cast(kind) for each in ids)
    ingested = read(edges=parquet(source=source, target=target, year=[2020], count=[3]))
    assert edges_of(ingested) == {tuple(map(str, ids)): 1}


@pytest.mark.parametrize(
    ("part", "names"),
    [
        ("edges", ["source", "target", "year", "count"]),
        ("edges", ["weight", "source", "target"]),
        ("labels", ["id", "label", "year"]),
        ("labels", ["label", "id", "year"]),
        ("nodes", ["split", "id", "label"]),
    ],
)
def test_a_column_that_cannot_be_read_keeps_its_role(part, names):
    columns = {name: [1, 2] for name in names} | {names[0]: [[[1]], [[2]]]}
    error = refusal(**{part: parquet(**columns)})
    assert (error.code, repr(names[0]) in error.detail) == ("unusable_column", True)


def test_a_pickled_array_does_not_leave_its_role_to_the_labels():
    file = saved(np.savez, x=np.array([{}, {}]), y=np.array([0, 1]))
    assert "pickled 'x'" in refusal(features=file).detail


@pytest.mark.parametrize(
    ("header", "warns"),
    [
        ("playlist_id,track_id", True),
        ("PlaylistId,TrackId", True),
        ("user,movie", True),
        ("userid,itemid", True),
        ("user_a,user_b", False),
        ("follower_id,followee_id", False),
        ("citing_paper,cited_paper", False),
        ("employee_id,manager_id", False),
        ("FromNodeId,ToNodeId", False),
    ],
)
def test_a_join_table_whose_numbers_overlap_is_a_warning(header, warns):
    assert ("shared_ids" in warnings_of(read(edges=f"{header}\n1,1\n1,2\n2,3\n"))) == warns
    assert "shared_ids" not in warnings_of(read(edges=f"{header}\n1,11\n1,12\n2,13\n"))


@pytest.mark.parametrize(
    "matrix",
    [
        ";ann;bo;cy\nann ;0 ;1 ;0\nbo  ;1 ;0 ;1\ncy  ;0 ;1 ;0\n",
        "   ; ann;  bo;  cy\nann;   0;   1;0\n bo;   1;   0;1\n cy;   0;   1;0\n",
        ";ann;bo;cy;\nann;0,0;1,0;0,0;\nbo;1,0; ;1,0;\ncy;0;1;-;\n",
        "    ann bo cy\nann   0  1  0\nbo    1  0  1\ncy    0  1  0\n",
        ",cy,ann,bo\nann,0,0,1\nbo,1,1,0\ncy,0,0,1\n",
    ],
)
def test_a_matrix_with_padded_cells_or_another_order(matrix):
    assert edges_of(read(edges=matrix)) == PATH


@pytest.mark.parametrize("writes_inline", [False, True])
def test_a_workbooks_escapes_are_undone_once(writes_inline):
    labels = {"a": "one\r\ntwo", "b": "_x000D_", "c": "x005F_\x0b"}

    def write(file):
        with xlsxwriter.Workbook(file, {"constant_memory": writes_inline}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate([("id", "label"), *labels.items()]):
                sheet.write_row(number, 0, row)

    assert labels_of(read(labels=saved(write))) == labels


@pytest.mark.parametrize(
    "edges",
    [
        *(f"source,target,weight\nann,bo,{gap}\nbo,cy,1\n" for gap in ("NaN", "nan", "n/a")),
        "ann bo {'weight': nan}\nbo cy {'weight': 1}\n",
        json.dumps([["ann", "bo", float("nan")], ["bo", "cy", 1]]),
        parquet(source=["ann", "bo"], target=["bo", "cy"], weight=[np.nan, 1]),
    ],
    ids=range(6),
)
def test_every_missing_weight_counts_as_one(edges):
    ingested = read(edges=edges)
    assert edges_of(ingested) == PATH
    assert "1 empty weight" in warnings_of(ingested)["missing_values"]


def database():
    connection = sqlite3.connect(":memory:")
    connection.execute("create table edges (source, target)")
    content = connection.serialize()
    connection.close()
    return content


CAUSES = {
    "units": ("nodes", "id,height,mass\n,cm,kg\na,170,60\nb,180,70\n", "row of units"),
    "named units": ("nodes", "id,height\n-,cm\na,170\nb,180\n", "row of units"),
    "second header": ("nodes", "id,Q1,Q2\nWho,Age,Pay\na,1,2\nb,3,4\n", "second header"),
    "edge units": ("edges", "source,target,weight\n(id),(id),(km)\na,b,1\n", "row of units"),
    "sheet units": ("nodes", workbook(["id", "x"], [["", "cm"], ["a", 1]]), "row of units"),
    "NUL": ("labels", "id,la\0bel\na,x\nb,y\n", "NUL"),
    "NUL in a sheet": ("nodes", workbook(["id", "x_x0000_"], [["a", 1], ["b", 2]]), "NUL"),
    "NUL in JSON": ("nodes", '[{"id": "a", "x\\u0000": 1}]', "NUL"),
    "NUL in Parquet": ("nodes", parquet(**{"id": ["a"], "x\0y": [1]}), "NUL"),
    "SQLite": ("edges", database(), "SQLite"),
    "PDF": ("edges", b"%PDF-1.7\n%\xe2\xe3\n", "PDF"),
    "R": ("edges", b"X\n\0\0\0\3\0\4", "R data"),
    "empty first id": ("edges", ",bo\nbo,cy\ncy,di\n", "row 1, column '0'"),
    "with a weight": ("edges", ",2,0.5\n1,2,0.5\n2,3,1\n", "row 1, column '0'"),
    "with a kind": ("edges", "\tbo\tknows\nbo\tcy\tpays\n", "row 1, column '0'"),
    "of strangers": ("edges", ",b,x\nc,d,y\ne,f,z\n", "row 1, column '0'"),
    "of labels": ("labels", ",cat\nann,dog\nbo,cat\n", "row 1, column '0'"),
    "cut short": ("nodes", "id,x\na,[0.1 0.2 ... 0.8 0.9]\n", "cut short"),
    "npy header": ("features", saved(np.save, np.eye(2)).replace(b"False", b"Fxlse"), "header is"),
}


@pytest.mark.parametrize("name", CAUSES)
def test_a_refusal_names_the_true_cause(name):
    part, content, cause = CAUSES[name]
    assert cause in refusal(**{part: content}).detail


def test_an_unmatched_option_lists_names_and_not_positions():
    error = refusal({"id_column": "key"}, edges="ann,bo\nbo,cy\n", nodes="who,x\nann,1\nbo,2\n")
    assert error.detail.endswith("'who', 'x'.")


def test_emoji_alone_are_features():
    texts = ["😀 🎉", "😀 😀", "😡 👎", "👎 👎"]
    rows = [{"id": at, "text": text} for at, text in enumerate(texts)]
    ingested = read(features=json.dumps(rows))
    assert columns_of(ingested)["text"] == "text"
    assert len(features_of(ingested)["0"]) == 4
