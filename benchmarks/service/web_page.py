"""How soon each screen of a large job shows, in Chromium with an empty cache."""

import argparse
import statistics
import time
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.data.planted_graph import planted_graph
from benchmarks.reporting import table
from benchmarks.service.harness import (
    running_service,
    working_folder,
)
from benchmarks.service.million_nodes import label_over_http
from tests.support.browser import chromium
from tests.support.labelling import answer

SPEC = {"method": "auto", "effort": "fast"}
REPEATS = 3
SCREENS = {
    "the job, with all its charts": ("overview", "main canvas"),
    "its labels": ("labels", "main tbody tr"),
    "one node, for review": ("review?node=7", "main .choice kbd"),
}


def succeeded_job(api, nodes, folder):
    """The id of the folder's newest. One is made if there is none."""
    while not (jobs := answer(api.client.get("/v1/jobs?status=succeeded"))["items"]):
        label_over_http(api, planted_graph(nodes).write(folder), SPEC, folder / "downloaded.csv")
    return jobs[0]["id"]


def seconds_to_open(browser, url, content):
    with browser.new_context() as context:
        page = context.new_page()
        start = time.perf_counter()
        page.goto(url)
        page.locator(content).first.wait_for()
        expect(page.locator(".loading, .chart:not(:has(canvas))")).to_have_count(0)
        return time.perf_counter() - start


def measure(api, job_id):
    with chromium() as browser:
        for name, (tab, content) in SCREENS.items():
            url = f"{api.url}/#/jobs/{job_id}/{tab}"
            first, *later = (seconds_to_open(browser, url, content) for _ in range(1 + REPEATS))
            yield [name, f"{first:.2f}", f"{statistics.median(later):.2f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the job for the next run")
    options = parser.parse_args()
    with working_folder(options.keep) as folder, running_service(folder) as (_, api):
        rows = list(measure(api, succeeded_job(api, options.nodes, folder)))
    print(table(["screen", "first visit, s", f"median of {REPEATS} more, s"], rows))


if __name__ == "__main__":
    main()
