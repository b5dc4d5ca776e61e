import csv

import openpyxl
import pytest

from graphlabel import ApiError, InvalidInputError
from tests.support.api import PROPAGATE


@pytest.fixture(scope="module")
def corrected(client):
    """A person has called c a dog, which its neighbours would not."""
    nodes = [{"id": node, "town": town} for node, town in zip("abcxy", "=AABB", strict=True)]
    return client.label(
        nodes=nodes,
        edges=[("a", "b"), ("b", "c"), ("x", "y")],
        labels={"a": "cat", "x": "dog", "c": "dog"},
        splits={"c": "val"},
        spec=PROPAGATE,
    )


def test_a_correction_is_written_back(corrected):
    (guess,), (kept,) = (corrected.labels(node_id="c", keep_given=keep) for keep in (False, True))
    assert (guess.label, guess.given_label, guess.given_split) == ("cat", "dog", "val")
    assert (kept.label, kept.source, kept.confidence) == ("dog", "given", 1)


def test_filters_counts_and_attributes(corrected):
    rows = corrected.labels(unlabeled=True, attributes=True, sort="-probabilities.dog")
    assert [(row.node_id, row.attributes) for row in rows] == [
        ("y", {"town": "B"}),
        ("b", {"town": "A"}),
    ]
    assert corrected.count(label=["dog"], keep_given=True) == 3
    assert corrected.count(node_id=[]) == 0


def test_an_unknown_keyword_is_refused(corrected, tmp_path):
    with pytest.raises(InvalidInputError, match="`min_confidence`"):
        corrected.labels(min_conf=0.99)
    with pytest.raises(ApiError, match="min_confidence"):
        corrected.save(tmp_path / "rows.csv", "suspects", min_confidence=0.5)


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet", "xlsx"])
def test_a_download_uploads_again_with_its_splits(client, corrected, tmp_path, ending):
    def uploaded(**options):
        corrected.save(path, probabilities=True, attributes=True, **options)
        counts = client.upload(edges=[("a", "b"), ("b", "c"), ("x", "y")], labels=path).labeled
        return counts.train, counts.val

    path = tmp_path / f"labels.{ending}"
    assert uploaded() == (5, 0)
    assert uploaded(keep_given=True) == (4, 1)


def test_a_large_workbook_has_the_rows_of_the_csv(client, tmp_path):
    edges = [(node, node % 2) for node in range(2, 2000)]
    result = client.label(edges=edges, labels={0: "even", 1: "odd"}, spec=PROPAGATE)
    for name in ("rows.xlsx", "rows.csv"):
        result.save(tmp_path / name)
    cells = [row[:2] for row in openpyxl.load_workbook(tmp_path / "rows.xlsx").active.values]
    assert cells == [tuple(row[:2]) for row in csv.reader((tmp_path / "rows.csv").open())]
