"""Related tables with tags, through every part of the client and the command line."""

import json
import uuid

import pandas as pd
import pytest
from typer.testing import CliRunner

from graphlabel import InvalidInputError
from graphlabel.cli import app
from tests.support.databases import make_shop, run_sql

ALBUMS = pd.DataFrame({"id": [1, 2, 3], "title": ["Loud", "Soft", "Both"]})
TRACKS = pd.DataFrame({"id": range(1, 31), "album_id": [1, 2, 3] * 10})
TAGS = {n: [["rock"], [], ["live", "rock"]][(n - 1) % 3] for n in range(1, 19)}
TABLES = {"album": ALBUMS, "track": TRACKS, "memo": [{"note": "unrelated"}]}


@pytest.fixture(scope="module")
def tagged(client):
    return client.label(
        tables=TABLES,
        labels=TAGS,
        target_table="track",
        ignore_tables="memo",
        effort="fast",
        progress=False,
    )


@pytest.fixture
def command(service):
    def run(*arguments):
        finished = CliRunner().invoke(app, [*map(str, arguments), "--server", service.url])
        assert finished.exit_code == 0, finished.output
        return finished.stdout

    return run


def test_the_dataset_has_its_tables_links_and_tags(tagged):
    dataset = tagged.dataset

    assert [(table.name, table.rows) for table in dataset.tables] == [("album", 3), ("track", 30)]
    (link,) = dataset.links
    assert (link.source, link.to, link.matched) == ("track.album_id", "album.id", 1)
    assert (dataset.target_table, dataset.classes) == ("track", ["live", "rock"])
    assert dataset.multi_label


def test_rows_and_frames_have_lists(tagged):
    lists = [["rock"], [], ["live", "rock"]]

    assert [row.labels for row in tagged.labels()[-3:]] == lists
    assert tagged.to_pandas()["labels"].tolist()[-3:] == lists
    assert [row.given_labels for row in tagged.labels(node_id=[2, 29])] == [[], None]
    assert tagged.count(label="live") == 10
    assert tagged.add_labels({30: []}).tag_counts == {"live": 6, "rock": 12}


def test_new_rows_and_explanations(tagged):
    new = pd.DataFrame({"id": [50, 51, 52], "album_id": [1, 3, 2]}).iloc[1:]
    rows = tagged.predict(tables={"track": new})
    assert [(row.node_id, row.labels) for row in rows] == [("51", ["live", "rock"]), ("52", [])]
    assert list(tagged.predict(new)) == list(rows)

    why = tagged.explain(30, label="live")
    assert (why.shared_rows[0].table, why.shared_rows[0].row_id) == ("album", "3")
    assert why.shared_rows[0].text in str(why)


@pytest.mark.parametrize(
    "links",
    [{"track.album_id": None}, [("track.album_id", None)], {"from": "track.album_id", "to": None}],
)
def test_links_can_be_overruled(client, links):
    found = client.preview(tables=TABLES, labels=TAGS, target_table="track", links=links)
    assert [(link.source, link.to) for link in found.links] == [("track.album_id", None)]
    assert "track.album_id  (no table)" in str(found)


@pytest.mark.parametrize("tables", [TRACKS, [TRACKS, ALBUMS], {"track": 7}])
def test_tables_that_cannot_be_sent(client, tables):
    with pytest.raises(InvalidInputError, match="frame"):
        client.upload(tables=tables)


def test_the_commands_of_a_project(client, tagged, command, tmp_path):
    name = f"tracks-{uuid.uuid4().hex}"
    project = client.create_project(name, job=tagged)
    (tmp_path / "track.csv").write_text("id,album_id\n31,3\n")
    url = f"sqlite:///{tmp_path / 'music.db'}"
    run_sql(url, "CREATE TABLE track (id INTEGER PRIMARY KEY); INSERT INTO track VALUES (20), (31)")

    assert "Estimated micro-F1" in command("jobs", "watch", tagged.job.id)
    assert "micro-F1 about" in command("projects", "rounds", name)
    assert "Rows: track 1." in command("projects", "add", name, "--tables", tmp_path / "track.csv")
    command("projects", "label", name, "20=rock|live", "21=[]", "--reviewer", "ann")
    assert "21  (no tags)" in command("projects", "history", name)
    project.add_labels({22: ["jazz"]}, reviewer="bo")
    assert [row.labels for row in project.history()] == [["live", "rock"], [], ["jazz"]]
    new = json.dumps({"track": [{"id": 40, "album_id": 1}]})
    assert command("projects", "predict", name, "--tables", new).startswith("40  rock  ")

    command("projects", "download", name, "--database", url, "--write-table", "tags")
    assert run_sql(url, "SELECT id, label, reviewer FROM tags") == [
        (20, "live|rock", "ann"),
        (31, "live|rock", None),
    ]


def test_a_job_is_downloaded_into_a_table(tagged, command, tmp_path):
    url = f"sqlite:///{tmp_path / 'music.db'}"
    run_sql(url, "CREATE TABLE track (id INTEGER PRIMARY KEY); INSERT INTO track VALUES (1), (3)")

    command("jobs", "download", tagged.job.id, "--database", url, "--write-table", "tags")

    assert run_sql(url, "SELECT id, label FROM tags") == [(1, "rock"), (3, "live|rock")]


def test_a_project_reads_its_database_again(client, command, tmp_path):
    url, name = f"sqlite:///{tmp_path / 'music.db'}", f"tracks-{uuid.uuid4().hex}"
    run_sql(
        url,
        """CREATE TABLE track (id INTEGER PRIMARY KEY, size REAL, genre TEXT, pin TEXT);
        CREATE TABLE play (track_id INTEGER, volume INTEGER);
        INSERT INTO track VALUES (1, 1.5, 'pop', 'p'), (2, 8.5, 'jazz', 'q');
        INSERT INTO play VALUES (1, 5), (1, 5)""",
    )
    options = {"label_column": "genre", "ignore_columns": ["pin"]}
    project = client.create_project(name, client.upload(database=url, options=options))
    project.add_labels({1: "rock"}, reviewer="ann")
    run_sql(url, "INSERT INTO track VALUES (3, 2.5, 'soul', 'r')")

    with pytest.raises(InvalidInputError, match="'play' have no key"):
        project.add_nodes(database=url)
    said = command("projects", "add", name, "--database", url, "--ignore-table", "play")

    assert "new nodes: 1, replaced rows: 2, edges: 0, labels: 0." in said
    assert [row.label for row in project.labels()] == ["rock", "jazz", None]
    how = {"label_column": "genre", "ignore_tables": "play"}
    assert project.add_nodes(database=url, options=how).labels == 3


def test_an_audit_takes_lists(client, tagged):
    audit = client.create_audit(tagged, min_confidence=0, size=12)
    answers = {node: TAGS[(int(node) - 1) % 3 + 1] for node in audit.node_ids}

    assert client.answer_audit(audit, answers).precision == 1
    assert {row.node_id: row.labels for row in client.audit_sample(audit)} == answers


def test_a_table_that_cannot_be_written_starts_no_job(client, tmp_path):
    shop, name = make_shop(tmp_path), uuid.uuid4().hex
    data = {"options": {"label_column": "department"}, "name": name, "progress": False}
    read_only = f"{shop.replace('///', '///file:')}?mode=ro&uri=true"

    with pytest.raises(InvalidInputError, match="readonly"):
        client.label(database=read_only, write_table="labels", **data)

    assert name not in [dataset.name for dataset in client.datasets()]
