"""What was filled in along with the label is named and left out, and nothing else is."""

import pytest

from tests.support.table_files import as_csv, links_of, read_tables, warned

IDS = list(range(1, 201))
CLASSES = {row: ["fraud", "fine"][row // 5 % 2] for row in IDS}
LABELED = IDS[::5]
FRAUDS = [row for row in LABELED if CLASSES[row] == "fraud"]


def if_labeled(cell, rows=LABELED):
    return [cell(row) if row in rows else None for row in IDS]


def read(columns=None, options=None, **tables):
    claims = {"id": IDS, "amount": [row % 7 for row in IDS], "label": if_labeled(CLASSES.get)}
    return read_tables(as_csv({"claims": claims | (columns or {}), **tables}), **options or {})


def features_of(ingested):
    reports = ingested.report
    return {f"{t.table}.{c.name}" for t in reports for c in t.columns if c.role == "feature"}


COLUMNS = {
    "a code": if_labeled(lambda row: {"fraud": "F", "fine": "K"}[CLASSES[row]]),
    "a number": if_labeled(lambda row: row + 1000 * (CLASSES[row] == "fraud")),
    "a text": if_labeled(lambda row: f"case {row} was closed as {CLASSES[row]}"),
    "for one class": if_labeled(lambda row: "2024-01-05", FRAUDS),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_a_column_of_the_target(name):
    ingested = read({"outcome": COLUMNS[name]})
    assert "'claims.outcome'" in warned(ingested, "label_leak")
    assert features_of(ingested) == {"claims.amount"}


def test_a_column_of_a_related_table():
    ingested = read(notes={"claim_id": IDS * 2, "size": IDS * 2, "verdict": COLUMNS["a code"] * 2})
    assert "'notes.verdict'" in warned(ingested, "label_leak")
    assert features_of(ingested) == {"claims.amount", "notes.size"}


QUEUES = {"id": [1, 2], "floor": [3, 4]}
QUEUE_OF = {row: 1 + (CLASSES[row] == "fraud") for row in LABELED}
LINKS = {
    "claims.queue_id": {"columns": {"queue_id": if_labeled(QUEUE_OF.get)}, "queues": QUEUES},
    "claims.batch_id": {"columns": {"batch_id": if_labeled(QUEUE_OF.get)}},
    "chargebacks.claim_id": {"chargebacks": {"claim_id": FRAUDS}},
    "reviews.claim_id": {"reviews": {"claim_id": LABELED, "stars": list(QUEUE_OF.values())}},
    "routes.claim_id": {
        "routes": {"claim_id": LABELED, "queue_id": list(QUEUE_OF.values())},
        "queues": QUEUES,
    },
}


@pytest.mark.parametrize("name", LINKS)
def test_a_link(name):
    ingested = read(**LINKS[name])
    assert f"'{name}'" in warned(ingested, "label_leak")
    assert name in links_of(ingested)
    assert not any(link.used for link in ingested.links)
    assert (ingested.dataset.related.links, ingested.dataset.related.tables) == ((), {})
    assert not warned(ingested, "unlinked_tables")


def test_what_only_looks_like_a_leak_is_kept():
    columns = {
        "strong": [CLASSES[row][:2] for row in IDS],
        "sparse": [CLASSES[row][:2] if row % 3 == 0 else None for row in IDS],
        "checker": if_labeled(lambda row: ["ann", "bo"][row // 10 % 2]),
    }
    ingested = read(columns, visits={"claim_id": LABELED, "minutes": [5] * len(LABELED)})
    assert not warned(ingested, "label_leak")
    assert features_of(ingested) >= {f"claims.{name}" for name in columns}
    assert ingested.links[0].used


def test_a_column_that_the_user_asks_for_is_kept():
    ingested = read({"outcome": COLUMNS["a code"]}, {"feature_columns": ["outcome"]})
    assert features_of(ingested) == {"claims.outcome"}


def test_a_label_that_is_a_key_is_no_link_to_learn_from():
    columns = {"queue_id": if_labeled(QUEUE_OF.get)}
    ingested = read(columns, {"label_column": "queue_id"}, queues=QUEUES)
    assert ingested.dataset.labels.classes == ("1", "2")
    assert ingested.dataset.related.links == ()


def test_a_copy_of_tags():
    tags = if_labeled(lambda row: f"all;{CLASSES[row]};t{row % 7};u{row % 11}")
    ingested = read({"label": tags, "outcome": tags}, {"label_separator": ";"})
    assert "'claims.outcome'" in warned(ingested, "label_leak")


def test_labels_that_a_job_wrote_back_are_left_out():
    written = {"id": IDS, "label": list(CLASSES.values()), "confidence": [0.9] * len(IDS)}
    ingested = read(claims_labels=written | {"source": ["predicted"] * len(IDS)})
    assert [table.name for table in ingested.tables] == ["claims"]
    assert "'claims_labels'" in warned(ingested, "label_leak")


@pytest.mark.parametrize("default", [0, "pending"])
def test_a_default_value_is_as_good_as_empty(default):
    ingested = read({"outcome": [QUEUE_OF.get(row, default) for row in IDS]})
    assert "'claims.outcome'" in warned(ingested, "label_leak")


def test_a_link_with_one_label_for_each_class():
    queue = if_labeled(lambda row: row, IDS[:8])
    ingested = read({"queue_id": queue, "label": queue}, queues={"id": IDS[:8]})
    assert "'claims.queue_id'" in warned(ingested, "label_leak")


def test_the_mark_of_a_rare_class_is_kept_where_unlabelled_rows_have_it_too():
    others = [row for row in IDS if row not in LABELED][:6]
    ingested = read(chargebacks={"claim_id": FRAUDS + others})
    assert not warned(ingested, "label_leak")
    assert ingested.links[0].used
