import json

import pytest

from graphlabel import Client
from tests.support.api import PROPAGATE
from tests.support.chains import EDGES, GIVEN
from tests.support.idle import serving_without_worker


@pytest.fixture(scope="module")
def job(service):
    with Client(service.url) as client:
        return client.label(edges=EDGES, labels=GIVEN, name="[b]\x1b[2J\n", spec=PROPAGATE).job


def test_list(graphlabel, service, job):
    arguments = ("jobs", "list", "--dataset", job.dataset_id, "--server", service.url)

    (line,) = graphlabel(*arguments).stdout.splitlines()

    assert line.split()[:3] == [job.id, "succeeded", "100%"]
    assert line.endswith(r"[b]\x1b[2J\n")
    assert json.loads(graphlabel(*arguments, "--json").stdout)["spec"] == job.spec
    assert graphlabel(*arguments, "--status", "failed").stdout == ""
    assert graphlabel(*arguments, "--status", "done").exit_code == 2


def test_watch_and_download(graphlabel, service, job, tmp_path):
    output = tmp_path / "out.jsonl"

    watched = graphlabel("jobs", "watch", job.id, server=service.url)
    graphlabel("jobs", "download", job.id, "--rows", "expanded", "-o", output, server=service.url)

    assert f"Labelled 6 nodes with label_propagation, as the job {job.id}." in watched.stdout
    assert output.read_text() == service.client.get(f"/v1/jobs/{job.id}/expanded?format=jsonl").text


def test_download_chooses_rows(graphlabel, service, job, tmp_path):
    flags = ("--unlabeled", "--keep-given", "--sort", "-confidence", "--max-confidence", 1)
    graphlabel("jobs", "download", job.id, *flags, "-o", tmp_path / "out.csv", server=service.url)

    query = "format=csv&unlabeled=true&sort=-confidence"
    wanted = service.client.get(f"/v1/jobs/{job.id}/labels?{query}").text
    assert (tmp_path / "out.csv").read_text() == wanted
    assert len(wanted.splitlines()) == 1 + 6 - len(GIVEN)


def test_cancel(graphlabel, tmp_path):
    with serving_without_worker(tmp_path) as api, Client(str(api.client.base_url)) as client:
        job, server = client.submit(client.upload(edges=EDGES, labels=GIVEN)), api.client.base_url

        assert graphlabel("jobs", "cancel", job.id, server=server).exit_code == 0

        assert client.job(job).status == "canceled"
        assert graphlabel("jobs", "watch", job.id, server=server).exit_code == 1
        assert graphlabel("jobs", "cancel", "absent", server=server).exit_code == 2


def test_explain(graphlabel, service, job):
    node, label = next(iter(GIVEN.items()))
    neighbor = next(target for source, target in EDGES if source == node)

    text = graphlabel("jobs", "explain", job.id, neighbor, server=service.url).stdout
    as_json = graphlabel("jobs", "explain", job.id, neighbor, "--json", server=service.url).stdout

    assert text.startswith(f"{neighbor} is {label}, with confidence")
    assert text.splitlines()[1:3] == ["Examples", f"         1  {node}"]
    assert json.loads(as_json)["neighbors"][0]["node_id"] == node
    assert graphlabel("jobs", "explain", job.id, "nobody", server=service.url).exit_code == 2
