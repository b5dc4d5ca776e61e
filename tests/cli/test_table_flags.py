"""Related tables and databases, with no service."""

import json

import pytest

from tests.support.databases import make_shop, run_sql


@pytest.fixture
def shop(tmp_path):
    return make_shop(tmp_path)


def test_labels_go_back_into_the_database(graphlabel, shop):
    label = ("label", "--database", shop, "--label-column", "department", "--effort", "fast")

    finished = graphlabel(*label, "--ignore-table", "login", "--write-table", "new", "--unlabeled")

    lines = [" ".join(line.split()) for line in finished.stdout.splitlines()]
    assert "product.brand_id brand.id 100.0% declared" in lines
    assert lines[-1] == "Wrote 208 labels to the table 'new'."
    assert "login" not in finished.output
    joined = "SELECT count(*) FROM product JOIN new USING (id) WHERE department IS NULL"
    assert run_sql(shop, joined) == [(208,)]

    again = graphlabel(*label, "--write-table", "NEW")
    assert (again.exit_code, again.stderr.count("\n")) == (2, 1)
    assert "(table_exists)" in again.stderr


def test_a_preview_is_the_same_with_and_without_a_service(graphlabel, service, tmp_path):
    (tmp_path / "album.csv").write_text("id,title\n1,Loud\n2,Soft\n")
    (tmp_path / "track.csv").write_text("id,on,tags\n1,1,a;b\n2,2,b\n3,9,\n")
    preview = (
        "preview",
        "--tables",
        *sorted(tmp_path.glob("*.csv")),
        "--link",
        "track.on=album.id",
    )
    preview += ("--label-column", "tags", "--label-separator", ";")

    here, there = graphlabel(*preview), graphlabel(*preview, "--server", service.url)

    assert here.stdout == there.stdout
    assert "66.6%" in here.stdout
    assert "2 train labels of 2 tags: 'a', 'b'" in here.stdout
    assert json.loads(graphlabel(*preview, "--json").stdout)["links"][0]["from"] == "track.on"


def test_a_preview_shows_the_links_while_the_target_is_unclear(graphlabel, shop):
    finished = graphlabel("preview", "--database", shop)

    assert finished.exit_code == 2
    assert "purchase.product_id" in finished.stdout
    assert "(unclear_target_table)" in finished.stderr


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--database", "sqlite:///shop.db"], "Give --output"),
        (["--tables", "shop.db", "--write-table", "new"], "need --database"),
        (["--tables", "shop.db", "-o", "new.csv", "--overwrite"], "--overwrite is for"),
        (["--tables", "shop.db", "-o", "new.csv", "--link", "a.b"], "FROM=TO"),
        (["--tables", ".", "-o", "new.csv"], "folder of tables"),
        (["postgresql://ann:hunter2@127.0.0.1/shop", "-o", "new.csv"], "goes in --database"),
    ],
)
def test_flags_that_do_not_fit(graphlabel, tmp_path, monkeypatch, flags, words):
    monkeypatch.chdir(tmp_path)
    finished = graphlabel("label", *flags)

    assert finished.exit_code == 2
    assert words in finished.stderr
    assert "hunter2" not in finished.output


def test_tags_that_cannot_be_written_after_all_are_kept_in_a_file(
    graphlabel, tmp_path, monkeypatch
):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    url = f"sqlite:///{tmp_path / 'notes.db'}"
    run_sql(
        url,
        """CREATE TABLE note (id INTEGER PRIMARY KEY, size REAL, tags TEXT);
        INSERT INTO note VALUES (1, 1.5, 'b,a'), (2, 8.5, 'b'), (3, 1.25, NULL), (4, 8.25, NULL);
        CREATE TABLE old (id INTEGER, label, labels, confidence, source, graphlabel_written_at,
            CHECK (confidence > 1))""",
    )

    finished = graphlabel(
        *("label", "--database", url, "--label-column", "tags", "--label-separator", ","),
        *("--effort", "fast", "--write-table", "old", "--overwrite"),
    )

    (kept,) = tmp_path.glob("graphlabel-*/labels.csv")
    assert finished.exit_code == 2
    assert f"(database_refused) The labels are in {kept}." in finished.stderr
    assert kept.read_text().splitlines()[1].startswith('1,"a,b",')
