"""Related tables over HTTP: datasets, predictions, explanations and projects."""

import pytest

from tests.support.api import WAIT, answer, problem
from tests.support.idle import serving_without_worker
from tests.support.projects import ProjectApi
from tests.support.record_shop import OPTIONS, TRACKS, shop, table_form, track

FAST = {"effort": "fast"}
# Only the playlist that the new album's tracks are on says what they are.
NEW_ALBUM = {
    "album": [{"id": 60, "title": "Something else", "format": "lp"}],
    "track": [track(701, 60)],
    "entry": [{"playlist_code": "jazz", "track_id": 701}],
}


@pytest.fixture(scope="module")
def shop_job(client):
    sent = table_form(shop(), options=OPTIONS, spec=FAST)
    job = answer(client.post("/v1/label", **sent, headers=WAIT))
    assert job["status"] == "succeeded", job["error"]
    return job


def labels_of(response):
    return {row["node_id"]: row["label"] for row in answer(response)["items"]}


def rock_track(number, album=1):
    entry = {"playlist_code": "rock", "track_id": number}
    return {"track": [track(number, album)], "entry": [entry]}


def test_a_dataset_and_its_relabelled_child_show_their_tables(database_url, tmp_path):
    sent = table_form(shop(), options=OPTIONS)
    with serving_without_worker(tmp_path, database_url=database_url) as api:
        dataset = answer(api.client.post("/v1/datasets", **sent), 201)
        url, labels = f"/v1/datasets/{dataset['id']}/labels", [{"id": "30", "label": "pop"}]
        child = answer(api.client.post(url, json={"labels": labels}), 201)
        dry = answer(api.client.post(url, json={"labels": labels}, params={"dry_run": True}))
        preview = answer(api.client.post("/v1/datasets/preview", **sent))
        assert api.client.delete(f"/v1/datasets/{dataset['id']}").status_code == 204
        stored = api.store.datasets.load(api.store.datasets.get(child["id"]))
    assert (dataset["nodes"], dataset["target_table"]) == (TRACKS, "track")
    rows = {table["name"]: (table["rows"], table["id_column"]) for table in dataset["tables"]}
    assert (rows["album"], rows["entry"][0]) == ((8, "id"), TRACKS + 1)
    links = {link["from"]: link for link in dataset["links"]}
    assert links["track.studio_id"]["to"] is None
    assert links["track.album_id"]["matched"] == pytest.approx(47 / 48, abs=0.001)
    for other in (child, dry, preview, preview["dataset"]):
        assert (other["tables"], other["links"]) == (dataset["tables"], dataset["links"])
    assert stored.related.tables["album"].rows == 8


def test_new_rows_are_labelled_by_the_rows_that_they_share(client, shop_job):
    url = f"/v1/jobs/{shop_job['id']}/predict"
    assert labels_of(client.post(url, json={"tables": rock_track(700)})) == {"700": "rock"}
    both = labels_of(client.post(url, json={"tables": NEW_ALBUM, "rescore": [25]}))
    assert both == {"701": "jazz", "25": "rock"}
    refusal = client.post(url, json={"tables": {"band": [{"id": 1}]}})
    assert "'album'" in problem(refusal, 422, "unknown_table")


def test_a_dataset_without_tables_takes_none(client, job):
    sent = {"tables": {"album": [{"id": 1}]}}
    problem(client.post(f"/v1/jobs/{job['id']}/predict", json=sent), 422, "unknown_table")
    problem(ProjectApi(client).post("/nodes", **sent), 422, "unknown_table")


def test_an_explanation_names_shared_rows(client, shop_job):
    url = f"/v1/jobs/{shop_job['id']}/explanation"
    why = answer(client.get(url, params={"node_id": 25, "limit": 10}))
    texts = [row["text"] for row in why["shared_rows"]]
    assert "shares album 'Live at the Hall 1' with 3 labelled tracks" in texts
    assert "shares playlist 'Loud' with 12 labelled tracks" in texts


def test_a_project_takes_rows_of_any_table(client, shop_job):
    project = ProjectApi(client, job_id=shop_job["id"])
    added = answer(project.post("/nodes", tables={"album": NEW_ALBUM["album"]}))
    assert (added["added"], added["tables"]) == (0, {"album": 1})
    # The model has never seen that album, and a request may name it all the same.
    asked = answer(project.post("/predict", tables=rock_track(702, album=60)))
    assert "unmatched_keys" not in [warning["code"] for warning in asked["warnings"]]

    rows = [track(701, 60), track(703, 1), track(30, 6, genre="jazz")]
    added = answer(client.post(f"{project.url}/nodes", **table_form({"track_march": rows})))
    assert (added["added"], added["replaced"], added["labels"]) == (2, 1, 1)
    entries = [*NEW_ALBUM["entry"], {"playlist_code": "rock", "track_id": 703}]
    answer(project.post("/nodes", tables={"entry": entries}))
    now = project.rows()
    assert (len(now), now["701"]["label"], now["703"]["label"]) == (TRACKS + 2, "jazz", "rock")
    assert labels_of(project.post("/predict", rescore=[701])) == {"701": "jazz"}
    assert {"701", "703"} <= set(project.queue("ann", count=TRACKS))

    dataset = answer(client.get(f"/v1/datasets/{project.train()['dataset_id']}"))
    sizes = {table["name"]: table["rows"] for table in dataset["tables"]}
    assert (sizes["album"], sizes["track"], sizes["entry"]) == (9, TRACKS + 2, TRACKS + 3)
    assert project.rows()["701"]["label"] == "jazz"
    problem(project.post("/predict", tables=NEW_ALBUM), 422, "existing_id")
    similar = answer(project.get("/similar", node_id=703, limit=3))["items"]
    assert {row["label"] for row in similar} == {"rock"}
