"""A table's columns reach `core` typed, beside the matrix that they become."""

import json

import numpy as np
import pytest

from graphlabel.core.data.columns import TextColumn
from graphlabel.ingest import DatasetBody, NewNodesBody, read_json, read_new_nodes
from tests.support.ingesting import cells_of, columns_of, read, warnings_of

PETS = """id,kilos,indoors,born,sound,note,tags
tom,4.5,yes,1970-01-03,Meow,Sleeps ALL day,"[a, b]"
rex,,no,,woof,,[b]
kit,2,,1970-01-02,meow,Chases the Dog all day,[a]
"""
SENTENCES = [f"my card number {number} was lost" for number in range(30)]


def table(header, *columns):
    return "\n".join([header, *(",".join(map(str, row)) for row in zip(*columns, strict=True))])


def view_of(ingested):
    (view,) = ingested.dataset.views.values()
    return view


def new_view(ingested, *nodes):
    body = NewNodesBody(nodes=[{"id": f"new{row}"} | node for row, node in enumerate(nodes)])
    new = read_new_nodes(body, ingested.dataset, json.loads(json.dumps(ingested.encoding)))
    return new.views["features"], warnings_of(new)


def test_columns_are_kept_as_they_were_sent_and_a_node_without_a_row_lacks_them():
    view = view_of(read(nodes=PETS, edges="source,target\ntom,stray\n"))
    assert cells_of(view.columns) == {
        "kilos": [4.5, None, 2, None],
        "indoors": [1, 0, None, None],
        "born": [2, None, 1, None],
        "sound": ["meow", "woof", "meow", None],
        "note": ["Sleeps ALL day", "", "Chases the Dog all day", ""],
    }
    assert [column.kind for column in view.columns[:3]] == ["number", "boolean", "date"]
    assert (view.words, view.lists) == ({"note": range(5, 11)}, {"tags": range(11, 13)})


def test_columns_follow_the_order_of_the_nodes():
    ingested = read(nodes="id\nb\na\n", features="id,sound\na,meow\nb,woof\n")
    assert cells_of(view_of(ingested).columns) == {"sound": ["woof", "meow"]}


def test_plain_numbers_are_copied_only_if_they_have_gaps():
    assert view_of(read(nodes="id,x,y\na,1,2\nb,3,4\n")).columns == ()
    with_gap = read(nodes="id,x,y\na,1,\nb,3,4\n")
    assert cells_of(view_of(with_gap).columns) == {"x": [1, 3], "y": [None, 4]}
    new, _ = new_view(with_gap, {"features": [5, None]}, {"attributes": {"y": 7}}, {})
    assert cells_of(new.columns) == {"x": [5, None, None], "y": [None, 7, None]}


def test_new_nodes_get_the_same_columns():
    ingested = read(nodes=PETS)
    old = view_of(ingested)
    new, warnings = new_view(
        ingested,
        {},
        {"features": old.values[0].tolist()},
        {"attributes": {"note": "Völlig Neu", "sound": "WOOF", "born": "1970-01-11"}},
    )
    cells = cells_of(new.columns)
    assert list(cells) == [column.name for column in old.columns]
    assert cells["kilos"] == [None, pytest.approx(4.5), None]
    assert (cells["sound"], cells["note"]) == ([None, "meow", "woof"], ["", "", "Völlig Neu"])
    assert (new.columns[3].categories, new.words) == (old.columns[3].categories, old.words)
    assert "sentence encoder" in warnings["unseen_values"]


def test_a_text_with_a_vector_is_described_though_its_words_are_unknown():
    ingested = read(nodes=table("id,text", range(30), SENTENCES))
    new, _ = new_view(ingested, {"attributes": {"text": "völlig neu"}}, {})
    assert not new.described().any()
    encoded = TextColumn("text", new.texts[0].texts, np.float32([[0, 1], [0, 0]]))
    assert type(new)(new.values, new.missing, (encoded,)).described().tolist() == [True, False]


def test_texts_without_common_words_are_kept_and_leave_the_matrix_alone():
    texts = [f"aa{row} bb{row}" for row in range(30)]
    ingested = read(nodes=table("id,about,size", range(30), texts, range(100, 130)))
    view = view_of(ingested)
    assert (view.texts[0].texts, view.words) == (texts, {"about": range(0)})
    assert view.values.ravel().tolist() == list(range(100, 130))
    new, warnings = new_view(ingested, {"attributes": {"about": "cc dd", "size": 7}})
    assert (cells_of(new.columns), warnings) == ({"about": ["cc dd"], "size": [7]}, {})


@pytest.mark.parametrize(
    ("title", "texts"),
    [
        ("about", [f"aa{row} bb{row}" for row in range(30)]),
        ("about", ["refund", "Rückerstattung", "lost card", "退款", "возврат денег", "hello"]),
        ("about", [f"ฉันทำบัตรหาย{letter}" for letter in "กขคงจฉ"]),
        ("message", ["refund", "hello", "lost card"]),
        ("message", ["Lost my card", "Where is my money"] * 10),
        ("text", [SENTENCES[0] * 50_000, "", *SENTENCES]),
    ],
    ids=["no common words", "mixed", "thai", "tiny", "repeated", "long and empty"],
)
def test_odd_texts_are_still_text(title, texts):
    view = view_of(read(nodes=table(f"id,{title}", range(len(texts)), texts)))
    assert view.texts[0].texts == texts
    assert view.words == {title: range(view.values.shape[1])}


def test_a_cell_may_have_more_lines_than_the_table_has_rows():
    letters = [f"Dear bank\n{sentence}\nPlease help\nBye" for sentence in SENTENCES]
    ingested = read(nodes=table("id,body", range(30), (f'"{each}"' for each in letters)))
    assert view_of(ingested).texts[0].texts == letters


@pytest.mark.parametrize(
    "content",
    [
        table("text", SENTENCES),
        table("text", ["well, " + SENTENCES[0], *SENTENCES[1:]]),
        table("text,label", SENTENCES, "ab" * 15),
        table("inquiry,label", SENTENCES, "ab" * 15),
        table("message,size", SENTENCES, [1, 2] * 15),
    ],
    ids=["alone", "with a comma", "labelled", "oddly named", "beside a number"],
)
def test_texts_are_not_taken_for_the_ids_of_a_table_that_has_none(content):
    ingested = read(nodes=content)
    assert ingested.dataset.node_ids[:2] == ["0", "1"]
    assert view_of(ingested).texts[0].texts[1:] == SENTENCES[1:]


@pytest.mark.parametrize(
    ("header", "options"),
    [("id,name", {}), ("other,name", {"id_column": "name", "ignore_columns": ["other"]})],
)
def test_text_that_is_left_out_is_a_warning_that_says_how_to_use_it(header, options):
    content = table(header, range(30), SENTENCES)
    assert "text_columns" in warnings_of(read(options, nodes=content))["text_column_unused"]

    mended = read(options | {"text_columns": ["name"]}, nodes=content)
    assert "text_column_unused" not in warnings_of(mended)
    assert (columns_of(mended)["name"], view_of(mended).texts[0].texts) == ("text", SENTENCES)


def test_codes_are_left_out_in_silence():
    ingested = read(nodes=table("id,code", range(30), (f"X-{row}" for row in range(30))))
    assert list(warnings_of(ingested)) == ["no_labels"]


def test_a_json_body_takes_options_and_needs_no_labels():
    nodes = [{"id": row, "attributes": {"name": text}} for row, text in enumerate(SENTENCES)]
    ingested = read_json(DatasetBody(nodes=nodes, options={"text_columns": ["name"]}))
    assert view_of(ingested).texts[0].texts == SENTENCES
    assert list(warnings_of(ingested)) == ["no_labels"]
