"""Filling an empty service through its routes and commands."""

from tests.releases.exchanges import WAIT
from tests.releases.recorder import specs
from tests.releases.recorder.uploads import CLASSES, IDS
from tests.support.processes import wait_until

DERIVED_FROM = {"corrected": "table", "pseudo_labeled": "sparse_words", "orphaned": "karate"}


def create_keys(deployment):
    roles = {"write": "write", "read": "read", "revoked": "write"}
    keys = {
        name: deployment.run("keys", "create", name, "--role", role).stdout.strip()
        for name, role in roles.items()
    }
    deployment.run("keys", "revoke", "revoked")
    return keys


class Filler:
    """Knows the ids of what it has created, by name."""

    def __init__(self, client):
        self.client = client
        self.datasets, self.jobs = {}, {}

    def fill(self, uploads):
        """Returns the requests that were sent with an idempotency key."""
        for name, upload in uploads.items():
            self.datasets[name] = self._post("/v1/datasets", **upload.request)["id"]
        self._correct_labels()
        self._outlive_a_parent(uploads["karate"])
        for name, job in specs.SUCCEEDING.items():
            if job[0] == "pseudo_labeled":
                self._adopt_pseudo_labels(self.jobs["auto_best_sparse"])
            self._run(name, job, "succeeded")
        self._run("failed", specs.FAILING, "failed")
        self._cancel_jobs()
        return self._send_repeatable_requests(uploads["json_body"])

    def submit(self, job, headers=None):
        dataset, spec = job
        body = {"dataset_id": self.datasets[dataset], "spec": spec}
        return self._post("/v1/jobs", json=body, headers=headers)

    def _post(self, url, **request):
        response = self.client.post(url, **request)
        assert response.is_success, response.text
        return response.json()

    def _run(self, name, job, expected_status):
        answer = self.submit(job, WAIT)
        assert answer["status"] == expected_status, answer
        self.jobs[name] = answer["id"]

    def _derive(self, name, parent_id, **request):
        self.datasets[name] = self._post(f"/v1/datasets/{parent_id}/labels", **request)["id"]

    def _correct_labels(self):
        changes = [
            {"id": IDS[0], "label": CLASSES[1]},
            {"id": IDS[1], "label": None},
            {"id": IDS[29], "label": "only in test", "split": "test"},
        ]
        self._derive("corrected", self.datasets["table"], json={"labels": changes})

    def _outlive_a_parent(self, upload):
        parent_id = self._post("/v1/datasets", **upload.request)["id"]
        self._derive("orphaned", parent_id, json={"labels": [{"id": "5", "label": "third"}]})
        self.client.delete(f"/v1/datasets/{parent_id}").raise_for_status()

    def _adopt_pseudo_labels(self, job_id):
        rows = self.client.get(f"/v1/jobs/{job_id}/labels", params={"format": "csv"})
        files = {"labels": ("model-made.csv", rows.content)}
        self._derive("pseudo_labeled", self.datasets["sparse_words"], files=files)

    def _cancel_jobs(self):
        running = self.jobs["canceled_while_running"] = self.submit(specs.ENDLESS)["id"]
        queued = self.jobs["canceled_while_queued"] = self.submit(specs.QUEUED)["id"]
        wait_until(lambda: self.client.get(f"/v1/jobs/{running}").json()["attempt"], "a start")
        for job_id in (queued, running):
            self._post(f"/v1/jobs/{job_id}/cancel")

    def _send_repeatable_requests(self, upload):
        karate, spec = self.datasets["karate"], {"method": "label_propagation"}
        edges = "edges.csv", "source,target\na,b\nb,c\nc,d\n"
        labels = "labels.csv", "id,label\na,cat\nd,dog\n"
        requests = {
            "form": ("/v1/datasets", {"files": {"edges": edges, "labels": labels}}),
            "labels": (f"/v1/datasets/{karate}/labels", {"json": {"labels": [{"id": "5"}]}}),
            "job": ("/v1/jobs", {"json": {"dataset_id": karate, "spec": spec}}),
            "label": ("/v1/label", {"json": upload.request["json"] | {"spec": spec}}),
        }
        sent = []
        for name, (url, content) in requests.items():
            headers = WAIT | {"Idempotency-Key": name}
            answer = self._post(url, headers=headers, **content)
            if "dataset_id" in answer:
                self.jobs[f"repeated_{name}"] = answer["id"]
            self.datasets[f"repeated_{name}"] = answer.get("dataset_id", answer["id"])
            sent.append({"method": "POST", "url": url, "headers": headers, **content})
        return sent
