"""A database's tables, as the SQLite file that is sent."""

import json
import sqlite3
import tracemalloc
from contextlib import closing

import pytest
import sqlalchemy

from graphlabel import InvalidInputError
from graphlabel.client import Database
from graphlabel.client.databases.reading import copy_tables
from tests.support.databases import run_sql

MUSIC = """
CREATE TABLE album (id INTEGER PRIMARY KEY, title TEXT);
CREATE TABLE "odd ""%%:name" ("a b" INTEGER, c TEXT, PRIMARY KEY (c, "a b"));
CREATE TABLE track (
    id INTEGER PRIMARY KEY, album_id INTEGER REFERENCES album, x INTEGER, y TEXT,
    FOREIGN KEY (y, x) REFERENCES "odd ""%%:name" (c, "a b")
);
CREATE VIEW titles AS SELECT id, title FROM album;
INSERT INTO album VALUES (2, 'b'), (1, 'a');
INSERT INTO track VALUES (1, 2, NULL, NULL)
"""


@pytest.fixture
def music(database_url):
    run_sql(database_url, MUSIC if "postgres" in database_url else MUSIC.replace("%%", "%"))
    return database_url


@pytest.fixture
def copy(tmp_path):
    """Copies a database, and returns a function that queries the copy."""
    file = tmp_path / "copy.sqlite"

    def query(sql="SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name"):
        with closing(sqlite3.connect(file)) as copied:
            return copied.execute(sql).fetchall()

    def run(url, schemas=(), **options):
        file.unlink(missing_ok=True)
        query.options = copy_tables(Database(url, schemas), file, options, is_alone=True)
        return query

    return run


def test_tables_come_with_their_keys(music, copy):
    query = copy(music)

    assert query() == [("album",), ('odd "%:name',), ("track",)]
    assert query("SELECT * FROM album") == [(1, "a"), (2, "b")]
    assert query("""SELECT name FROM pragma_table_info('odd "%:name') ORDER BY pk""") == [
        ("c",),
        ("a b",),
    ]
    assert set(query("""SELECT "from", "table", "to" FROM pragma_foreign_key_list('track')""")) == {
        ("album_id", "album", "id"),
        ("y", 'odd "%:name', "c"),
        ("x", 'odd "%:name', "a b"),
    }


def test_an_ignored_table_is_not_read_and_a_view_only_as_the_target(music, copy):
    engine, statements = sqlalchemy.create_engine(music, poolclass=sqlalchemy.NullPool), []
    sqlalchemy.event.listen(engine, "before_cursor_execute", lambda *e: statements.append(e[2]))

    query = copy(engine, ignore_tables=["TRACK"], target_table="titles")

    assert query() == [("album",), ('odd "%:name',), ("titles",)]
    assert query.options == {"target_table": "titles"}
    reads = [each for each in statements if each.startswith("SELECT")]
    assert any(".album" in each for each in reads)
    assert not any(".track" in each for each in reads)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"ignore_tables": ["trakc"]}, "no table 'trakc'. It has 'track'"),
        ({"target_table": "albun"}, "no table 'albun'. It has 'album'"),
        ({"target_table": "album", "ignore_tables": ["album"]}, "both"),
        ({"schemas": "nowhere"}, "no schema 'nowhere'"),
    ],
)
def test_a_wrong_name_is_refused(tmp_path, copy, given, words):
    url = f"sqlite:///{tmp_path / 'music.db'}"
    run_sql(url, MUSIC)
    with pytest.raises(InvalidInputError, match=words):
        copy(url, **given)


def test_all_tables_are_read_at_one_moment(music, copy):
    if music.startswith("sqlite"):  # In its other modes, the writer would wait for the reader.
        with closing(sqlite3.connect(music.removeprefix("sqlite:///"))) as file:
            file.execute("PRAGMA journal_mode = WAL")
    engine = sqlalchemy.create_engine(music, poolclass=sqlalchemy.NullPool)

    @sqlalchemy.event.listens_for(engine, "before_cursor_execute")
    def write_meanwhile(connection, cursor, statement, *_):
        if statement.startswith("SELECT") and ".track" in statement:
            run_sql(
                music,
                "INSERT INTO album VALUES (3, 'c'); INSERT INTO track VALUES (2, 3, NULL, NULL)",
            )

    assert copy(engine)("SELECT id FROM track") == [(1,)]
    assert len(run_sql(music, "SELECT id FROM track")) == 2


def test_memory_does_not_grow_with_a_table(postgres_url, copy, monkeypatch):
    monkeypatch.setattr("graphlabel.client.databases.reading.CHUNK_ROWS", 50)
    run_sql(
        postgres_url, "CREATE TABLE big AS SELECT repeat('x', 5000) FROM generate_series(1, 4000)"
    )
    engine, cursors = sqlalchemy.create_engine(postgres_url, poolclass=sqlalchemy.NullPool), []

    @sqlalchemy.event.listens_for(engine, "before_cursor_execute")
    def note(connection, cursor, statement, *_):
        if "FROM public.big" in statement:
            cursors.append(type(cursor).__name__)
            tracemalloc.start()

    try:
        query = copy(engine)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()

    assert query("SELECT sum(length(repeat)) FROM big") == [(20_000_000,)]
    assert cursors == ["ServerCursor"]  # Any other holds all rows in the driver's own memory.
    assert peak < 10_000_000


def test_the_types_of_postgres(postgres_url, copy):
    uuid = "0e37df36-f698-11e6-8dd4-cb9ced3df976"
    cases = {
        f"'{uuid}'::uuid": uuid,
        "1.50::numeric(5, 2)": 1.5,
        "12345678901234567890123::numeric": "12345678901234567890123",
        "'NaN'::numeric": None,
        "true": 1,
        "'2024-01-02'::date": "2024-01-02",
        "'infinity'::timestamp": None,
        "'2024-01-02 03:00+02'::timestamptz": "2024-01-02 01:00:00+00:00",
        "'2 minutes'::interval": 120,
        """'{"a": [1, "é"]}'::jsonb""": json.dumps({"a": [1, "é"]}, ensure_ascii=False),
        "ARRAY['x', 'y,z']": '["x", "y,z"]',
        "ARRAY[1.5, 2]::numeric[]": "[1.5, 2]",
        "'10.0.0.1'::inet": "10.0.0.1",
        "'(1,2)'::point": "(1,2)",
        "'glad'::mood": "glad",
        "'007'::text": "007",
    }
    columns = ", ".join(f"{value} AS c{at}" for at, value in enumerate(cases))
    run_sql(
        postgres_url,
        "CREATE TYPE mood AS ENUM ('glad');"
        f"CREATE TABLE odd AS SELECT {columns}, 'ab'::bytea AS photo, 'ab'::bytea AS owner_id",
    )

    query = copy(f"{postgres_url}?options=-c+TimeZone%3DAsia/Tokyo")

    assert query("SELECT * FROM odd") == [(*cases.values(), None, "6162")]


def test_the_oddities_of_sqlite(tmp_path, copy):
    url = f"sqlite:///{tmp_path / 'odd.db'}"
    run_sql(
        url,
        """CREATE TABLE odd (id PRIMARY KEY, size INTEGER, note TEXT) WITHOUT ROWID;
        INSERT INTO odd VALUES (1, 'large', CAST(x'ff41' AS TEXT)), ('b', 2, '07');
        CREATE VIRTUAL TABLE words USING fts5(note)""",
    )
    query = copy(url)

    assert query() == [("odd",)]
    assert query("SELECT * FROM odd") == [(1, "large", "\ufffdA"), ("b", 2, "07")]


def test_schemas_and_partitions(postgres_url, copy):
    run_sql(
        postgres_url,
        """CREATE SCHEMA sales; CREATE TABLE item (id int PRIMARY KEY);
        CREATE TABLE sales.item (id int PRIMARY KEY, of int REFERENCES item)
            PARTITION BY RANGE (id);
        CREATE TABLE sales.early PARTITION OF sales.item FOR VALUES FROM (0) TO (10);
        CREATE TABLE sales.note (item int REFERENCES sales.item);
        INSERT INTO sales.item VALUES (1, NULL)""",
    )
    parents = """SELECT "table" FROM pragma_foreign_key_list('{}')"""

    assert copy(postgres_url)() == [("item",)]
    query = copy(postgres_url, ["sales", "public"])
    assert query() == [("item",), ("note",), ("public.item",)]
    assert query("SELECT id FROM item") == [(1,)]
    assert query(parents.format("item")) == [("public.item",)]
    assert query(parents.format("note")) == [("item",)]


def test_a_table_that_may_not_be_read_is_named(postgres_url, copy):
    run_sql(postgres_url, "CREATE TABLE salary (amount int)")
    with pytest.raises(InvalidInputError, match=r"permission denied.*'salary'.*ignore_tables"):
        copy(f"{postgres_url}?options=-c+role%3Dpg_monitor")


def test_the_cells_of_ignored_columns_stay_in_the_database(database_url, copy):
    run_sql(
        database_url,
        """CREATE TABLE ann (id INTEGER PRIMARY KEY, code TEXT UNIQUE, mail TEXT, pin TEXT, n TEXT);
        CREATE TABLE bo (code TEXT REFERENCES ann (code), mail TEXT);
        CREATE TABLE cy (pin TEXT);
        INSERT INTO ann VALUES (1, 'c', 'm', 'p', 'n');
        INSERT INTO bo VALUES ('c', 'm');
        INSERT INTO cy VALUES ('p'), ('q')""",
    )
    ignored = ["id", "code", "ann.mail", "PIN", "n"]

    query = copy(database_url, ignore_columns=ignored, links=[{"from": "ann.n", "to": None}])

    assert query("SELECT * FROM ann") == [(1, "c", None, None, "n")]
    assert query("SELECT * FROM bo") == [(None, "m")]
    assert query("SELECT * FROM cy") == [(None,), (None,)]
