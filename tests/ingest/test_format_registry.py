"""A new file format takes two functions and one line in the registry."""

from graphlabel.ingest.content.records import to_table
from graphlabel.ingest.findings import note
from graphlabel.ingest.formats import registry
from graphlabel.ingest.formats.format import Format, ParsedFile
from tests.support.ingesting import edges_of, read


def is_arrows(text):
    return " -> " in text.partition("\n")[0]


def read_arrows(text, context):
    pairs = [line.partition(" -> ") for line in text.splitlines()]
    records = [{"source": source, "target": target} for source, _, target in pairs]
    return ParsedFile("arrows", to_table(records, context), note("Each arrow is an edge."))


def test_a_registered_format_is_interpreted_and_reported_like_any_other():
    registry.TEXT_FORMATS.insert(0, Format(is_arrows, read_arrows, parts=("edges",)))
    try:
        ingested = read(edges="ann -> bo\nbo -> cy\n", labels="id,label\nann,a -> b\n")
    finally:
        del registry.TEXT_FORMATS[0]

    assert edges_of(ingested) == {("ann", "bo"): 1, ("bo", "cy"): 1}
    assert [file.format for file in ingested.report] == ["arrows", "csv"]
    assert ingested.report[0].notes == ["Each arrow is an edge."]
