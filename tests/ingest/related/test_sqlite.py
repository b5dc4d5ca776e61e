"""SQLite files as programs leave them."""

import gzip
import sqlite3
import uuid
from contextlib import closing

import pytest

from graphlabel.ingest import Upload, read_files
from tests.support.table_files import as_sqlite, links_of, read_tables, refusal_of

NOTES = {"notes": {"id": [1, 2, 3], "size": [5, 6, 7], "label": ["a", "b", "a"]}}


def roles_of(read):
    return {column.name: column.encoding or column.role for column in read.report[-1].columns}


def test_views_triggers_virtual_tables_and_computed_columns_are_left_alone():
    script = """
        create view endless as with recursive n(i) as (select 1 union all select i + 1 from n)
            select i from n;
        create trigger wipe after insert on notes begin delete from notes; end;
        create virtual table search using fts5(body);
        alter table notes add column twice as (size * 2);
    """
    read = read_tables(as_sqlite(NOTES, script=script))
    assert [table.name for table in read.tables] == ["notes"]
    assert list(roles_of(read)) == ["id", "size", "label"]


def test_a_file_in_wal_mode_is_read_and_left_as_it_was(tmp_path):
    path = tmp_path / "what? #1.db"
    path.write_bytes(as_sqlite(NOTES)["data.sqlite"])
    with closing(sqlite3.connect(path)) as database:
        database.execute("pragma journal_mode = wal")
    before = path.read_bytes()
    with path.open("rb") as file:
        assert read_files([Upload("tables", "notes.db", file)]).dataset.nodes == 3
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])
    assert read_tables({"notes.db.gz": gzip.compress(before)}).dataset.nodes == 3


def test_cells_of_any_type():
    keys = [uuid.UUID(int=number).bytes for number in (1, 2, 3)]
    notes = {
        "id": keys,
        "photo": [b"\xff" * 100, None, b"\0"],
        "mixed": [1, "2.5", b"x"],
        "owner_id": [1, "1", 1.0],
    }
    script = """
        alter table notes add column kind; alter table notes add column done boolean default 1;
        alter table notes add column tags json default '["x", "y"]';
        update notes set kind = iif(mixed = 1, cast(x'61ff' as text), 'b');
    """
    read = read_tables(as_sqlite({"notes": notes}, script=script), label_column="tags")
    assert read.dataset.node_ids[0] == str(uuid.UUID(int=1))
    assert read.dataset.labels.vocabulary() == ["x", "y"]
    assert read.dataset.related.links[0].rows.tolist() == [0, 0, 0]
    assert roles_of(read) == {
        **{"id": "id", "photo": "ignored", "mixed": "number", "owner_id": "key"},
        **{"kind": "category", "done": "boolean", "tags": "label"},
    }


def test_declared_keys_need_no_telling_names():
    tables = {
        "odd. name": {"a": [1, 1, 2], "b": ["x", "y", "x"], "label": ["p", "q", "p"]},
        "more": {"c": [1, 2], "d": ["y", "y"], "e": [4, 4]},
    }
    constraints = {
        "odd. name": ["primary key (b, a)"],
        "more": ['foreign key (d, c) references "odd. name"', "foreign key (e) references gone"],
    }
    read = read_tables(as_sqlite(tables, constraints))
    assert read.dataset.node_ids == ["x|1", "y|1", "x|2"]
    assert links_of(read) == {"more.d,c": "odd. name.b,a", "more.e": None}
    assert read.dataset.related.links[0].rows.tolist() == [1, -1]
    sent_back = [link.model_dump() for link in read.links]
    assert read_tables(as_sqlite(tables, constraints), links=sent_back).links == read.links


def test_a_damaged_or_empty_database_is_refused():
    content = as_sqlite({"notes": {"id": range(3000)}})["data.sqlite"]
    assert refusal_of({"cut.db": content[:6000]}).code == "unreadable_file"
    assert (
        refusal_of({"zeros.db": content[:8192].ljust(len(content), b"\0")}).code
        == "unreadable_file"
    )
    assert "no tables" in refusal_of(as_sqlite({}, script="create view v as select 1")).detail


@pytest.mark.parametrize("limit", ["values", "columns", "nodes", "bytes"])
def test_limits_hold(limit):
    assert f"max_{limit}" in refusal_of(as_sqlite(NOTES), limits={f"max_{limit}": 2}).detail


def test_a_default_that_would_fill_the_memory_is_refused_unread():
    script = f"alter table notes add column filler default '{'x' * 100_000}'"
    files = as_sqlite({"notes": {"id": range(20_000)}}, script=script)
    assert "max_compression" in refusal_of(files).detail
