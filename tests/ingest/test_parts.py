"""A file's content decides which part of an upload it is, and a preview shows every file."""

import io
import json
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from graphlabel.ingest import Limits, Options, preview_files, read_files
from graphlabel.ingest.readers.loose_files import with_parts
from tests.support.ingesting import refusal, upload
from tests.support.texts import TEXTS


def sheet(header, row, rows=12):
    return "\n".join([*([header] if header else []), *(row(n) for n in range(rows))]) + "\n"


def npy(values):
    file = io.BytesIO()
    np.save(file, np.array(values))
    return file.getvalue()


def loose(files):
    return [upload("files", content, name) for name, content in files.items()]


def preview(files, /, **options):
    return preview_files(loose(files), Options(**options), Limits())


EDGES = sheet("source,target", lambda n: f"n{n},n{(n + 1) % 12}")
LABELS = sheet("id,label", lambda n: f"n{n},{'ab'[n % 2]}")
PEOPLE = sheet("id,age,label", lambda n: f"n{n},{20 + n},{'ab'[n % 2]}")
KINDS = {
    "tickets": (sheet("id,text,label", lambda n: f"t{n},{TEXTS[n]},{'ab'[n % 2]}"), "nodes"),
    "texts alone": (sheet("text", lambda n: TEXTS[n]), "nodes"),
    "texts and labels": (sheet("text,label", lambda n: f"{TEXTS[n]},{'ab'[n % 2]}"), "nodes"),
    "short queries": (sheet("query,intent", lambda n: f"card {n % 8},{'ab'[n % 2]}"), "nodes"),
    "a repeated row": (sheet("shop,kind", lambda n: f"shop {n % 11},{'ab'[n % 2]}"), "nodes"),
    "pledges": (sheet("donor,amount,town,kept", lambda n: f"d{n},{n}.5,Oslo,{n % 2}"), "nodes"),
    "stays": (sheet("id,start,end", lambda n: f"{n},2024-01-1{n % 9},2024-01-19"), "nodes"),
    "measures": (sheet("length,width,kind", lambda n: f"{n}.25,{n % 3}.5,{'ab'[n % 2]}"), "nodes"),
    "answers": (
        sheet("smokes,drinks,ill", lambda n: f"{'yn'[n % 2]},{'yn'[n % 3 > 0]},y"),
        "nodes",
    ),
    "named edges": (EDGES, "edges"),
    "bare edges": (sheet(None, lambda n: f"{n % 5} {n + 1}"), "edges"),
    "a ring": (sheet(None, lambda n: f"n{n},n{(n + 1) % 12}"), "edges"),
    "friends": (sheet("user1,user2", lambda n: f"{n % 5},{n + 1}"), "edges"),
    "a join table": (sheet("playlist_id,track_id", lambda n: f"{n % 4},{50 + n}"), "edges"),
    "networkx": ("a b {'weight': 2}\nb c {'weight': 1}\n", "edges"),
    "neighbours": ('{"a": ["b", "c"], "b": ["a"], "c": []}', "edges"),
    "adjacency": (",a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\n", "edges"),
    "edge_index": (npy([[0, 1, 2, 3], [1, 2, 3, 0]]), "edges"),
    "a matrix": (npy([[0.5, 1.5], [1.5, 2.5], [0.1, 0.2]]), "features"),
    "a bare matrix": (sheet(None, lambda n: f"{n}.5,{n}.25,0.125"), "features"),
    "node-link": ('{"nodes": [{"id": 1}, {"id": 2}], "links": []}', "graph"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_content_decides_under_a_name_that_says_nothing(kind):
    content, part = KINDS[kind]
    (file,) = preview({"export": content}).files
    assert (file.part, file.problem) == (part, None)


@pytest.mark.parametrize("name", ["tickets_to_label.csv", "pledges.csv", "edges.csv", "class.txt"])
@pytest.mark.parametrize("kind", ["tickets", "pledges", "named edges"])
def test_a_name_does_not_overrule_content(name, kind):
    content, part = KINDS[kind]
    assert preview({name: content}).files[0].part == part


MAIL = sheet("from,to,body", lambda n: f"n{n},n{(n + 1) % 12},{TEXTS[n]}")
TOWNS = sheet("id,town", lambda n: f"n{n},{['Oslo', 'Rome'][n % 2]}")


@pytest.mark.parametrize(
    ("files", "parts"),
    [
        ({"a": LABELS, "b": EDGES}, ["labels", "edges"]),
        ({"labels.csv": PEOPLE, "b": EDGES}, ["nodes", "edges"]),
        ({"a": sheet("id,x,y", lambda n: f"n{n},{n}.5,1"), "b": PEOPLE}, ["features", "nodes"]),
        ({"a": MAIL}, ["nodes"]),
        ({"a": MAIL, "b": LABELS}, ["edges", "labels"]),
        ({"a": TOWNS, "b": EDGES}, ["labels", "edges"]),
        ({"a": TOWNS, "b": LABELS}, ["nodes", "labels"]),
        ({"nodes.csv": TOWNS, "b": EDGES}, ["nodes", "edges"]),
        ({"a": npy([0, 1, 1]), "b": npy(np.eye(3))}, ["labels", "edges"]),
    ],
)
def test_the_other_files_and_then_the_name_break_a_tie(files, parts):
    assert [file.part for file in read_files(loose(files)).report] == parts


def test_a_part_that_was_chosen_stands_and_is_not_given_twice():
    uploads = [upload("nodes", TOWNS, "a"), upload("files", PEOPLE, "b")]
    assert [file.part for file in read_files(uploads).report] == ["nodes", "features"]


def test_more_rows_in_a_second_file_are_not_taken_for_a_view():
    read = preview({"a": PEOPLE, "b": sheet("id,age", lambda n: f"m{n},{n}")})
    assert (read.ingested, read.problem.code) == (None, "repeated_part")


@pytest.mark.parametrize("folder", ["samples", "samples/tricky"])
def test_real_exports_read_as_they_do_in_their_own_parts(shared, folder):
    # The first of each pair reads all that the second would.
    alike = {("graph", "edges"), ("nodes", "features"), ("nodes", "labels")}
    for entry in json.loads((shared / folder / "expected.json").read_text()):
        files = {Path(n).name: (shared / folder / n).read_bytes() for _, n in entry["parts"]}
        placed = with_parts(loose(files), Options(**entry.get("options", {})), Limits())
        for found, (part, name) in zip(placed, entry["parts"], strict=True):
            is_refused = found.part == "files" and "class_or_refusal" in entry
            assert found.part == part or (found.part, part) in alike or is_refused, name


@pytest.mark.parametrize("damaged", [b"PK\x03\x04 cut short", "id,age,label\nn0,1,a\nn0,2,b\n"])
def test_a_damaged_file_is_set_aside_and_leaves_its_part_to_a_good_one(damaged):
    read = preview({"nodes.csv": damaged, "people.csv": PEOPLE})
    bad, good = read.files
    assert "nodes.csv" in bad.problem.detail
    assert (good.part, good.problem, len(read.ingested.dataset.node_ids)) == ("nodes", None, 12)


def test_outside_a_preview_a_damaged_file_is_refused():
    assert refusal(files=b"PK\x03\x04 cut short").code == "unreadable_file"


def test_a_preview_has_every_column_with_examples_even_if_reading_stops():
    names = [f"f{n}" for n in range(40)]
    wide = sheet(",".join(["id", *names]), lambda n: ",".join([f"n{n}", *[str(n % 2)] * 40]))
    for options, role in (({}, "feature"), ({"label_column": "nothing"}, None)):
        (file,) = preview({"wide": wide}, files={"wide": options}).files
        assert [column.name for column in file.columns] == ["id", *names]
        assert (file.columns[-1].examples, file.columns[-1].role) == (["0", "1"], role)
        assert (file.header, file.problem is None) == (True, role is not None)


def test_a_preview_lists_a_workbooks_sheets():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["id", "age"], ["a", 1], ["b", 2]):
        book.active.append(row)
    book.create_sheet("Notes")
    book.save(file)
    assert preview({"book.xlsx": file.getvalue()}).files[0].sheets == ["Sheet", "Notes"]
