import pyarrow as pa

from graphlabel.ingest.columns import encoders
from graphlabel.ingest.columns.encoders import WordCountEncoder
from graphlabel.ingest.content.tables import Table


def test_a_stored_encoder_keeps_its_words_when_the_pattern_is_tuned(monkeypatch):
    column = Table("notes.csv", {"note": pa.array(["a refund, please!", "请退款"])})["note"]
    stored = WordCountEncoder.fit(column).model_dump()
    counts = WordCountEncoder(**stored).encode(column).toarray()
    monkeypatch.setattr(encoders, "_WORD", r"\S+")
    without_pattern = {name: value for name, value in stored.items() if name != "word_pattern"}
    for fields in (stored, without_pattern):
        assert (WordCountEncoder(**fields).encode(column).toarray() == counts).all()
    assert WordCountEncoder.fit(column).word_pattern == r"\S+"
