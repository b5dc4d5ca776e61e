"""The same faults as in `test_misreads.py`, in the forms that other programs give them."""

import json

import numpy as np
import pytest

from graphlabel.core.data.labels import Split
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest import read_files
from tests.support.exports import saved
from tests.support.ingesting import edges_of, features_of, read, refusal, upload, warnings_of

RING = [("ash", "elm"), ("elm", "fir"), ("fir", "oak"), ("oak", "ash")]
ARRAYS = {"x": np.eye(3), "y": np.array([0, 1, 0])}
FLAGS = dict(zip(("is_train", "is_val", "is_test"), np.eye(3, dtype=bool), strict=True))


@pytest.mark.parametrize(
    "parts",
    [
        {"nodes": "id,label,train,val,test\na,x,1,0,0\nb,y,0,1,0\nc,x,0,0,1\n"},
        {"nodes": "id,label,is_valid,is_test\na,x,False,False\nb,y,True,False\nc,x,False,True\n"},
        {"graph": saved(np.savez, **ARRAYS, **FLAGS)},
        {"graph": saved(np.savez, **ARRAYS, split=np.array(["train", "val", "test"]))},
    ],
    ids=["flags", "held out", "arrays", "words"],
)
def test_held_out_labels_are_not_trained_on(parts):
    dataset = read(**parts).dataset
    assert dataset.labels.splits.tolist() == list(Split)
    assert "nodes" not in parts or not dataset.views


@pytest.mark.parametrize(
    "table", ["train,bus\na,1,0\nb,0,1", "train,test\na,1,1\nb,0,1", "val,test\na,7,0\nb,0,1"]
)
def test_a_feature_may_be_named_like_a_split(table):
    assert len(features_of(read(nodes=f"id,{table}\n"))["a"]) == 2


@pytest.mark.parametrize(
    "form", ["knows,{a},{b}", "{n},{a},{b}", "2020-01-0{n},{a},{b}", "{a},0.{n},{b}"]
)
def test_the_ends_are_the_columns_that_share_their_ids(form):
    text = "\n".join(form.format(a=a, b=b, n=n) for n, (a, b) in enumerate(RING, 1))
    assert edges_of(read(edges=text)).keys() == {tuple(sorted(pair)) for pair in RING}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 -> 2\n3 -> 4\n", "12 34"),
        ("e 1 2\ne 2 3\ne 3 1\n", "12 23 13"),
        ("1: 2 3\n2: 3\n3:\n", "12 13 23"),
        ("1\t2,3\n2\t3\n3\t1,2\n", "12 13 23"),
        ("node,neighbors\na,\"['b', 'c']\"\nb,['c']\nc,[]\n", "ab ac bc"),
        ("source,target\na,b;c\nb,c\nc,a\n", "ab ac bc"),
    ],
)
def test_other_ways_to_write_edges(text, expected):
    assert edges_of(read(edges=text)).keys() == set(map(tuple, expected.split()))


@pytest.mark.parametrize("text", ["a b,b c\nb c,a b\n", '"(0, 1)","(1, 1)"\n', "ann,big fish\n"])
def test_an_id_may_hold_a_separator(text):
    assert len(edges_of(read(edges=f"source,target\n{text}"))) == 1


def test_padded_numbers_are_ids_and_not_weights():
    assert edges_of(read(edges="01\t_is_a\t02\n03\t_is_a\t04\n")).keys() == {
        ("01", "02"),
        ("03", "04"),
    }


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("ann,born_in,Rome\nbo,lives_in,Rome\nann,works_in,Oslo\n", "columns_guessed"),
        ("".join(f"{n} {(n + 1) % 6} {(n + 2) % 6}\n" for n in range(6)), "columns_guessed"),
        ("".join(f"{n % 9} {n % 2} {n * 2 % 9}\n" for n in range(18)), "columns_guessed"),
        *((f"from,to\n1,2\n2,{gap}\n", "placeholder_ids") for gap in ("NA", "NULL", "nan", "\\N")),
        ("from,to\n1.29403E18,a\n", "rounded_ids"),
        ("from,to\n1294031234567890000,a\n", "rounded_ids"),
        ("from,to\n1294031234567890176.0,a\n", "rounded_ids"),
        ("employee_id,project_id\n1,1\n1,2\n", "shared_ids"),
    ],
)
def test_doubtful_edges_get_a_warning(text, code):
    assert code in warnings_of(read(edges=text))


@pytest.mark.parametrize(
    "parts",
    [
        {"edges": "from,to\nNA,ZA\n", "nodes": "id\nNA\nZA\n"},
        {"edges": "from,to\n1294031234567890123,1e10\n"},
        {"edges": "1 2 1\n2 3 5\n3 1 2\n3 4 1\n"},
    ],
)
def test_sound_edges_get_none(parts):
    assert warnings_of(read(**parts)).keys() == {"no_labels"}


@pytest.mark.parametrize(
    "form",
    [
        *("{} {}", "{};{}", "[array({}), array({})]"),
        *("matrix([[{}, {}]])", "Float32[{}, {}]", "WrappedArray({}, {})"),
    ],
)
def test_more_printed_vectors(form):
    vectors = {"a": [0.5, -2.0], "b": [3.0, 0.25]}
    rows = [f"{id_}\t{form.format(*vector)}" for id_, vector in vectors.items()]
    assert features_of(read(nodes="\n".join(["id\tx", *rows]))) == vectors


@pytest.mark.parametrize("rest", ["", " 2"])
def test_a_line_of_sizes_does_not_shift_a_matrix(rest):
    features = features_of(read(features=f"2 {2 + bool(rest)}\n0.5 1{rest}\n1.5 3{rest}\n"))
    assert {id_: row[0] for id_, row in features.items()} == {"0": 0.5, "1": 1.5}


def test_a_drawing_is_told_by_its_color_codes():
    table = "Id,X,Y,Size,Color,age\na,1,2,10,{},7\nb,3,4,10,{},9\n"
    assert features_of(read(nodes=table.format("#ff0000", "#00ff00"))) == {"a": [7], "b": [9]}
    assert len(features_of(read(nodes=table.format("red", "red")))["a"]) > 3


def test_cytoscape_js_may_list_nodes_and_edges_together():
    nodes = [{"data": {"id": id_, "age": 7}, "position": {"x": 1, "y": 2}} for id_ in "ab"]
    elements = [*nodes, {"data": {"id": "ab", "source": "a", "target": "b"}}]
    ingested = read(graph=json.dumps({"elements": elements}))
    assert (edges_of(ingested), features_of(ingested)) == ({("a", "b"): 1}, {"a": [7], "b": [7]})


@pytest.mark.parametrize(
    ("part", "text", "cause"),
    [
        ("edges", "1 ash\n2 elm\n#\n1 2\n", "TGF"),
        ("edges", "a b c\nb c\nc d e f\nd\n", ".adjlist"),
        ("features", "1 1:0.5 3:1\n0 2:1 3:2\n", "LIBSVM"),
        ("nodes", "height,label\ncm,\n170,a\n180,b\n", "row of units"),
        ("nodes", "name,label,height\nName,Klasse,cm\na,x,170\nb,y,180\n", "row of units"),
    ],
)
def test_a_refusal_names_the_true_cause(part, text, cause):
    assert cause in refusal(**{part: text}).detail


def test_an_endless_run_of_misshapen_empty_rows_is_refused_early():
    assert "row 50003" in refusal(nodes="id,x\na,1\n" + ",,\n" * 60_000).detail


def test_tgf_is_known_by_its_name_too():
    with pytest.raises(InvalidInputError, match="TGF"):
        read_files([upload("edges", "1\n2\n#\n1 2\n", "g.tgf")])
