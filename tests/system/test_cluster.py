"""Two APIs and two workers, as if on four machines: they share Postgres, Redis and a bucket."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import s3fs

from tests.support.cluster import cluster, worker_of
from tests.support.labelling import (
    ENDLESS,
    QUICK,
    download,
    final_test_accuracy,
    label_karate,
    post_cora_with_curl,
    post_karate,
    start_job,
    submit,
    wait_for_job,
)
from tests.support.processes import wait_until


@pytest.fixture(scope="module")
def service(tmp_path_factory, s3_server):
    with cluster(
        tmp_path_factory.mktemp("cluster"),
        environment=s3_server.environment,
        storage_url=f"{s3_server.create_bucket()}/graphlabel",
        # Workers then never poll, so only Celery's wake-up can start a job on an idle one.
        sweep_seconds=3600,
    ) as service:
        for name in ("first-worker", "second-worker"):
            service.worker(data_dir=service.folder / name)
        yield service


@pytest.fixture(scope="module")
def apis(service):
    return [service.serve(data_dir=service.folder / name) for name in ("first-api", "second-api")]


def test_cora_posted_with_curl_reaches_84_percent(apis, shared):
    job = wait_for_job(apis[0], post_cora_with_curl(apis[0], shared))

    assert job["status"] == "succeeded", job
    assert final_test_accuracy(apis[1], job["id"]) >= 0.84
    assert len(download(apis[1], job["id"]).splitlines()) == 1 + 2708


def test_a_long_job_does_not_hold_up_the_other_worker(service, apis):
    long_job = start_job(apis[0], post_karate(apis[0]), ENDLESS)
    short_job = label_karate(apis[1])["id"]
    apis[1].client.post(f"/v1/jobs/{long_job}/cancel").raise_for_status()

    assert worker_of(service, long_job) is not worker_of(service, short_job)


def test_one_idempotency_key_sent_to_both_apis_at_once_makes_one_job(apis):
    karate = post_karate(apis[0])

    def send(api):
        return submit(api, karate, QUICK, headers={"Idempotency-Key": "once"})

    with ThreadPoolExecutor(8) as threads:
        [job] = set(threads.map(send, apis * 4))

    listed = apis[1].client.get("/v1/jobs", params={"dataset_id": karate}).json()["items"]
    assert [each["id"] for each in listed] == [job]
    assert wait_for_job(apis[0], job)["attempt"] == 1


def test_files_live_in_the_bucket_alone_and_deleting_frees_them(service, apis, s3_server):
    bucket = s3fs.S3FileSystem(use_listings_cache=False, **s3_server.client_options)
    before = set(bucket.find(service.settings["storage_url"]))

    def new_files():
        return set(bucket.find(service.settings["storage_url"])) - before

    job = label_karate(apis[0])
    assert any(job["id"] in path for path in new_files())
    assert not list(service.folder.rglob("manifest.json"))

    apis[1].client.delete(f"/v1/jobs/{job['id']}").raise_for_status()
    apis[1].client.delete(f"/v1/datasets/{job['dataset_id']}").raise_for_status()
    wait_until(lambda: not new_files(), "the files to go")
