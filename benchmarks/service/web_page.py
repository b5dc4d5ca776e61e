"""How soon the screens of a large job and its project show, and the next row after a key."""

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
from tests.support.browser import PATIENCE_MILLISECONDS, chromium
from tests.support.labelling import answer
from tests.support.reviewing import expect_all_saved, give, shown_row

SPEC = {"method": "auto", "effort": "fast"}
REPEATS = 3
KEYS = 100
PROJECT = "benchmark"
CONFLICTS = 50
# A row to label, or the sentence that says that there is none.
DESK = "main .desk :is(article, .empty)"
SCREENS = {
    "a job, with all its charts": ("jobs/{job}/overview", "main canvas"),
    "a job's labels": ("jobs/{job}/labels", "main tbody tr"),
    "the projects": ("projects", f"main a[href$='{PROJECT}']"),
    "a project's home": ("projects/{project}", "main h2"),
    "a project's labels": ("projects/{project}/labels", "main tbody tr"),
    "review": ("projects/{project}/review", DESK),
    "conflicts": ("projects/{project}/conflicts", DESK),
    "suspects": ("projects/{project}/suspects", DESK),
    "an audit": ("projects/{project}/audit", DESK),
}
SIGN_IN = "localStorage.setItem('graphlabel.reviewer', 'ann')"
# The page's own clock, from a key's press until the frame with the next row has been painted.
TIME_KEYS = """() => {
    window.delays = [];
    const shown = () => document.querySelector("article h2")?.textContent;
    addEventListener("keydown", ({timeStamp}) => {
        const before = shown();
        const look = () => {
            if (!shown() || shown() === before) return requestAnimationFrame(look);
            setTimeout(() => delays.push(performance.now() - timeStamp));
        };
        requestAnimationFrame(look);
    }, {capture: true});
}"""


def succeeded_job(api, nodes, folder):
    """The id of the folder's newest. One is made if there is none."""
    while not (jobs := answer(api.client.get("/v1/jobs?status=succeeded"))["items"]):
        label_over_http(api, planted_graph(nodes).write(folder), SPEC, folder / "downloaded.csv")
    return jobs[0]["id"]


def make_project(api, job_id):
    """A fresh one, with the job as its first round, some conflicts and an open audit."""
    path, post = f"/v1/projects/{PROJECT}", api.client.post
    api.client.delete(path)
    post("/v1/projects", json={"name": PROJECT, "job_id": job_id}).raise_for_status()
    classes = answer(api.client.get(path))["classes"]
    rows = answer(post(f"{path}/queue", json={"reviewer": "bo", "count": CONFLICTS}))["items"]
    for reviewer, label in zip(("bo", "cy"), classes, strict=False):
        labels = [{"id": row["node_id"], "label": label} for row in rows]
        post(f"{path}/labels", json={"reviewer": reviewer, "labels": labels}).raise_for_status()
    post(f"/v1/jobs/{job_id}/audits", json={"target_precision": 0.95}).raise_for_status()


def seconds_to_open(browser, url, content):
    """With an empty cache."""
    with browser.new_context() as context:
        context.add_init_script(SIGN_IN)
        context.set_default_timeout(PATIENCE_MILLISECONDS)
        page = context.new_page()
        start = time.perf_counter()
        page.goto(url)
        page.locator(content).first.wait_for()
        expect(page.locator(".loading, .chart:not(:has(canvas))")).to_have_count(0)
        return time.perf_counter() - start


def openings(browser, api, job_id):
    for name, (path, content) in SCREENS.items():
        url = f"{api.url}/#/{path.format(job=job_id, project=PROJECT)}"
        first, *later = (seconds_to_open(browser, url, content) for _ in range(1 + REPEATS))
        yield [name, f"{first:.2f}", f"{statistics.median(later):.2f}"]


def milliseconds_to_next_row(browser, api, keys):
    """Each key comes as soon as the page takes one, which is faster than anyone reads."""
    with browser.new_context() as context:
        context.add_init_script(SIGN_IN)
        context.set_default_timeout(PATIENCE_MILLISECONDS)
        page = context.new_page()
        page.goto(f"{api.url}/#/projects/{PROJECT}/review")
        page.evaluate(TIME_KEYS)
        for _ in range(keys):
            give(page, "\n")
        shown_row(page)
        expect_all_saved(page)
        delays = page.evaluate("delays")
    assert len(delays) == keys
    return [statistics.median(delays), statistics.quantiles(delays, n=20)[-1], max(delays)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the job for the next run")
    parser.add_argument("--keys", type=int, default=KEYS, help="how many rows to label")
    options = parser.parse_args()
    with working_folder(options.keep) as folder, running_service(folder) as (_, api):
        job_id = succeeded_job(api, options.nodes, folder)
        make_project(api, job_id)
        # So that first visits find nothing in the service's memory.
        api.stop()
        api.start()
        with chromium() as browser:
            rows = list(openings(browser, api, job_id))
            delays = milliseconds_to_next_row(browser, api, options.keys)
    print(table(["screen", "first visit, s", f"median of {REPEATS} more, s"], rows))
    figures = [f"{options.keys} keys", *(f"{delay:.0f}" for delay in delays)]
    print(table(["to the next row", "median, ms", "95th percentile", "slowest"], [figures]))


if __name__ == "__main__":
    main()
