"""The forms in which rows come to a project that was made of related tables."""

import pytest

from graphlabel import ingest
from graphlabel.core.errors import InvalidInputError
from tests.support.growing import Growing
from tests.support.ingesting import upload
from tests.support.record_shop import ALBUMS, TRACKS, as_csv, read_shop, shop, track

ONE_LINK = [{"from": "track.album_id", "to": "album.id"}]


def albums_named(growing):
    """By the rows of the target table that were added or replaced."""
    start = growing.start
    known = ingest.KnownRows(start.dataset, start.encoding, lambda: [start.lookups])
    patch, _ = ingest.to_related_patch(known, growing.additions)
    return patch.rows.links["track.album_id"].tolist()


@pytest.fixture(scope="module")
def start():
    return read_shop(shop())


def test_a_table_a_file_of_nodes_and_json_nodes_bring_the_same_keys(start):
    growing = Growing(start)
    growing.add(tables=("Track.csv", as_csv([track(901, 2)])))
    growing.add(nodes=as_csv([track(902, 3)]))
    growing.add_json(nodes=[{"id": 903, "attributes": {"album_id": 4}}, {"id": 904}])
    assert growing.new_ids == ["901", "902", "903", "904"]
    assert albums_named(growing) == [1, 2, 3, -1]


def test_labels_alone_leave_a_row_its_links(start):
    growing = Growing(start)
    read = growing.add(
        tables=("track.csv", as_csv([track(901, 2)])), labels="id,label\n901,pop\n30,pop\n"
    )
    assert (read.replaced, sorted(read.labels["node_id"].to_pylist())) == (0, ["30", "901"])
    growing.add_json(nodes=[{"id": 901, "label": "rock"}, {"id": 31, "label": "rock"}])
    assert albums_named(growing) == [1]


def test_a_key_of_several_columns_names_the_nodes():
    tracks = [
        {"album_id": row["album_id"], "side": f"s{n // ALBUMS}"}
        for n, row in enumerate(shop()["track"])
    ]
    sent = {"album": shop()["album"], "track": tracks}
    uploads = [upload("tables", as_csv(rows), f"{name}.csv") for name, rows in sent.items()]
    uploads.append(upload("labels", "album_id,side,label\n1,s0,rock\n2,s0,jazz\n"))
    options = ingest.Options(target_table="track", links=ONE_LINK)
    growing = Growing(ingest.read_files(uploads, options, ingest.Limits()))
    assert growing.start.dataset.node_ids[0] == "1|s0"
    read = growing.add(tables=("track.csv", "album_id,side,label\n2,s9,pop\n1,s0,\n"))
    assert (growing.new_ids, read.replaced) == (["2|s9"], 1)
    assert albums_named(growing) == [0, 1]


def test_rows_without_a_key_count_on():
    tracks = [{name: row[name] for name in ("album_id", "genre")} for row in shop()["track"]]
    growing = Growing(read_shop({"album": shop()["album"], "track": tracks}, links=ONE_LINK))
    read = growing.add(tables=("track.csv", "album_id,genre\n5,pop\n6,\n"))
    assert (read.first_assigned_id, albums_named(growing)) == (str(TRACKS), [4, 5])


@pytest.mark.parametrize(
    ("name", "text", "code"),
    [
        ("band.csv", "id,name\n1,Trio\n", "unknown_table"),
        ("album.csv", "id,colour\n60,red\n", "unknown_attribute"),
        ("track.csv", "id,album_id,colour\n901,1,red\n", "unknown_attribute"),
        ("album.csv", "id,title\n60,One\n60,Two\n", "repeated_id"),
        ("track.csv", "id,album_id\n901,1\n901,2\n", "repeated_id"),
        ("track.csv", "album_id,seconds\n1,200\n", "missing_id"),
        ("album.csv", "id,title\n", "empty_dataset"),
    ],
)
def test_a_fault_is_refused(start, name, text, code):
    with pytest.raises(InvalidInputError) as refused:
        Growing(start).add(tables=(name, text))
    assert refused.value.code == code
