import pickle
import uuid

import numpy as np
import pytest

from graphlabel import ApiError, Client, InvalidInputError, JobFailedError
from graphlabel.store import Role
from tests.support.api import PROPAGATE
from tests.support.chains import EDGES, GIVEN


def test_a_refusal_carries_the_services_code_and_detail(client):
    with pytest.raises(ApiError, match="weight is") as raised:
        client.upload(edges=[("a", "b", "heavy")])

    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.status, error.code, error.detail) == (422, "invalid_weight", str(raised.value))
    assert error.request_id


def test_a_refused_job_leaves_no_dataset(client):
    name = uuid.uuid4().hex
    with pytest.raises(ApiError, match="alhpa"):
        client.label(edges=EDGES, labels=GIVEN, name=name, alhpa=0.1)
    assert name not in [dataset.name for dataset in client.datasets()]


def test_a_stored_dataset_takes_no_more_data(client, result):
    with pytest.raises(InvalidInputError, match="add_labels"):
        client.label(result.dataset, labels=GIVEN)


@pytest.mark.parametrize("job_id", ["", "..", "a/b?c", "../datasets"])
def test_an_id_stays_an_id(client, job_id):
    with pytest.raises(ApiError) as raised:
        client.job(job_id)
    assert raised.value.status == 404


def test_submit_wait_list_and_delete(client):
    dataset = client.upload(edges=EDGES, labels=GIVEN)
    first = client.wait(client.submit(dataset, PROPAGATE, seed=3)).job
    second = client.wait(client.submit(dataset.id, first.spec).id).job

    assert second.spec["seed"] == 3
    assert list(client.jobs(dataset=dataset, status="succeeded")) == [second, first]
    assert list(client.jobs(dataset=dataset, method="co_gcn")) == []

    client.delete_job(second)
    assert list(client.jobs(dataset=dataset)) == [first]
    client.delete_dataset(dataset, cascade=True)
    assert list(client.jobs(dataset=dataset)) == []


def test_waiting_ends_at_a_timeout_or_a_cancellation(idle):
    with Client(idle.url) as client:
        job = client.submit(client.upload(edges=EDGES, labels=GIVEN))
        with pytest.raises(TimeoutError, match=job.id):
            client.wait(job, timeout=0)
        assert client.cancel(job).status == "canceled"
        with pytest.raises(JobFailedError) as raised:
            client.wait(job.id)

    assert (raised.value.code, raised.value.job.id) == ("job_canceled", job.id)


def test_a_key_comes_from_the_caller_or_the_environment(idle, monkeypatch):
    key = idle.store.keys.create("tests", Role.READ)
    with Client(idle.url) as client, pytest.raises(ApiError, match="API key"):
        list(client.jobs())
    with Client(idle.url, f"{key}\n") as client:
        assert list(client.jobs()) == []
    monkeypatch.setenv("GRAPHLABEL_API_KEY", key)
    with Client(idle.url) as client, pytest.raises(ApiError, match="may write"):
        client.upload(edges=EDGES)


def test_a_refusal_is_heard_while_the_upload_is_still_being_sent(idle):
    with Client(idle.url, retry_seconds=0) as client, pytest.raises(ApiError) as raised:
        client.upload(features=np.ones((10_000, 500)))
    assert raised.value.code == "body_too_large"


def test_progress_goes_to_standard_error_or_to_a_function(client, result, capsys):
    data = {"edges": EDGES, "labels": GIVEN, "spec": PROPAGATE}
    heard = []
    capsys.readouterr()

    client.label(**data, progress=False)
    client.label(**data, progress=lambda stage, fraction: heard.append((stage, fraction)))
    assert capsys.readouterr() == ("", "")
    assert heard[0] == ("uploading", 0)

    client.label(**data)
    out, err = capsys.readouterr()
    assert (out, err.splitlines()[0]) == ("", "  0% uploading")


@pytest.mark.parametrize("url", ["ftp://localhost", "http://", "localhost:port", "http://[::1"])
def test_a_bad_address_is_named(url):
    with pytest.raises(InvalidInputError, match="http://HOST:PORT"):
        Client(url)


def test_the_address_comes_from_the_environment_and_shows_no_password(service, result, monkeypatch):
    monkeypatch.setenv("GRAPHLABEL_SERVER", f"me:hunter2@127.0.0.1:{service.port}/")
    with Client() as client:
        assert client.job(result.job.id) == result.job
        assert repr(client) == f"Client('{service.url}')"


def test_a_specs_classes_are_spelled_as_labels_are(idle):
    with Client(idle.url) as client:
        dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: True, 2: False})
        job = client.submit(dataset, class_costs={True: np.int64(5)})
    assert job.spec["class_costs"] == {"true": 5}
