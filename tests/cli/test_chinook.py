"""One real database, in each of the forms that it may come in."""

import csv
import sqlite3
from collections import defaultdict
from contextlib import closing

import sqlalchemy
import xlsxwriter

from graphlabel import Client
from tests.support.databases import run_sql


def read_tables(file):
    """Each table's rows, the first of which names the columns."""
    with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as database:
        names = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        cursors = {name: database.execute(f"SELECT * FROM {name}") for (name,) in names}
        return {
            name: [[column[0] for column in cursor.description], *cursor]
            for name, cursor in cursors.items()
        }


def write_csv_files(tables, folder):
    folder.mkdir()
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    return folder


def write_workbook(tables, file):
    with xlsxwriter.Workbook(file, {"strings_to_urls": False}) as workbook:
        for name, rows in tables.items():
            sheet = workbook.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file


def load_into_postgres(tables, file, url):
    """With its keys, its decimals and its timestamps, and with the rows in another order."""
    schema = sqlalchemy.MetaData()

    @sqlalchemy.event.listens_for(schema, "column_reflect")
    def use_generic_type(inspector, table, column):
        kind = column["type"].as_generic()
        column["type"] = sqlalchemy.Text() if isinstance(kind, sqlalchemy.String) else kind

    source = f"sqlite:///{file.as_uri()}?mode=ro&uri=true"
    schema.reflect(sqlalchemy.create_engine(source, poolclass=sqlalchemy.NullPool))
    with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).begin() as connection:
        schema.create_all(connection)
        for table in schema.sorted_tables:
            with connection.connection.cursor().copy(f'COPY "{table.name}" FROM STDIN') as copy:
                for row in reversed(tables[table.name][1:]):
                    copy.write_row(row)


def three_of_each_class(truth):
    by_class = defaultdict(list)
    with truth.open(encoding="utf-8") as file:
        for node, label, *_ in list(csv.reader(file))[1:]:
            by_class[label].append((node, label))
    return [pair for pairs in by_class.values() for pair in pairs[:: -(-len(pairs) // 3)]]


def test_chinook_gives_the_same_links_and_labels_in_every_form(
    shared, service, graphlabel, postgres_url, tmp_path
):
    file = (shared / "field" / "chinook" / "chinook.sqlite").resolve()
    tables, given = read_tables(file), three_of_each_class(file.with_name("truth.csv"))
    labels = write_csv_files({"genres": [("id", "label"), *given]}, tmp_path / "l") / "genres.csv"
    forms = {
        "sqlite": file,
        "csv": write_csv_files(tables, tmp_path / "tables"),
        "workbook": write_workbook(tables, tmp_path / "chinook.xlsx"),
    }
    load_into_postgres(tables, file, postgres_url)

    client = Client(service.url)
    results = {
        name: client.label(
            tables=form, labels=labels, target_table="Track", effort="fast", progress=False
        )
        for name, form in forms.items()
    }
    finished = graphlabel(
        *("label", "--database", postgres_url, "--target-table", "Track", "--labels", labels),
        *("--write-table", "TrackGenre", "--effort", "fast", "--server", service.url),
    )
    assert finished.exit_code == 0, finished.output
    results["postgres"] = client.wait(finished.stdout.partition("as the job ")[2].partition(".")[0])

    links = {
        name: {(link.source, link.to, link.matched) for link in result.dataset.links}
        for name, result in results.items()
    }
    answers = {
        name: {row.node_id: row.label for row in result.labels()}
        for name, result in results.items()
    }
    assert len(links["sqlite"]) == 10
    assert ("Employee.ReportsTo", "Employee.EmployeeId", 1) in links["sqlite"]
    for name, result in results.items():
        assert links[name] == links["sqlite"], name
        assert answers[name] == answers["sqlite"], name
        declared = {link.declared for link in result.dataset.links}
        assert declared == {name in ("sqlite", "postgres")}, name
    joined = 'SELECT "TrackId", label FROM "Track" JOIN "TrackGenre" USING ("TrackId")'
    written = {str(track): label for track, label in run_sql(postgres_url, joined)}
    assert len(written) == len(tables["Track"]) - 1
    assert written == answers["sqlite"]
