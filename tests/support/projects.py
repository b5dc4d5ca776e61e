"""A project over HTTP, in few words."""

import itertools

from tests.support.api import PROPAGATE, answer, every_item, two_chains
from tests.support.labelling import wait_for_job

_NUMBERS = itertools.count()


def line(nodes=30):
    """n0 - n1 - ..., with a cat at one end, a dog at the other, and a test label at n1."""
    rows = [{"id": f"n{at}", "attributes": {"size": at}} for at in range(nodes)]
    rows[0]["label"], rows[-1]["label"] = "cat", "dog"
    rows[1] |= {"label": "cat", "split": "test"}
    return {"nodes": rows, "edges": [[f"n{at}", f"n{at + 1}"] for at in range(nodes - 1)]}


class ProjectApi:
    """Creates a project with a name of its own. Methods named for a verb give the response."""

    def __init__(self, client, dataset=None, **fields):
        self.client, self.name = client, f"task-{next(_NUMBERS)}"
        self.url = f"/v1/projects/{self.name}"
        if "job_id" not in fields:
            stored = answer(client.post("/v1/datasets", json=dataset or two_chains()), 201)
            fields = {"dataset_id": stored["id"], "spec": PROPAGATE} | fields
        self.created = answer(client.post("/v1/projects", json={"name": self.name} | fields), 201)

    def get(self, route="", **params):
        return self.client.get(self.url + route, params=params)

    def post(self, route, headers=None, **body):
        return self.client.post(self.url + route, json=body, headers=headers)

    def state(self):
        return answer(self.get())

    def items(self, route, **params):
        return every_item(self.client, self.url + route, **params)

    def label(self, reviewer, resolves=False, **labels):
        rows = [
            {"id": node, "label": label, "resolves": resolves} for node, label in labels.items()
        ]
        return answer(self.post("/labels", reviewer=reviewer, labels=rows))

    def rows(self, **params):
        return {row["node_id"]: row for row in self.items("/labels", **params)}

    def queue(self, reviewer, count=10, **body):
        leased = answer(self.post("/queue", reviewer=reviewer, count=count, **body))
        return [item["node_id"] for item in leased["items"]]

    def train(self, **body):
        job = wait_for_job(self, answer(self.post("/rounds", **body), 202)["id"])
        assert job["status"] == "succeeded", job["error"]
        return job
