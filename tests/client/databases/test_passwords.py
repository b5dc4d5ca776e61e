"""Whatever goes wrong, nothing that is shown or sent holds the password."""

import socket
import traceback

import pytest

from graphlabel import GraphLabelError
from graphlabel.client import Database
from graphlabel.client.inputs.uploads import upload_of
from tests.support.databases import run_sql

SECRET = "hunter" + "2"


@pytest.fixture
def deaf():
    """An address that holds a port, and never listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


@pytest.mark.parametrize(
    ("part", "url", "code"),
    [
        ("database", "postgresql://ann:{secret}@{deaf}/shop", "database_unreachable"),
        ("database", "postgres://ann@{deaf}/shop?password={secret}", "database_unreachable"),
        (
            "database",
            "postgresql://{deaf}/s?password={secret}&sslmode={secret}",
            "database_unreachable",
        ),
        ("database", "postgresql://ann:a@{secret}@{deaf}/shop", "invalid_database_url"),
        ("database", "postgresql://ann:a@b/{secret}@{deaf}/shop", "invalid_database_url"),
        ("database", "postgresql://{deaf}/shop?password=a@{secret}", "invalid_database_url"),
        ("database", "postgresql://{deaf}/shop;password={secret}", "invalid_database_url"),
        ("database", "postgresql://ann:{secret}/shop", "invalid_database_url"),
        ("database", "user=ann password={secret}", "invalid_database_url"),
        ("database", "mssql+pymssql://ann:{secret}@{deaf}/shop", "database_driver_missing"),
        ("database", "nosuch://ann:{secret}@{deaf}/shop", "database_driver_missing"),
        ("tables", "postgresql://ann:{secret}@{deaf}/shop", "invalid_input"),
        ("graph", "postgresql://ann:{secret}@{deaf}/shop", "invalid_input"),
    ],
)
def test_no_error_holds_it(deaf, part, url, code):
    given = {part: url.format(secret=SECRET, deaf=deaf)}
    with pytest.raises(GraphLabelError) as caught, upload_of(given, None):
        pass

    error = caught.value
    assert error.code == code
    assert SECRET not in "".join([*traceback.format_exception(error), repr(error)])
    assert error.__context__ is None


def test_no_upload_or_repr_holds_it(postgres_url):
    run_sql(postgres_url, "CREATE TABLE pet (name text); INSERT INTO pet VALUES ('rex')")
    database = Database(f"{postgres_url.replace('@', f':{SECRET}@')}?sslpassword={SECRET}")

    with upload_of({"database": database}, None) as ([file], options):
        sent = f"{file.name} {file.content.read()} {options}"

    assert "rex" in sent
    assert SECRET not in f"{sent} {database} {vars(database)}"
    assert "127.0.0.1" not in sent


def test_a_missing_file_is_not_created(tmp_path):
    given = {"database": f"sqlite:///{tmp_path / 'typo.db'}"}
    with pytest.raises(GraphLabelError, match="no SQLite file"), upload_of(given, None):
        pass
    assert not list(tmp_path.iterdir())
