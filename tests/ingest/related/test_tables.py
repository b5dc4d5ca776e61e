"""One database in every form, the choice of its target, its options and its refusals."""

import pickle

import numpy as np
import pytest

from graphlabel.ingest import Limits, Options, preview_files, read_files
from tests.support.table_files import (
    as_csv,
    as_parquet,
    as_sqlite,
    as_workbook,
    csv_of,
    links_of,
    read_tables,
    refusal_of,
    uploads_of,
    warned,
)

MUSIC = {
    "Track": {
        "TrackId": [1, 2, 3, 10, 11, 12],
        "Name": ["Blue day", "Blue night", "Red day", "Red night", "Long day", None],
        "AlbumId": [1, 1, 2, 2, None, 3],
        "Price": [0.99, 1.5, None, 2, 0.99, 1],
        "Genre": ["jazz", None, "rock", None, "rock", "jazz"],
    },
    "Album": {"AlbumId": [1, 2, 3], "Released": ["2001-05-02", "1999-01-30", None]},
    "Playlist": {"PlaylistId": [1, 2], "Mood": ["calm", "loud"]},
    "PlaylistTrack": {"PlaylistId": [1, 1, 2, 2], "TrackId": [1, 10, 1, 12]},
}
DECLARED = {
    "Track": ["primary key (TrackId)", "foreign key (AlbumId) references Album"],
    "Album": ["primary key (AlbumId)"],
    "PlaylistTrack": [
        "primary key (PlaylistId, TrackId)",
        "foreign key (TrackId) references track (trackid)",
        "foreign key (PlaylistId) references Playlist (PlaylistId)",
    ],
}
LINKS = {
    "PlaylistTrack.PlaylistId": "Playlist.PlaylistId",
    "PlaylistTrack.TrackId": "Track.TrackId",
    "Track.AlbumId": "Album.AlbumId",
}
FILES = as_csv(MUSIC)
BACKWARDS = {
    name: {column: cells[::-1] for column, cells in MUSIC[name].items()} for name in reversed(MUSIC)
}
WITH_FLOATS = MUSIC | {"Track": MUSIC["Track"] | {"AlbumId": [1.0, 1.0, 2.0, 2.0, None, 3.0]}}


def changed(table, **columns):
    return as_csv(MUSIC | {table: MUSIC[table] | columns})


def plain(value):
    """A dataset as nested lists, which compare."""
    if hasattr(value, "toarray"):
        return plain(value.toarray())
    if isinstance(value, np.ndarray):
        return np.nan_to_num(value, nan=-7).tolist()
    if hasattr(value, "__dataclass_fields__"):
        return plain(vars(value))
    if isinstance(value, dict):
        return [(name, plain(each)) for name, each in value.items()]
    return list(map(plain, value)) if isinstance(value, list | tuple) else value


def test_the_target_alone_gives_nodes_and_keys_are_never_features():
    read = read_tables(FILES, label_column="Genre")
    dataset, related = read.dataset, read.dataset.related
    assert dataset.node_ids == ["1", "2", "3", "10", "11", "12"]
    assert dataset.labels.names() == MUSIC["Track"]["Genre"]
    assert [column.name for column in dataset.views["features"].columns] == ["Name", "Price"]
    assert {name: [c.name for c in table.columns] for name, table in related.tables.items()} == {
        "Album": ["Released"],
        "Playlist": ["Mood"],
        "PlaylistTrack": [],
    }
    assert {link.name: link.rows.tolist() for link in related.links} == {
        "PlaylistTrack.PlaylistId": [0, 0, 1, 1],
        "PlaylistTrack.TrackId": [0, 3, 0, 5],
        "Track.AlbumId": [0, 0, 1, 1, -1, 2],
    }
    assert [(table.name, table.rows, table.id_column) for table in read.tables] == [
        ("Album", 3, "AlbumId"),
        ("Playlist", 2, "PlaylistId"),
        ("PlaylistTrack", 4, "PlaylistId,TrackId"),
        ("Track", 6, "TrackId"),
    ]
    assert links_of(pickle.loads(pickle.dumps(read))) == LINKS


FORMS = {
    "declared": lambda: as_sqlite(MUSIC, DECLARED),
    "undeclared": lambda: as_sqlite(BACKWARDS),
    "workbook": lambda: as_workbook(BACKWARDS),
    "parquet": lambda: as_parquet(WITH_FLOATS),
    "1.0 for 1": lambda: as_csv(WITH_FLOATS),
    "backwards": lambda: as_csv(BACKWARDS),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_dataset(form):
    read, usual = (read_tables(each, label_column="Genre") for each in (FORMS[form](), FILES))
    assert plain(read.dataset) == plain(usual.dataset)
    assert (read.tables, links_of(read)) == (usual.tables, LINKS)
    assert {link.declared for link in read.links} == {form == "declared"}


@pytest.mark.parametrize("part", ["files", "nodes"])
def test_a_database_is_read_as_tables_under_another_part(part):
    uploads = uploads_of(as_sqlite(MUSIC), {"id": [10, 11], "label": ["a", "b"]}, part)
    assert links_of(read_files(uploads)) == LINKS


def test_files_with_a_target_are_tables_and_one_may_hold_the_labels():
    files = FILES | {"my_labels.csv": csv_of({"id": [1, 2], "label": ["a", "b"]})}
    read = read_files(uploads_of(files, part="files"), Options(target_table="album"))
    assert read.dataset.labels.names() == ["a", "b", None]


@pytest.mark.parametrize(
    ("labels", "options", "target"),
    [
        ({"id": [1, 12], "label": ["a", "b"]}, {}, "Track"),
        ({"album_id": [1, 2], "label": ["a", "b"]}, {}, "Album"),
        ({"TrackId": [1, 12], "PlaylistId": [1, 2], "label": ["a", "b"]}, {}, "PlaylistTrack"),
        (None, {"label_column": "Playlist.Mood"}, "Playlist"),
        (None, {"files": {"Playlist": {"label_column": "Mood"}}}, "Playlist"),
    ],
)
def test_the_target_is_the_table_that_the_labels_fit(labels, options, target):
    dataset = read_tables(FILES, labels, **options).dataset
    assert (dataset.related.target, len(dataset.labels.classes)) == (target, 2)


@pytest.mark.parametrize("title", ["Mood", "id"])
def test_labels_may_name_rows_by_another_unique_column(title):
    read = read_tables(FILES, {title: ["loud"], "label": ["a"]}, target_table="Playlist")
    assert dict(zip(read.dataset.node_ids, read.dataset.labels.names(), strict=True)) == {
        "calm": None,
        "loud": "a",
    }
    assert links_of(read) == LINKS


@pytest.mark.parametrize(
    ("column", "labels"),
    [(["EMI", "Sony", "EMI"], ["a", "b", None]), ([None, None, "b"], ["a", "b", "b"])],
)
def test_a_column_named_label_adds_to_the_labels_part_if_it_shares_a_class(column, labels):
    sent = {"id": [1, 2], "label": ["a", "b"]}
    read = read_tables(changed("Album", Label=column), sent, target_table="Album")
    assert read.dataset.labels.names() == labels


def test_a_table_without_rows_is_linked_by_its_names():
    read = read_tables(FILES | {"Review.csv": b"ReviewId,TrackId,Stars\n"}, label_column="Genre")
    assert links_of(read) == LINKS | {"Review.TrackId": "Track.TrackId"}


def test_labels_of_unknown_rows_add_no_nodes():
    read = read_tables(FILES, {"id": ["1.0", 2, 77], "label": list("abc")}, target_table="Album")
    assert read.dataset.labels.names() == ["a", "b", None]
    assert "'77'" in warned(read, "unmatched_ids")


def test_a_table_of_tags_and_one_without_a_key():
    notes = {"notes": {"text": ["a b", "b c", "c a"], "topics": ["x;y", None, "y"]}}
    read = read_tables(as_csv(notes), label_column="topics", label_separator=";")
    assert (read.dataset.node_ids, read.tables[0].id_column) == (["0", "1", "2"], None)
    assert read.dataset.labels.names() == ["x;y", None, "y"]


def test_tags_in_a_table_of_their_own_label_its_parent_and_are_not_learned_from():
    tags = {"TrackTag": {"TrackId": [2, 1, 2, 99], "Tag": ["x", "x", "y", "z"]}}
    options = {"target_table": "Track", "label_column": "TrackTag.Tag", "multi_label": True}
    read = read_tables(as_sqlite(MUSIC | tags), **options)
    assert read.dataset.labels.names()[:3] == ["x", "x|y", None]
    assert {link.name for link in read.dataset.related.links} == set(LINKS)
    assert [link.source for link in read.links if not link.used] == ["TrackTag.TrackId"]
    assert not warned(read, "unlinked_tables")
    assert read.attributes["AlbumId"].to_pylist()[:3] == ["1", "1", "2"]


def test_tags_are_named_through_a_join_table():
    tags = {
        "Tag": {"TagId": [7, 8], "Word": ["x", "y"]},
        "TrackTag": {"TrackId": [2, 1, 2, 3], "TagId": [7, 7, 8, None]},
    }
    options = {"target_table": "Track", "label_column": "Tag.Word", "multi_label": True}
    read = read_tables(as_sqlite(MUSIC | tags), **options)
    assert read.dataset.labels.names()[:3] == ["x", "x|y", None]
    assert {link.name for link in read.dataset.related.links} == set(LINKS)


def test_given_links_replace_the_others():
    links = [{"from": "Track.AlbumId", "to": "Playlist"}, {"from": ["Track.Price"], "to": None}]
    read = read_tables(as_sqlite(MUSIC, DECLARED), label_column="Genre", links=links)
    assert links_of(read) == {"Track.AlbumId": "Playlist.PlaylistId", "Track.Price": None}
    assert read.links[0].matched == pytest.approx(0.8)
    assert "'Album', 'PlaylistTrack'" in warned(read, "unlinked_tables")


@pytest.mark.parametrize("files", [FILES, as_sqlite(MUSIC, DECLARED)], ids=["csv", "sqlite"])
def test_the_key_of_an_ignored_table_still_joins_rows(files):
    read = read_tables(files, label_column="Genre", ignore_tables=["album"])
    assert links_of(read) == LINKS | {"Track.AlbumId": None}
    assert "Album" not in [table.name for table in read.tables]


def link(source, to):
    return {"label_column": "Genre", "links": [{"from": source, "to": to}]}


TRACKS = {"target_table": "Track"}
REFUSALS = {
    "no clue": (FILES, {}, "unclear_target_table", "'Album', 'Playlist'"),
    "ids of several": (
        FILES,
        {"labels": {"id": [1, 2], "label": ["a", "b"]}},
        "unclear_target_table",
        "'Album', 'Playlist', 'Track'",
    ),
    "column of several": (
        changed("Album", Genre=list("aab")),
        {"label_column": "Genre"},
        "unclear_target_table",
        "'Album', 'Track'",
    ),
    "no such target": (FILES, {"target_table": "Song"}, "unknown_table", "'Song'"),
    "no such ignored": (FILES, {"ignore_tables": ["Song"]}, "unknown_table", "'Song'"),
    "no such label": (FILES, TRACKS | {"label_column": "Mood"}, "unmatched_option", "'Mood'"),
    "no such table": (FILES, link("Track.AlbumId", "Disc.Id"), "unknown_table", "'Disc.Id'"),
    "no such column": (FILES, link("Track.AlbumId", "Album.No"), "unknown_column", "'Album.No'"),
    "uneven link": (FILES, link("Track.AlbumId,Price", "Album"), "invalid_link", "as many"),
    "link to repeats": (
        FILES,
        link("Track.TrackId", "PlaylistTrack.TrackId"),
        "key_not_unique",
        "'PlaylistTrack.TrackId'",
    ),
    "parent repeats": (changed("Album", AlbumId=[1, 2, 2]), TRACKS, "key_not_unique", "row 3 and"),
    "target repeats": (
        as_csv({"a": {"id": [1, 1], "x": [1, 2]}}),
        {},
        "key_not_unique",
        "'a.id'",
    ),
    "empty key": (changed("Track", TrackId=[1, 2, 3, 10, None, 12]), TRACKS, "missing_id", "row 6"),
    "same name": (FILES | as_parquet({"album": MUSIC["Album"]}), TRACKS, "repeated_name", "album"),
    "strangers": (
        FILES,
        TRACKS | {"labels": {"id": ["x"], "label": ["a"]}},
        "labels_match_nothing",
        "'Track'",
    ),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_a_refusal_names_its_cause(name):
    files, options, code, named = REFUSALS[name]
    error = pickle.loads(pickle.dumps(refusal_of(files, **options)))
    assert error.code == code
    assert named in error.detail


@pytest.mark.parametrize("table", ["Track", "Album"])
def test_an_odd_cell_costs_no_more_than_its_column(table):
    times = len(MUSIC[table]["AlbumId"]) // 3
    odd = {"Size": ["1", "inf", "3"] * times, "Seen": ["01/02/2024", "03/04/2024", ""] * times}
    read = read_tables(changed(table, **odd), label_column="Genre")
    (report,) = (each for each in read.report if each.table == table)
    assert [column.role for column in report.columns[-2:]] == ["feature", "ignored"]
    assert "'Size'" in warned(read, "unreadable_values")
    assert "day_first" in warned(read, "column_skipped")


def test_a_preview_shows_the_links_while_the_target_is_unclear():
    uploads = uploads_of(as_sqlite(MUSIC) | {"bad.csv": b'a,b\n"1,2\n'})
    shown = preview_files(uploads, Options(), Limits())
    assert (shown.problem.code, shown.target_candidates) == ("unclear_target_table", sorted(MUSIC))
    assert links_of(shown) == LINKS
    assert [file.table for file in shown.files] == [*sorted(MUSIC), None]
    assert shown.files[0].columns[1].examples == ["2001-05-02", "1999-01-30"]
    assert shown.files[-1].problem.code == "unclosed_quote"

    shown = preview_files(uploads[:1], Options(label_column="Genre"), Limits())
    assert (shown.problem, shown.ingested.dataset.nodes) == (None, 6)
    assert [column.role for column in shown.files[-1].columns][:3] == ["id", "feature", "key"]


def test_tables_that_were_sent_as_nodes_and_features_get_a_warning():
    files = as_csv({name: MUSIC[name] for name in ("Track", "Album")})
    read = read_files(uploads_of(files, part="files"))
    assert "'AlbumId'" in warned(read, "files_look_related")
