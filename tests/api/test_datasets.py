import pytest

from tests.support.api import (
    EDGES_CSV,
    PROPAGATE,
    WAIT,
    answer,
    every_item,
    form,
    problem,
    succeeded_job,
    two_chains,
)


def test_a_json_dataset_is_described_and_can_be_read_back(idle):
    response = idle.post("/v1/datasets", json=two_chains(name="pets"))
    dataset = answer(response, 201)
    assert (dataset["name"], dataset["nodes"], dataset["edges"]) == ("pets", 6, 4)
    assert dataset["classes"] == ["cat", "dog"]
    assert dataset["labeled"] == {"train": 2, "val": 0, "test": 2}
    assert dataset["views"] == [{"name": "features", "dimensions": 2}]
    assert dataset["created_at"].endswith("Z")
    assert answer(idle.get(response.headers["location"])) == dataset


def test_a_form_says_how_each_file_was_read(idle):
    edges = "to;km;from\nb;2;a\ny;3;x\nc;1;z\n"
    upload = form(edges, name="roads", options={"weight_column": "km"})
    dataset = answer(idle.post("/v1/datasets", **upload), 201)
    report = next(file for file in dataset["files"] if file["file"] == "edges.csv")
    roles = {column["name"]: column["role"] for column in report["columns"]}
    assert roles == {"from": "source", "to": "target", "km": "weight"}
    assert (dataset["name"], dataset["edges"]) == ("roads", 3)


def test_text_parts_may_be_files_and_blank_inputs_are_skipped(idle):
    files = form()["files"] | {"name": ("name.txt", "from a file"), "graph": ("", b"")}
    dataset = answer(idle.post("/v1/datasets", files=files, data={"options": ""}), 201)
    assert dataset["name"] == "from a file"


@pytest.mark.parametrize("route", ["/v1/datasets", "/v1/label"])
def test_a_dry_run_gives_the_same_answer_and_stores_nothing(idle, route):
    stored = answer(idle.post("/v1/datasets", **form()), 201)
    before = every_item(idle, "/v1/datasets")
    preview = answer(idle.post(route, params={"dry_run": True}, **form()))
    assert preview == stored | {"id": None, "created_at": None}
    assert every_item(idle, "/v1/datasets") == before


@pytest.mark.parametrize(
    ("upload", "code", "named"),
    [
        ({"files": {"edgez": ("e.csv", EDGES_CSV)}}, "unknown_part", "edgez"),
        (form(spec=PROPAGATE), "unknown_part", "spec"),
        (form(nodes="nodes.csv"), "not_a_file", "-F nodes=@"),
        (form(options="{oops"), "invalid_json", "options"),
        (form(options={"colour": 1}), "invalid_request", "options.colour"),
        (form(name="n" * 201), "invalid_name", "200"),
        (form() | {"data": {"name": ["one", "two"]}}, "repeated_part", "name"),
        ({"json": {"nodes": [{"label": "cat"}]}}, "invalid_request", "nodes.0.id"),
    ],
)
def test_a_faulty_upload_is_refused_by_name(idle, upload, code, named):
    assert named in problem(idle.post("/v1/datasets", **upload), 422, code)


def test_a_bare_table_is_told_how_to_come(idle):
    response = idle.post("/v1/datasets", content=EDGES_CSV, headers={"Content-Type": "text/csv"})
    assert "multipart" in problem(response, 415, "unsupported_media_type")


def test_datasets_page_from_the_newest(idle):
    ids = [answer(idle.post("/v1/datasets", json=two_chains()), 201)["id"] for _ in range(3)]
    assert [each["id"] for each in every_item(idle, "/v1/datasets", limit=2)][:3] == ids[::-1]


def test_changed_labels_make_a_child_that_outlives_its_parent(client):
    parent = answer(client.post("/v1/datasets", json=two_chains(name="pets")), 201)
    route = f"/v1/datasets/{parent['id']}"
    changes = {"labels": [{"id": "b", "label": "fox"}, {"id": "z", "label": ""}]}
    preview = answer(client.post(f"{route}/labels?dry_run=true", json=changes))
    child = answer(client.post(f"{route}/labels", json=changes), 201)
    assert preview == child | {"id": None, "created_at": None}
    assert (child["parent_id"], child["name"]) == (parent["id"], "pets")
    assert child["classes"] == ["cat", "dog", "fox"]
    assert child["labeled"] == {"train": 3, "val": 0, "test": 1}
    assert answer(client.get(route)) == parent

    assert client.delete(route).status_code == 204
    problem(client.get(route), 404, "dataset_not_found")
    request = {"dataset_id": child["id"], "spec": PROPAGATE}
    job = answer(client.post("/v1/jobs", json=request, headers=WAIT), 202)
    assert (
        answer(client.get(job["labels_url"], params={"node_id": "b"}))["items"][0]["label"] == "fox"
    )


def test_labels_may_change_by_file(idle):
    route = f"/v1/datasets/{answer(idle.post('/v1/datasets', **form()), 201)['id']}/labels"
    child = answer(idle.post(route, files={"labels": ("more.csv", "id,label\nb,cat\n")}), 201)
    assert child["labeled"]["train"] == 3
    assert [file["file"] for file in child["files"]] == ["edges.csv", "more.csv"]
    unknown = idle.post(route, json={"labels": [{"id": "nobody", "label": "cat"}]})
    assert "nobody" in answer(unknown, 422)["detail"]
    problem(idle.post(route, files={"name": (None, "no file")}), 422, "invalid_request")


def test_a_dataset_with_results_is_deleted_only_with_its_jobs(client):
    job = succeeded_job(client, two_chains())
    route = f"/v1/datasets/{job['dataset_id']}"
    assert "cascade=true" in problem(client.delete(route), 409, "dataset_in_use")
    assert client.delete(route, params={"cascade": True}).status_code == 204
    problem(client.get(job["labels_url"]), 404, "job_not_found")


def test_relations_are_described_in_every_answer(idle):
    paid = {"source": "a", "target": "b", "attributes": {"sum": 5}}
    body = {"edges": {"pays": [paid, ["b", "a"]], "knows": [["a", "b"], ["b", "c"]]}}
    stored = idle.post("/v1/datasets", json=body).json()
    labels, change = f"/v1/datasets/{stored['id']}/labels", {"labels": [{"id": "a", "label": "x"}]}

    for dataset in (
        stored,
        idle.post("/v1/datasets?dry_run=true", json=body).json(),
        idle.post(labels, json=change).json(),
        idle.post(f"{labels}?dry_run=true", json=change).json(),
    ):
        assert dataset["relations"] == [
            {"name": "pays", "edges": 1, "directed": True, "columns": ["sum"]},
            {"name": "knows", "edges": 2, "directed": False, "columns": []},
        ]


def test_a_dataset_needs_no_labels_until_a_job_is_admitted(idle):
    files = {"nodes": ("tickets.csv", "text\nI lost my card\nWhere is my money\n")}
    dataset = idle.post("/v1/datasets", files=files).json()
    assert (dataset["nodes"], dataset["classes"], len(dataset["views"])) == (2, [], 1)
    assert idle.post("/v1/label", files=files).json()["code"] == "too_few_classes"


def test_a_preview_tells_files_apart_sets_a_damaged_one_aside_and_stores_nothing(client):
    good = [
        ("files", ("one", "source,target\na,b\n")),
        ("files", ("two", "id,label\na,cat\nb,dog\n")),
    ]
    damaged = ("files", ("three", b"PK\x03\x04 cut short"))
    preview = answer(client.post("/v1/datasets/preview", files=[*good, damaged]))
    assert [file["part"] for file in preview["files"]] == ["edges", "labels", None]
    assert preview["files"][2]["problem"]["code"] == "unreadable_file"
    assert (preview["dataset"]["id"], preview["dataset"]["classes"]) == (None, ["cat", "dog"])
    assert "none" in preview["text_encoders"]

    assert client.post("/v1/datasets", files=[*good, damaged]).status_code == 422
    assert answer(client.post("/v1/datasets", files=good), 201)["edges"] == 1
    assert client.post("/v1/datasets/preview", json={}).json()["code"] == "empty_dataset"
