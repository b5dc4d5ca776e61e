"""A download of tags uploads again unchanged."""

import io

import pytest

from graphlabel import ingest
from tests.support.api import answer, every_item, succeeded_job

# What a spreadsheet would change or a reader misread, and the default separator.
AWKWARD = ["=sum", "007", 'a, "b"', "x|y", "NULL", "é 漢", "-"]
LISTS = [AWKWARD[:3], AWKWARD[3:], ["NULL"], ["=sum"], ["007"], []]


@pytest.fixture(scope="module")
def job(service):
    nodes = [
        {"id": f"n{row}", "features": [int(row % 6 == kind) for kind in range(6)]}
        for row in range(24)
    ]
    for row, node in enumerate(nodes[:18]):
        node |= {"label": LISTS[row % 6], "split": "train" if row < 15 else "test"}
    spec = {"method": "auto", "effort": "fast"}
    body = {"nodes": nodes, "options": {"label_separator": ";"}, "spec": spec}
    return succeeded_job(service.client, body)


@pytest.mark.parametrize("rows", ["labels", "expanded"])
@pytest.mark.parametrize("file_format", ["csv", "jsonl", "parquet", "xlsx"])
def test_a_file_gives_the_same_tags_and_separator_without_options(service, job, rows, file_format):
    url = f"/v1/jobs/{job['id']}/{rows}"
    shown = every_item(service.client, url)
    file = service.client.get(url, params={"format": file_format, "probabilities": True}).content

    dataset = ingest.read_files([ingest.Upload("labels", "rows", io.BytesIO(file))]).dataset

    labels = dataset.labels
    assert {"", "NULL", "=sum"} <= {row["label"] for row in shown}
    found = zip(dataset.node_ids, labels.names(), labels.machine_made.tolist(), strict=True)
    assert set(found) == {(row["node_id"], row["label"], row["source"] != "given") for row in shown}
    assert (labels.separator, labels.vocabulary()) == (";", sorted(AWKWARD))


def test_a_page_of_rows_changes_no_real_label(service, job):
    page = answer(service.client.get(f"/v1/jobs/{job['id']}/labels"))
    url = f"/v1/datasets/{job['dataset_id']}"
    before = answer(service.client.get(url))

    after = answer(service.client.post(f"{url}/labels", json=page), 201)

    assert after["classes"] == before["classes"] == sorted(AWKWARD)
    assert after["labeled"] == {"train": 21, "val": 0, "test": 3, "pseudo": 6}
