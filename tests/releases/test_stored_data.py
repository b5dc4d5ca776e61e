"""What each release stored opens through the migrations, and answers as it did then."""

from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache

import pytest

from tests.releases import backups
from tests.releases.differences import differences
from tests.releases.exchanges import WAIT, ask, bearer, read_view
from tests.releases.recorder.uploads import CLASS_OF_NODE, CLASSES, IDS, SPLITS
from tests.support.service import Api, Deployment

# These are computed in float32 for each request, and another CPU adds in another order.
TOLERANCES = {"predictions": 1e-5, "nodes": 1e-5}
TOPICS = (
    *("datasets", "jobs", "lists", "results", "analyses"),
    *("downloads", "nodes", "predictions", "repeats", "refusals"),
)


@dataclass
class Upgraded:
    """Today's service on a release's data. Tests share it, so they only ever add to the data."""

    deployment: Deployment
    api: Api
    recording: dict

    def get(self, url, **parameters):
        return self.api.client.get(url, params=parameters, headers=WAIT).raise_for_status().json()

    def post(self, url, body):
        return self.api.client.post(url, json=body, headers=WAIT).raise_for_status().json()

    def job_url(self, name):
        return f"/v1/jobs/{self.recording['jobs'][name]}"

    def without_later_rows(self, rows):
        ids = {*self.recording["datasets"].values(), *self.recording["jobs"].values()}
        return [row for row in rows if row.get("job_id", row.get("id")) in ids]


@pytest.fixture(scope="module")
def upgrade(request, tmp_path_factory):
    """Starts each service once. A parametrised fixture would restart it when tests are shuffled."""
    with ExitStack() as running:

        @cache
        def start(release, database):
            settings = {}
            if database == "postgres":
                server = request.getfixturevalue("postgres")
                settings["database_url"] = running.enter_context(server.database())
            folder = tmp_path_factory.mktemp(f"{release}-{database}")
            deployment = running.enter_context(Deployment(folder, **settings))
            recording = backups.restore(backups.FOLDER / release / f"{database}.tar.xz", deployment)
            api = deployment.serve()
            api.client.headers.update(bearer(recording["keys"]["write"]))
            return Upgraded(deployment, api, recording)

        yield start


@pytest.fixture(
    params=[(release, kind) for release in backups.RELEASES for kind in ("embedded", "postgres")],
    ids="-".join,
)
def upgraded(request, upgrade):
    upgraded = upgrade(*request.param)
    logged_before = len(upgraded.api.log)
    yield upgraded
    print(upgraded.api.log[logged_before:])


def assert_none(found):
    found = list(found)
    assert not found, "\n".join([f"{len(found)} differences:", *found[:30]])


@pytest.mark.parametrize("topic", TOPICS)
def test_routes_answer_as_they_did(upgraded, topic):
    def compare(request, answer):
        today = ask(upgraded.api.client, request)
        if topic == "lists" and today["status"] == 200:
            today["body"]["items"] = upgraded.without_later_rows(today["body"]["items"])
        where = f"{request['method']} {request['url']} {request.get('params', '')} "
        for name, its_id in (upgraded.recording["datasets"] | upgraded.recording["jobs"]).items():
            where = where.replace(its_id, f"<{name}>")
        return differences(answer, today, TOLERANCES.get(topic, 0), where)

    exchanges = upgraded.recording["exchanges"]
    assert exchanges.keys() <= set(TOPICS)
    assert exchanges[topic]
    assert_none(line for exchange in exchanges[topic] for line in compare(**exchange))


def test_views_show_what_they_did(upgraded):
    recorded = upgraded.recording["views"]
    today = {
        view: upgraded.without_later_rows(read_view(upgraded.deployment, view)) for view in recorded
    }
    assert_none(differences(recorded, today))


def test_keys_keep_their_rights(upgraded):
    def statuses(key):
        client, headers = upgraded.api.client, bearer(key)
        url = f"/v1/datasets/{upgraded.recording['datasets']['karate']}"
        canceled = upgraded.job_url("canceled_while_queued")
        answers = (
            client.get(url, headers=headers),
            client.post(f"{canceled}/cancel", headers=headers),
        )
        return [answer.status_code for answer in answers]

    keys = upgraded.recording["keys"] | {"unknown": "no-such-key"}
    assert {name: statuses(key) for name, key in keys.items()} == {
        "write": [200, 200],
        "read": [200, 403],
        "revoked": [401, 401],
        "unknown": [401, 401],
    }


def test_keys_are_listed_as_they_were(upgraded):
    listed = upgraded.deployment.run("keys", "list").stdout.splitlines()
    for recorded, line in zip(upgraded.recording["listed_keys"], listed, strict=True):
        assert set(recorded.split()) <= set(line.split())


def test_work_that_was_queued_is_done(upgraded):
    queued = upgraded.recording["queued"]
    job = upgraded.get(f"/v1/jobs/{queued['job']['id']}")
    assert job["status"] == "succeeded"
    assert_none(differences(queued["job"]["spec"], job["spec"]))
    assert upgraded.get(job["labels_url"])["items"]
    assert upgraded.get(queued["analysis"])["items"]


def test_every_old_dataset_takes_a_new_job(upgraded):
    for name, dataset_id in upgraded.recording["datasets"].items():
        if name != "overflowing":
            body = {"dataset_id": dataset_id, "spec": {"method": "label_propagation"}}
            job = upgraded.post("/v1/jobs", body)
            assert job["status"] == "succeeded", (name, job["error"])


def test_old_datasets_count_their_pseudo_labels(upgraded):
    dataset_id = upgraded.recording["datasets"]["pseudo_labeled"]
    labeled = upgraded.get(f"/v1/datasets/{dataset_id}")["labeled"]
    assert 0 < labeled["pseudo"] < labeled["train"]


def test_old_datasets_describe_their_relations(upgraded):
    listed = upgraded.without_later_rows(upgraded.get("/v1/datasets")["items"])
    assert any(dataset["relations"] for dataset in listed)
    for dataset in listed:
        assert sum(each["edges"] for each in dataset["relations"]) == dataset["edges"]
        assert not any(each["directed"] or each["columns"] for each in dataset["relations"])


def test_an_old_spec_runs_again_to_the_same_labels(upgraded):
    old = upgraded.get(upgraded.job_url("label_propagation"))
    new = upgraded.post("/v1/jobs", {"dataset_id": old["dataset_id"], "spec": old["spec"]})
    before, after = (upgraded.get(job["labels_url"])["items"] for job in (old, new))
    assert [row["label"] for row in after] == [row["label"] for row in before]


def test_an_old_jobs_rows_have_their_real_labels_and_attributes(upgraded):
    job = upgraded.job_url("auto_table")
    query = {"keep_given": True, "attributes": True, "count": True}
    page = upgraded.get(f"{job}/labels", **query)
    assert page["total"] == len(IDS)
    by_node = {row["node_id"]: row for row in page["items"]}
    for node, index, split in zip(IDS, CLASS_OF_NODE, SPLITS, strict=True):
        row = by_node[node]
        assert (row["given_label"], row["given_split"]) == (split and CLASSES[index], split)
        assert not split or (row["label"], row["source"]) == (CLASSES[index], "given")
    node = upgraded.get(f"{job}/nodes", node_id="n9")
    assert by_node["n9"]["attributes"] == node["attributes"]
    assert upgraded.get(f"{job}/labels", unlabeled=True, count=True)["total"] == SPLITS.count(None)


def test_an_old_job_gets_new_analyses(upgraded):
    job = upgraded.job_url("self_training_appnp")
    labels = {row["node_id"]: row["label"] for row in upgraded.get(f"{job}/labels")["items"]}
    layout = upgraded.get(f"{job}/embedding", space="first_stage")["items"]
    assert {row["node_id"]: row["label"] for row in layout} == labels
    suspects = upgraded.get(f"{job}/suspects")["items"]
    assert suspects
    assert {row["node_id"] for row in suspects} <= labels.keys()


def test_an_old_dataset_is_relabeled_trained_on_and_used_to_predict(upgraded):
    parent = upgraded.get(f"/v1/datasets/{upgraded.recording['datasets']['table']}")
    change = {"labels": [{"id": "n9", "label": "red"}]}
    derived = upgraded.post(f"/v1/datasets/{parent['id']}/labels", change)
    assert derived["parent_id"] == parent["id"]
    assert derived["labeled"]["train"] == parent["labeled"]["train"] + 1

    job = upgraded.post("/v1/jobs", {"dataset_id": derived["id"], "spec": {"effort": "fast"}})
    node = upgraded.get(f"/v1/jobs/{job['id']}/nodes", node_id="n9")
    assert (node["label"], node["source"]) == ("red", "given")
    twin = {"nodes": [{"id": "twin", "attributes": node["attributes"]}], "edges": [["twin", "n9"]]}
    assert upgraded.post(f"/v1/jobs/{job['id']}/predict", twin)["items"][0]["label"] == "red"


def test_a_project_on_an_old_dataset_takes_rows_and_edges(upgraded):
    dataset_id = upgraded.recording["datasets"]["table"]
    body = {"name": "old", "dataset_id": dataset_id, "spec": {"method": "label_propagation"}}
    nodes, url = upgraded.post("/v1/projects", body)["nodes"], "/v1/projects/old"
    first = upgraded.post(f"{url}/rounds", {})
    node = upgraded.get(f"/v1/jobs/{first['id']}/nodes", node_id="n9")
    twin = {"nodes": [{"id": "twin", "attributes": node["attributes"]}], "edges": [["twin", "n9"]]}
    assert upgraded.post(f"{url}/nodes", twin)["added"] == 1
    queue = upgraded.post(f"{url}/queue", {"count": 1000})["items"]
    assert {item["node_id"]: item["label"] for item in queue}["twin"] == node["label"]

    second = upgraded.post(f"{url}/rounds", {})
    grown = upgraded.get(f"/v1/jobs/{second['id']}/nodes", node_id="twin")
    assert upgraded.get(f"/v1/datasets/{second['dataset_id']}")["nodes"] == nodes + 1
    assert grown["attributes"] == node["attributes"]
