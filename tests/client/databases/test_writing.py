"""Labels written back. Each node's id is the one that the service's reader gives it."""

import pyarrow as pa
import pytest
import sqlalchemy

from graphlabel import InvalidInputError, ingest
from graphlabel.client.answers.records import Table
from graphlabel.client.databases.database import destination_of
from graphlabel.client.inputs.uploads import upload_of
from tests.support.databases import run_sql

PETS = """
CREATE TABLE owner (id INTEGER PRIMARY KEY);
CREATE TABLE pet (id INTEGER PRIMARY KEY, owner_id INTEGER REFERENCES owner, age REAL, kind TEXT);
CREATE TABLE scrap (note TEXT);
CREATE VIEW young AS SELECT id FROM pet;
INSERT INTO owner VALUES (1);
INSERT INTO scrap VALUES ('keep');
INSERT INTO pet VALUES (1, 1, 1.5, 'cat'), (2, 1, 2.5, 'dog'), (10, 1, 3.5, 'dog')
"""


@pytest.fixture
def pets(database_url):
    run_sql(database_url, PETS)
    return database_url


def read(url, **options):
    """The tables, and a row of labels for each node, which says what its `kind` was."""
    with upload_of({"database": url}, {"label_column": "kind", **options}) as (files, how):
        uploads = [ingest.Upload(*file) for file in files]
        found = ingest.read_files(uploads, ingest.Options(**how), ingest.Limits())
    rows = [
        {"node_id": node, "label": label, "confidence": 1.0, "source": "given"}
        for node, label in zip(found.dataset.node_ids, found.dataset.labels.names(), strict=True)
    ]
    return [Table(**dict(each)) for each in found.tables], pa.Table.from_pylist(rows)


def types_of(url, table):
    columns = sqlalchemy.inspect(sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool))
    return {each["name"]: repr(each["type"]) for each in columns.get_columns(table)}


KEYS = {
    "text": ({"id": "VARCHAR(9)"}, ["'007'", "' 7 '", "'a''b'"]),
    "several": ({"source": "TEXT", "n": "BIGINT"}, ["'a|1', 2", "'a', 1", "'a', 9007199254740993"]),
    "day and flag": (
        {"day": "DATE", "late": "BOOLEAN"},
        ["'2024-01-02', true", "'2024-01-02', false", "'2023-05-06', true"],
    ),
    "decimal": ({"id": "NUMERIC(6, 2)"}, ["1.00", "1.50", "20"]),
    "uuid": ({"id": "UUID"}, [f"'0e37df36-f698-11e6-8dd4-cb9ced3df97{n}'" for n in range(3)]),
    "moment": (
        {"at": "TIMESTAMPTZ"},
        ["'2024-01-02 03:00+02'", "'2024-01-02 03:00+00'", "'2024-01-02 03:00:00.5+00'"],
    ),
    "bytes": ({"id": "BYTEA"}, ["'ab'", "'sixteen letters.'", "'cd'"]),
}


@pytest.mark.parametrize("case", KEYS)
def test_labels_join_to_their_rows_by_keys_of_their_own_type(database_url, case):
    key, values = KEYS[case]
    columns = ", ".join(f"{name} {kind}" for name, kind in key.items())
    rows = ", ".join(f"({each}, {at}.5, 'kind {at}')" for at, each in enumerate(values))
    run_sql(
        database_url,
        f"CREATE TABLE thing ({columns}, size REAL, kind TEXT, PRIMARY KEY ({', '.join(key)}));"
        f"INSERT INTO thing VALUES {rows}",
    )

    assert destination_of(database_url, "kinds", False).write(*read(database_url)) == 3

    joined = f"SELECT kind, label FROM thing JOIN kinds USING ({', '.join(key)}) ORDER BY kind"
    assert run_sql(database_url, joined) == [(f"kind {at}",) * 2 for at in range(3)]
    theirs, ours = types_of(database_url, "thing"), types_of(database_url, "kinds")
    assert [ours[name] for name in key] == [theirs[name] for name in key]


def test_a_table_is_replaced_only_on_request_and_is_not_read_again(pets):
    tables, rows = read(pets)
    destination_of(pets, "kinds", False).write(tables, rows)
    run_sql(pets, "CREATE VIEW seen AS SELECT * FROM kinds; DELETE FROM pet WHERE id = 2")

    with pytest.raises(InvalidInputError, match=r"'kinds' exists.*--overwrite"):
        destination_of(pets, "kinds", False).check_before_reading({})
    again = destination_of(pets, "kinds", True)
    again.check_before_reading({})
    again.check_before_job(tables)
    assert len(run_sql(pets, "SELECT * FROM seen")) == 3
    assert again.write(tables, rows) == 2

    assert run_sql(pets, "SELECT id, label FROM seen ORDER BY id") == [(1, "cat"), (10, "dog")]
    assert "kinds" not in [table.name for table in read(pets)[0]]


def test_what_is_never_written(pets):
    refusals = {
        "pet": "never replaced",
        "scrap": "never replaced",
        "owner": "'pet' refer to",
        "young": "is a view",
        "nowhere.kinds": "no schema 'nowhere'",
        " ": "printable name",
    }
    for name, words in refusals.items():
        with pytest.raises(InvalidInputError, match=words):
            destination_of(pets, name, True).check_before_reading({"ignore_tables": ["owner"]})


def test_a_failure_leaves_the_old_table_and_no_new_one(pets):
    tables, rows = read(pets, ignore_tables=["scrap"])
    repeated = pa.concat_tables([rows, rows])

    for name in ("scrap", "kinds"):
        destination = destination_of(pets, name, True)
        destination.check_before_job(tables)
        with pytest.raises(InvalidInputError, match=r"(?i)unique"):
            destination.write(tables, repeated)

    assert run_sql(pets, "SELECT * FROM scrap") == [("keep",)]
    destination_of(pets, "kinds", False).check_before_reading({})
    assert destination_of(pets, "scrap", True).write(tables, rows) == 3


def test_a_table_without_a_key_is_refused_before_the_job(tmp_path):
    url = f"sqlite:///{tmp_path / 'loose.db'}"
    run_sql(url, "CREATE TABLE t (age, kind); INSERT INTO t VALUES (1.5, 'a'), (1.5, 'b')")
    with pytest.raises(InvalidInputError, match="'t' has no key"):
        destination_of(url, "kinds", False).check_before_job(read(url)[0])


def test_a_missing_permission_is_found_before_the_job(postgres_url):
    run_sql(postgres_url, PETS)
    reader = f"{postgres_url}?options=-c+role%3Dpg_read_all_data"
    with pytest.raises(InvalidInputError, match="permission denied"):
        destination_of(reader, "kinds", False).check_before_job(read(reader)[0])


def test_tags_are_a_list_that_may_be_empty(pets):
    tables, rows = read(pets)
    rows = rows.set_column(1, "label", [["a|b", "", None]])
    rows = rows.append_column("labels", [[["a", "b"], [], None]])

    assert destination_of(pets, "tags", False).write(tables, rows) == 2

    lists = [["a", "b"], []] if "postgres" in pets else ['["a", "b"]', "[]"]
    assert run_sql(pets, "SELECT id, label, labels FROM tags ORDER BY id") == [
        (1, "a|b", lists[0]),
        (2, "", lists[1]),
    ]
