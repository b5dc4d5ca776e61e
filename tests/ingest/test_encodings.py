"""Text is read rightly, or refused with the option that settles it."""

import pytest

from graphlabel.core.errors import InvalidInputError
from tests.support.ingesting import labels_of, read, refusal, warnings_of

PHRASES = {
    "cp1251": ["жалоба клиента", "вопрос о доставке"],
    "cp1252": ["café", "Größe"],
    "cp1250": ["zażółć", "Łódź"],
    "cp932": ["苦情の内容", "質問です"],
    "utf-16-le": ["café", "вопрос"],
    "utf-8": ["Аня 👩‍🔧 ℃", "🎉"],
}


def labels_file(classes, rows=6):
    return "id,label\n" + "".join(f"n{row},{classes[row % 2]}\n" for row in range(rows))


@pytest.mark.parametrize("encoding", PHRASES)
def test_an_encoding_is_found_or_asked_for(encoding):
    data, classes = labels_file(PHRASES[encoding]).encode(encoding), set(PHRASES[encoding])
    try:
        outcome = set(read(labels=data).dataset.labels.classes)
    except InvalidInputError as error:
        outcome = "option encoding" in error.detail
    assert outcome in (classes, True)
    assert set(read({"encoding": encoding}, labels=data).dataset.labels.classes) == classes


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_unicode_with_a_byte_order_mark(encoding):
    classes = ["Łódź", "北京"]
    assert (
        list(read(labels=labels_file(classes).encode(encoding)).dataset.labels.classes) == classes
    )


def test_a_code_page_that_was_guessed_is_a_warning():
    ingested = read(labels=labels_file(PHRASES["cp1252"]).encode("cp1252"))
    assert labels_of(ingested)["n0"] == PHRASES["cp1252"][0]
    assert "option encoding" in warnings_of(ingested)["encoding_guessed"]


def test_emoji_and_symbols_are_utf_8():
    assert read(edges="Аня 👩‍🔧 ℃,1").dataset.node_ids == ["1", "Аня 👩‍🔧 ℃"]


@pytest.mark.parametrize("classes", [["café", "thé"], ["жалоба", "вопрос"]])
@pytest.mark.parametrize("rows", [4, 300])
def test_one_damaged_byte_does_not_garble_the_rest(classes, rows):
    data = labels_file(classes, rows).encode() + b"x,th\xe9\n"
    assert "damaged byte" in refusal(labels=data).detail
    assert f"row {rows + 2}" in refusal({"encoding": "utf-8"}, labels=data).detail


def test_utf_8_that_is_taken_for_a_code_page_has_the_warning():
    assert "encoding_guessed" in warnings_of(read(labels=labels_file(["5 €", "£3"], rows=2)))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_guarded_tabs_and_carriage_returns_come_back(line_end):
    rows = ["id,label", "'\ta,x", '"\'\rb",y', '"c\rd","one\ntwo"', ""]
    labels = labels_of(read(labels=line_end.join(rows)))
    assert labels == {"\ta": "x", "\rb": "y", "c\rd": "one\ntwo"}


def test_mixed_line_ends_all_end_lines():
    labels = labels_of(read(labels='id,label\n"a",x\r\nb,"y"\rc,z\n'))
    assert labels == {"a": "x", "b": "y", "c": "z"}
