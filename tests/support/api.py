"""Small graphs and checks that the tests of the HTTP interface share."""

import json

PROPAGATE = {"method": "label_propagation"}
WAIT = {"Prefer": "wait=60"}

EDGES_CSV = "source,target\na,b\nb,c\nx,y\ny,z\n"
LABELS_CSV = "id,label,split\na,cat,train\nx,dog,train\nc,cat,test\nz,dog,test\n"


def two_chains(first="cat", second="dog", **more):
    """a - b - c of one class and x - y - z of another, with only a and x to train on."""
    nodes = [
        {"id": "a", "label": first, "features": [1, 0]},
        {"id": "b", "features": [0.9, 0.1]},
        {"id": "c", "label": first, "split": "test", "features": [0.8, 0]},
        {"id": "x", "label": second, "features": [0, 1]},
        {"id": "y", "features": [0.1, 0.9]},
        {"id": "z", "label": second, "split": "test", "features": [0, 0.8]},
    ]
    return {"nodes": nodes, "edges": [["a", "b"], ["b", "c", 2], ["x", "y"], ["y", "z"]], **more}


def form(edges=EDGES_CSV, labels=LABELS_CSV, **texts):
    """Keyword arguments for a multipart POST. Texts that are not strings are sent as JSON."""
    files = {"edges": ("edges.csv", edges), "labels": ("labels.csv", labels)}
    data = {
        name: text if isinstance(text, str) else json.dumps(text) for name, text in texts.items()
    }
    return {"files": files, "data": data}


def answer(response, status=200):
    assert response.status_code == status, response.text
    return response.json()


def problem(response, status, code):
    """The detail of a refusal, once its form has been checked."""
    body = answer(response, status)
    assert response.headers["content-type"] == "application/problem+json"
    assert (body["status"], body["code"]) == (status, code), body
    return body["detail"]


def succeeded_job(client, body):
    job = answer(client.post("/v1/label", json={"spec": PROPAGATE} | body, headers=WAIT))
    assert job["status"] == "succeeded", job["error"]
    return job


def every_item(client, url, **params):
    page = answer(client.get(url, params=params))
    rest = page["next_cursor"] and every_item(
        client, url, **params | {"cursor": page["next_cursor"]}
    )
    return page["items"] + (rest or [])
