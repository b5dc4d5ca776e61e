"""Sends rows that a job has seen to `predict` as raw text and columns, and times a single one."""

import argparse
import csv
import statistics
import time
from pathlib import Path

from benchmarks.data.public_data import DEFAULT_FOLDER
from benchmarks.reporting import table
from benchmarks.service.harness import running_service, wait_for_success, working_folder
from graphlabel.core.text.choice import DEFAULT_ENCODER
from tests.support.labelling import answer

GIVEN, SENT_AGAIN, TIMED = 400, 500, 30


def read(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def measure(api, folder):
    rows, given = read(folder / "rows.csv"), read(folder / "truth.csv")[:GIVEN]
    labels = "id,label\n" + "".join(f"{row['id']},{row['label']}\n" for row in given)
    files = {"nodes": (folder / "rows.csv").read_bytes(), "labels": labels}
    first = wait_for_success(api, answer(api.client.post("/v1/label", files=files))["id"])
    again = {"dataset_id": first["dataset_id"], "spec": {"effort": "fast"}}
    second = wait_for_success(api, answer(api.client.post("/v1/jobs", json=again))["id"])
    download = api.client.get(first["labels_url"], params={"format": "csv"}).text.splitlines()
    of_job = {r["node_id"]: r["label"] for r in csv.DictReader(download) if r["source"] != "given"}
    rows = [row for row in rows if row["id"] in of_job][:SENT_AGAIN]

    def predict(some):
        nodes = [{"id": f"new-{row['id']}", "attributes": row} for row in some]
        url = f"/v1/jobs/{first['id']}/predict"
        return answer(api.client.post(url, json={"nodes": nodes}, timeout=300))["items"]

    def milliseconds(row):
        start = time.perf_counter()
        predict([row])
        return 1000 * (time.perf_counter() - start)

    pairs = zip(rows, predict(rows), strict=True)
    agreement = statistics.mean(of_job[row["id"]] == item["label"] for row, item in pairs)
    times = [milliseconds(row) for row in rows[:TIMED]]
    encoded = [(job["text_encoder"] or {}).get("encoded_cells", 0) for job in (first, second)]
    timing = f"{statistics.median(times):.0f}, {max(times):.0f}"
    return [folder.name, f"{agreement:.1%}", timing, "{:,}, {:,}".format(*encoded)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER.with_name("field"))
    parser.add_argument("cases", nargs="*", default=["banking77", "stackoverflow", "churn"])
    options = parser.parse_args()
    settings = {"text_encoder": DEFAULT_ENCODER}
    with working_folder() as folder, running_service(folder, **settings) as (_, api):
        rows = [measure(api, options.data / case) for case in options.cases]
    header = [
        "data",
        "agrees with the job",
        "one row: median, worst ms",
        "cells encoded: first job, second",
    ]
    print(table(header, rows))


if __name__ == "__main__":
    main()
