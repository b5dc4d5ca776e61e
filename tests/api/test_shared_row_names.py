"""How an explanation words a shared row, whatever the tables are called."""

import pytest

from graphlabel import ingest
from graphlabel.api.serving.shared_rows import describe_shared_row
from graphlabel.api.uploads.preparation import new_dataset
from graphlabel.core.data.explanation import SharedRow
from tests.support.idle import serving_without_worker
from tests.support.record_shop import read_shop


@pytest.fixture(scope="module")
def describe(tmp_path_factory):
    people = [
        {"id": n, "FirstName": "Ann", "LastName": f"Lee{n}", "boss_id": n // 2 or None}
        | {"city_id": n % 2 + 1, "team_id": f"t{n % 3}", "genre": "ab"[n // 5]}
        for n in range(1, 9)
    ]
    tables = {"SalesReps": people, "cities": [{"id": 1, "size": 5}, {"id": 2, "size": 9}]}
    ends = {"boss_id": "SalesReps.id", "city_id": "cities.id", "team_id": None}
    read = read_shop(tables, links=[{"from": f"SalesReps.{k}", "to": to} for k, to in ends.items()])
    known = ingest.KnownRows(read.dataset, read.encoding, lambda: [read.lookups])
    with serving_without_worker(tmp_path_factory.mktemp("names")) as api:
        nodes = api.store.datasets.nodes(api.store.datasets.create(new_dataset(read, None)))
        yield lambda table, count: describe_shared_row(
            SharedRow(table, 1, (), count, count, 1), known, nodes
        )


@pytest.mark.parametrize(
    ("table", "count", "text"),
    [
        ("SalesReps", 1, "shares sales rep 'Ann Lee2' with 1 labelled sales rep"),
        ("cities", 1200, "shares city 2 with 1,200 labelled sales reps"),
        ("SalesReps.team_id", 2, "shares team t1 with 2 labelled sales reps"),
    ],
)
def test_a_row_goes_by_its_name_or_else_its_key(describe, table, count, text):
    assert describe(table, count).text == text
