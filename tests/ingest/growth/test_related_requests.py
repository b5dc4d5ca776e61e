"""The `tables` of a request to `predict`, as rows that are joined to the stored ones."""

import numpy as np
import pyarrow as pa
import pytest

from graphlabel import ingest
from graphlabel.core.errors import InvalidInputError
from tests.support.record_shop import ALBUMS, TRACKS, read_shop, shop, track


@pytest.fixture(scope="module")
def stored():
    return read_shop(shop())


def linked(stored, **body):
    """The new nodes, the rows that are linked, and the warnings."""
    known = ingest.KnownRows(stored.dataset, stored.encoding, lambda: [stored.lookups])
    body = ingest.NewNodesBody.model_validate(body)
    request = ingest.read_related_request(body, known, stored.encoding, ingest.Limits(), TRACKS)
    return ingest.read_new_nodes(request.body, stored.dataset, stored.encoding), *request.linked({})


def test_new_rows_name_stored_rows_and_each_other(stored):
    tables = {
        "Track": [track(901, "2.0", genre="pop"), track(902, 50, studio_id="s7"), track(903, 77)],
        "album": [{"ID": 50, "title": "New", "format": "CD"}],
        "entry": [{"playlist_code": "jazz", "track_id": 902}],
    }
    nodes, rows, warnings = linked(stored, tables=tables)
    assert nodes.node_ids == ["901", "902", "903"]
    assert {name: each.tolist() for name, each in rows.links.items()} == {
        "track.album_id": [1, ALBUMS, -1],
        "track.studio_id": [0, 3, 0],
        "entry.playlist_code": [1],
        "entry.track_id": [TRACKS + 1],
    }
    assert {name: parents.tolist() for name, (_, parents) in rows.adopted.items()} == {
        "track.album_id": [ALBUMS],
        "entry.track_id": [TRACKS],
    }
    assert rows.adopted["track.album_id"][0].tolist() == [TRACKS - 1]
    kind = next(column for column in rows.tables["album"].columns if column.name == "format")
    assert kind.categories[kind.codes[0]] == "cd"
    assert [(each.code, "'77'" in each.detail) for each in warnings] == [("unmatched_keys", True)]


def test_keys_may_be_among_the_attributes_of_nodes(stored):
    sent = [{"id": "x", "attributes": {"album_id": 3, "seconds": 100}}]
    _, rows, warnings = linked(stored, nodes=sent)
    assert rows.links["track.album_id"].tolist() == [2]
    assert [(w.code, "'studio_id'" in w.detail) for w in warnings] == [("missing_values", True)]


@pytest.mark.parametrize(
    ("tables", "code", "named"),
    [
        ({"albums2": [{"id": 60}]}, "unknown_table", "'albums2'"),
        ({"album": [{"id": 60, "colour": "red"}]}, "unknown_attribute", "'colour'"),
        ({"track": [track(900, 1, colour="red")]}, "unknown_attribute", "'colour'"),
        ({"album": [{"id": 60}, {"id": 2}]}, "existing_id", "row 2"),
        ({"play": [{"id": 101, "track_id": 900}]}, "existing_id", "'101'"),
        ({"track": [track(7, 1)]}, "existing_id", "'7'"),
        ({"album": [{"id": 60}, {"id": 60}]}, "repeated_id", "'60'"),
        ({"track": [track(900, 1), track(900, 2)]}, "repeated_id", "'900'"),
        ({"track": [{"album_id": 1}]}, "missing_id", "'id'"),
        ({"play": [{"track_id": 900, "volume": "loud"}]}, "invalid_feature", "'loud'"),
        ({"track": [], "album": [{"id": 60}]}, "nothing_to_answer", "'track'"),
    ],
)
def test_a_fault_is_named(stored, tables, code, named):
    with pytest.raises(InvalidInputError) as refused:
        linked(stored, tables={"track": [track(900, 1)]} | tables)
    assert refused.value.code == code
    assert named in refused.value.detail


def test_a_target_without_a_key_numbers_its_new_rows():
    tables = shop()
    tracks = [{name: row[name] for name in ("album_id", "genre")} for row in tables["track"]]
    links = [{"from": "track.album_id", "to": "album.id"}]
    stored = read_shop({"album": tables["album"], "track": tracks}, links=links)
    nodes, rows, _ = linked(stored, tables={"track": [{"album_id": 4}, {"album_id": None}]})
    assert nodes.node_ids == [str(TRACKS), str(TRACKS + 1)]
    assert rows.links["track.album_id"].tolist() == [3, -1]


@pytest.mark.parametrize("count", [0, 1, 50])
def test_an_index_finds_what_a_scan_does(count):
    keys = [f"é{n}" for n in np.random.default_rng(0).integers(20, size=count)]
    wanted = [None, "", "z", *(f"é{n}" for n in range(22))]
    index = ingest.KeyIndex(pa.array(keys, pa.large_string()))
    first = [keys.index(each) if each in keys else -1 for each in wanted]
    assert index.first(pa.array(wanted)).tolist() == first
    every = sorted(zip(*index.every(pa.array(wanted)), strict=True))
    assert every == [(row, wanted.index(key)) for row, key in enumerate(keys)]


def test_new_rows_of_a_table_that_refers_to_itself():
    staff = [{"id": n, "boss_id": n // 2 or None, "genre": "ab"[n % 2]} for n in range(1, 9)]
    stored = read_shop({"staff": staff}, links=[{"from": "staff.boss_id", "to": "staff.id"}])
    sent = [{"id": 21, "boss_id": 20}, {"id": 20, "boss_id": 3}]
    _, rows, warnings = linked(stored, tables={"staff": sent})
    assert (rows.links["staff.boss_id"].tolist(), warnings) == ([9, 2], [])
