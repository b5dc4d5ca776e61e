"""The manual's settings, views and queries are the real ones."""

import re
from pathlib import Path

from sqlalchemy import inspect

from graphlabel.settings import Settings
from tests.support.stored import CLASSES, query, succeeded_job

DOCS = Path(__file__).parents[2] / "docs"


def names_in_table(page, heading):
    section = (DOCS / page).read_text().split(f"## {heading}\n")[1].split("\n## ")[0]
    first_cells = re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)
    return set(re.findall(r"`(\w+)`", " ".join(first_cells)))


def test_every_setting_is_documented():
    # The names in lower case are fields of UPLOAD_LIMITS.
    documented = set(filter(str.isupper, names_in_table("operations.md", "Settings")))
    assert documented == set(map(str.upper, Settings.model_fields))


def test_the_views_and_example_queries_are_as_documented(store):
    succeeded_job(store)
    by_method, overruled, progress, with_tag = re.findall(
        r"```sql\n(.*?)```", (DOCS / "interfaces/sql.md").read_text(), re.DOTALL
    )

    assert query(store, by_method) == [("ring", "label_propagation", 1, 0.75)]
    assert [row[:3] for row in query(store, overruled)] == [("n4", CLASSES[1], CLASSES[0])]
    assert query(store, progress) == query(store, with_tag) == []
    schema = inspect(store.database.engine)
    assert len(schema.get_view_names()) == 13
    for view in schema.get_view_names():
        columns = {column["name"] for column in schema.get_columns(view)}
        assert columns == names_in_table("interfaces/sql.md", view)
