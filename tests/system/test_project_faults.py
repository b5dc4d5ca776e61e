"""Eight reviewers label at once, while rounds run and the API and a worker are killed."""

import contextlib
import time
import uuid
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from graphlabel.migrations import upgrade
from graphlabel.settings import Settings
from graphlabel.store import Store
from tests.support.api import answer
from tests.support.cluster import training_child
from tests.support.processes import wait_until
from tests.support.projects import ProjectApi, line
from tests.support.service import Deployment

REVIEWERS, LABELS_EACH, PER_QUEUE, PER_REQUEST = 8, 200, 20, 5
# Each reviewer also labels these unasked, and reviewers disagree about the second half of them.
SHARED = [f"n{at}" for at in range(2, 22)]
SETTINGS = {"lease_seconds": 3, "sweep_seconds": 1}


class Reviewer:
    def __init__(self, number, project):
        self.number, self.name, self.project = number, f"reviewer {number}", project
        self.acknowledged, self.handed = [], []
        self.repeats = 0

    def work(self):
        while len(self.handed) < LABELS_EACH - len(SHARED):
            items = self.post("queue", count=PER_QUEUE)["items"]
            nodes = [item["node_id"] for item in items]
            assert len(nodes) == PER_QUEUE
            self.handed += nodes
            self.send([(node, "cat" if int(node[1:]) < 1000 else "dog") for node in nodes])
        opinion = ("cat", "dog")[self.number % 2]
        self.send([(node, "cat" if at < 10 else opinion) for at, node in enumerate(SHARED)])

    def send(self, labels):
        for first in range(0, len(labels), PER_REQUEST):
            some = labels[first : first + PER_REQUEST]
            self.post("labels", labels=[{"id": node, "label": label} for node, label in some])
            self.acknowledged += [(node, label, self.name) for node, label in some]

    def post(self, route, **body):
        """Repeats the request under one key, as the client does, until the service is back."""
        key = {"Idempotency-Key": str(uuid.uuid4())}

        def attempt():
            with contextlib.suppress(httpx.TransportError):
                response = self.project.post(f"/{route}", key, reviewer=self.name, **body)
                if response.status_code != 503:
                    return answer(response)
            self.repeats += 1
            time.sleep(0.25)
            return None

        return wait_until(attempt, "the service to answer", timeout=240)


@pytest.fixture(params=["sqlite", "postgres and celery"])
def running(request, tmp_path):
    """The API, and the process that supervises training."""
    is_embedded, urls = request.param == "sqlite", {}
    if not is_embedded:
        urls["database_url"] = request.getfixturevalue("postgres_url")
        with contextlib.closing(Store(Settings(data_dir=tmp_path / "data", **urls))) as store:
            upgrade(store.database)
        urls["broker_url"] = request.getfixturevalue("redis_server").url
    with Deployment(tmp_path, **urls, **SETTINGS) as deployment:
        worker = None if is_embedded else deployment.worker()
        api = deployment.serve()
        yield deployment, api, worker or api
        print(deployment.logs()[-20_000:])


def test_no_label_is_lost_or_doubled_and_no_node_is_leased_twice(running):
    deployment, api, worker = running
    project = ProjectApi(api.client, line(2000), retrain_after=100)
    project.train()
    reviewers = [Reviewer(number, project) for number in range(REVIEWERS)]

    def wait_for_labels(count):
        def acknowledged():
            for each in working:
                if each.done():
                    each.result()
            return sum(len(each.acknowledged) for each in reviewers)

        wait_until(lambda: acknowledged() >= count, f"{count} labels", timeout=240)

    # The next round cannot end, so it is certain to be running when its worker dies.
    training_child(worker).suspend()
    with ThreadPoolExecutor(REVIEWERS) as threads:
        working = [threads.submit(each.work) for each in reviewers]
        wait_for_labels(200)
        running_jobs = "SELECT job_id FROM report_jobs WHERE status = 'running'"
        [(interrupted,)] = wait_until(
            lambda: deployment.query(running_jobs), "a running round", 240
        )
        for process in {api, worker}:
            process.kill()
        for process in {api, worker}:
            process.start()
        wait_for_labels(REVIEWERS * LABELS_EACH)

    assert any(each.repeats for each in reviewers)
    history = project.items("/history", limit=1000)
    stored = Counter((row["node_id"], row["label"], row["reviewer"]) for row in history)
    assert stored == Counter(label for each in reviewers for label in each.acknowledged)
    assert stored.total() == REVIEWERS * LABELS_EACH

    # No lease expired, and each ended with a label. So a node handed out twice is a fault.
    handed = [node for each in reviewers for node in each.handed]
    assert len(handed) == len(set(handed))

    latest = defaultdict(dict)
    for row in history:
        latest[row["node_id"]][row["reviewer"]] = row["label"]
    disputed = {node for node, labels in latest.items() if len(set(labels.values())) > 1}
    assert {row["node_id"] for row in project.items("/conflicts")} == disputed == set(SHARED[10:])

    def settled():
        state = answer(api.client.get(project.url, headers={"Prefer": "wait=30"}))
        return state["pending_job_id"] is None and state["new_labels"] < 100 and state

    state = wait_until(settled, "the last round", timeout=240)
    rounds = project.items("/rounds")
    assert {row["status"] for row in rounds} == {"succeeded"}
    assert state["current_job_id"] == rounds[-1]["job_id"]
    assert rounds[-1]["labeled"]["train"] > state["labeled"]["train"] - 100
    assert answer(api.client.get(f"/v1/jobs/{interrupted}"))["attempt"] == 2
